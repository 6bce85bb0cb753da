"""Where the process's environment, clock and working directory enter the program."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import click

from consolidator.cli.output import warn
from consolidator.config import Config, Home, load_config
from consolidator.lifecycle.hand_edits import follow_hand_edits
from consolidator.store.store import Mode, Store, open_store

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@contextmanager
def opened(mode: Mode, home: Home | None = None) -> Iterator[tuple[Store, Config]]:
    home = home or Home.from_environment(os.environ)
    config = load_config(home)
    with open_store(home, mode, datetime.now().astimezone(), os.environ) as store:
        try:
            if mode != "inspect" and not store.is_dry_run:
                follow_hand_edits(store)
            yield store, config
        finally:
            for notice in store.notices:
                warn(notice)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD", os.sep)
