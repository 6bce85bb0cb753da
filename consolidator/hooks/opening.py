"""Opens the whole store from a hook, without ever waiting. That takes a while to import, so it is for rare events."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime

from consolidator.errors import UserError
from consolidator.home.config import Config, Home, load_config
from consolidator.hooks.state import HookState
from consolidator.store.store import Mode, Store, open_store


def settings_of(place: HookState) -> tuple[Home, Config]:
    home = Home.from_environment(place.environment)
    try:
        return home, load_config(home)
    except UserError as error:  # a typo must not switch the guard off
        place.log(str(error))
        return home, Config(coverage_managed=())


def _open(place: HookState, mode: Mode) -> AbstractContextManager[Store]:
    return open_store(*settings_of(place), mode, datetime.fromtimestamp(place.now, UTC).astimezone(), place.environment)


def peek(place: HookState) -> AbstractContextManager[Store]:
    return _open(place, "peek")


def index_now(place: HookState) -> None:
    """If a run holds the lock, the next command picks the file up."""
    with _open(place, "refresh"):
        pass
