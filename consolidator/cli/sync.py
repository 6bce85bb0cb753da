"""`consolidator sync`."""

import os
import sys
from dataclasses import asdict

import click

from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.errors import UserError
from consolidator.sync.departure import FirstPush
from consolidator.sync.exchange import Outcome, Request, conflicts_notice, sync
from consolidator.sync.forgetting import what_the_remote_keeps
from consolidator.sync.state import remote_address
from consolidator.text.prose import count_of

_SHOWN = 10


@click.command("sync")
@click.option("--remote", metavar="URL", help="The git repository to sync with, from now on. Keep it private.")
@click.option("--yes", "-y", is_flag=True, help="Make the first push without asking.")
@json_option
def sync_command(remote: str | None, yes: bool, as_json: bool) -> None:
    """Exchange the memory with your other machines, over a git remote.

    Notes travel, and so does what you retired, rejected or forgot. The ledger stays on its machine.
    """
    home, is_terminal = app().home, bool(sys.stdin and sys.stdin.isatty())

    def before_first_push(url: str, push: FirstPush) -> None:
        say(_what_leaves(url, push), err=as_json)
        if is_terminal and not yes and not click.confirm("Push?", err=True):
            raise UserError("Nothing was pushed.")

    url = "" if remote is None else remote_address(remote, home, working_directory())
    outcome = sync(home, lambda: app().open("write"), os.environ, Request(url, is_terminal, before_first_push))
    if as_json:
        print_json(
            asdict(outcome) | {"skipped": [{"path": path, "reason": why} for path, why in outcome.skipped.items()]}
        )
    else:
        _print(outcome)


def _what_leaves(url: str, push: FirstPush) -> str:
    notes = ", ".join(f"{count:,} {kind}" for kind, count in push.notes.items()) or "none"
    scanners = "our own rules and Kingfisher" if "kingfisher" in push.scanners else "our own rules"
    lines = [
        f"This is the first push to {url}. Whoever can read that repository can read what leaves this machine:",
        f"  Notes     {notes} ({push.bytes / 1000:,.0f} kB), with your quoted prompts, commands and file names",
        f"  Projects  {', '.join(push.projects) or 'none'}, each with its URL, or its folder if it has none",
        "  Records   what you retired, rejected or forgot",
        "The ledger, the settings, adopted folders and the git history of memory/ stay here.",
        f"The deep check for secrets, with {scanners}, found none in what leaves.",
    ]
    return "\n".join(lines)


def _print(outcome: Outcome) -> None:
    received = len(outcome.created) + len(outcome.updated) + len(outcome.removed)
    if received or outcome.sent:
        say(
            f"Synced with {outcome.remote}: {count_of(received, 'file')} changed here, and {len(outcome.sent):,} there."
        )
    else:
        say(f"Up to date with {outcome.remote}.")
    for path, why in list(outcome.skipped.items())[:_SHOWN]:
        warn(f"{path} is not synced: {why}.")
    if len(outcome.skipped) > _SHOWN:
        warn(f"And {len(outcome.skipped) - _SHOWN:,} more, which --json lists.")
    if outcome.conflicts:
        say(conflicts_notice(outcome))
    if outcome.remote_keeps_forgotten:
        say(what_the_remote_keeps(outcome.remote))
