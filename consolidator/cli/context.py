"""What the commands share: the store of this process, its working directory, and `--json`."""

import os
from functools import cache

import click

from consolidator.app.opening import App
from consolidator.cli.output import warn
from consolidator.home.config import Home

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@cache
def app() -> App:
    return App(Home.from_environment(os.environ), warn, cwd=working_directory())


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD", os.sep)
