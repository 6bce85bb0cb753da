"""`consolidator promote`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from consolidator.actions.promote import INSTRUCTION_FILES, add_line, placement
from consolidator.cli.changes import report
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.entries import changes
from consolidator.notes.entry import Wording
from consolidator.scopes import USER_SCOPE
from consolidator.search.by_name import note_called


@click.command("promote")
@click.argument("path")
@click.option("--to", type=click.Choice(["user", "hook", "skill", *INSTRUCTION_FILES]), help="Where it should go.")
@click.option("--user", is_flag=True, help="The same as --to user.")
@click.option("--yes", is_flag=True, help="Append the line to CLAUDE.md or AGENTS.md without asking.")
@json_option
def promote_command(path: str, to: str | None, user: bool, yes: bool, as_json: bool) -> None:
    """Move an entry to the user scope, or write it out for a stronger place.

    With no option it advises a place, and prints what to put there. Only CLAUDE.md and AGENTS.md are ever written to,
    and only on your yes.
    """
    if user and to not in (None, "user"):
        raise click.UsageError("Give either --user or --to.")
    cwd = working_directory()
    with app().open("write" if user or to == "user" else "read") as store:
        entry = note_called(store, path, cwd)
        if user or to == "user":
            report(store, changes.amend(store, entry, False, Wording(), "user", [], cwd), as_json)
            return
        changes.require_entry(entry, "active")
        placed = placement(store, entry, to, cwd)
    if not as_json:
        warn(f"{placed.place}: {placed.reason}")
        if placed.where:
            warn(f"For {placed.where}:")
        say(placed.text, nl=False)
    written = False
    if placed.place in INSTRUCTION_FILES:
        may_ask = sys.stdin.isatty() and not as_json
        if yes or (may_ask and click.confirm(f"Append it to {placed.where}?", err=True)):
            written = add_line(Path(placed.where), placed.text, may_make_folder=entry.scope == USER_SCOPE)
            warn("Added." if written else "It is there already.")
        elif not as_json:
            warn("Nothing was written. --yes appends it.")
    if as_json:
        print_json({"path": entry.path, **asdict(placed), "written": written})
