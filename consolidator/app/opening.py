"""Where the process's environment, clock and working directory enter the program."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

import click

from consolidator.cli.output import warn
from consolidator.errors import RefusedError
from consolidator.home.config import Home, load_config
from consolidator.store.db.database import DatabaseError, is_disk_failure
from consolidator.store.view import View, view_if_settled

if TYPE_CHECKING:
    from consolidator.store.ledger.refusals import Writer
    from consolidator.store.store import Mode, Store

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def opened(mode: "Mode", home: Home | None = None, writer: "Writer" = "user") -> Iterator["Store"]:
    from consolidator.actions.hand_edits import follow_hand_edits
    from consolidator.redact import redact
    from consolidator.store.store import open_store

    home = home or Home.from_environment(os.environ)
    config, now = load_config(home), datetime.now().astimezone()
    with ExitStack() as stack:
        try:
            store = stack.enter_context(open_store(home, config, mode, now, os.environ))
        except (OSError, DatabaseError) as error:
            if mode != "read" or not is_disk_failure(error):
                raise
            store = stack.enter_context(open_store(home, config, "peek", now, os.environ))
            store.notices.append("The disk is full or read-only, so the answer may lack something.")
        try:
            if mode == "dry-run" or (mode != "inspect" and store.can_land):
                follow_hand_edits(store)
            yield store
        except RefusedError as error:
            with suppress(DatabaseError):  # the mend matters more than its record
                store.keep_refusals(error.refusals, writer)
            raise
        finally:
            passed_over = (f"{path} is passed over: {why}." for path, why in store.index.passed_over.items())
            for notice in (*store.notices, *map(redact, passed_over)):
                _warn_once(notice)


@contextmanager
def viewed(home: Home | None = None) -> Iterator[View]:
    """Like `opened("read")`, and several times quicker when no file has changed since the last command."""
    home = home or Home.from_environment(os.environ)
    config = load_config(home)
    if not config.semantic_enabled:  # which may have new notes to embed first
        with view_if_settled(home, config) as view:
            if view:
                yield view
                return
    with opened("read", home) as store:
        yield store


@cache
def _warn_once(notice: str) -> None:
    """One command may open the store many times."""
    warn(notice)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD", os.sep)
