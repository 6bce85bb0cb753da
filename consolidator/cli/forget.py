"""`consolidator forget`."""

from dataclasses import asdict

import click

from consolidator.cli.context import json_option, opened
from consolidator.cli.output import print_json, say
from consolidator.lifecycle.forgetting import erase_session
from consolidator.text.prose import count_of


@click.command("forget")
@click.option("--session", metavar="ID", required=True, help="The session's id, or its first six characters or more.")
@json_option
def forget_command(session: str, as_json: bool) -> None:
    """Remove a session's observations and pages for good."""
    with opened("write") as (store, _):
        erased = erase_session(store, session)
    caveat = f"The git history in {store.home.memory} keeps the old pages, and the client keeps its own transcript."
    if as_json:
        print_json({**asdict(erased), "notice": caveat})
    else:
        removed = f"{count_of(erased.observations, 'observation')} and {count_of(len(erased.removed), 'page')}"
        say(f"Forgot session {erased.session}: removed {removed}. It will not be read again.\n{caveat}")
