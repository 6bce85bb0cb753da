"""Opens the whole store from a hook, without ever waiting. That takes a while to import, so it is for rare events."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime

from consolidator.errors import UserError
from consolidator.home.config import Config, Home, load_config
from consolidator.hooks.state import HookState
from consolidator.store.opening import Mode, open_store
from consolidator.store.store import Store


def settings_of(state: HookState) -> tuple[Home, Config]:
    home = Home.from_environment(state.environment)
    try:
        return home, load_config(home)
    except UserError as error:  # a typo must not switch the guard off
        state.log(str(error))
        return home, Config(coverage_managed=())


def _open(state: HookState, mode: Mode) -> AbstractContextManager[Store]:
    return open_store(*settings_of(state), mode, datetime.fromtimestamp(state.now, UTC).astimezone(), state.environment)


def open_read_only(state: HookState) -> AbstractContextManager[Store]:
    return _open(state, "peek")


def index_now(state: HookState) -> None:
    """If a run holds the lock, the next command picks the file up."""
    with _open(state, "refresh"):
        pass
