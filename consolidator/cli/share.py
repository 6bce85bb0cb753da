"""`consolidator share`."""

import difflib
import sys

import click

from consolidator.actions.remember import tidy
from consolidator.actions.share import BlockChange, plan_block, share
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.files.text import read_text
from consolidator.search.by_name import note_called


@click.command("share")
@click.argument("entry", required=False)
@click.option("--why", default="", metavar="TEXT", help="A reason for your teammates. The entry's own is not shared.")
@click.option("--agents-md", is_flag=True, help="Also bring the team's block in AGENTS.md up to date.")
@click.option("--yes", is_flag=True, help="Change AGENTS.md without asking.")
@json_option
def share_command(entry: str | None, why: str, agents_md: bool, yes: bool, as_json: bool) -> None:
    """Put a rule in this checkout's .consolidator/rules/, for you to commit.

    The file holds no quote, session id or personal path. Each teammate is asked in `review` before their agents get it.
    """
    if not entry and (why or not agents_md):
        raise click.UsageError("Name the entry to share, or give --agents-md alone.")
    cwd = working_directory()
    with app().open("read") as store:
        if agents_md:  # so that nothing is written if AGENTS.md cannot be
            plan_block(store, cwd)
        shared = share(store, note_called(store, entry, cwd), tidy(why), cwd) if entry else None
        block = plan_block(store, cwd) if agents_md else None
    if shared and not as_json:
        say(f"{shared.action.capitalize()}: {shared.path}\n")
        say(read_text(shared.path) or "", dim=True)
        say("Read it, then commit it. Teammates accept it with `consolidator review`.")
    written = block is not None and _write_with_consent(block, yes, as_json)
    if as_json:
        print_json(
            {
                "action": shared and shared.action,
                "path": shared and shared.path,
                "agents_md": block and block.path,
                "written": written,
                "left_out": block.left_out if block else [],
            }
        )


def _write_with_consent(block: BlockChange, yes: bool, as_json: bool) -> bool:
    for path in block.left_out:
        warn(f"{path} is left out of {block.path.name}, since you have not accepted it in `consolidator review`.")
    if block.after == block.before:
        warn(f"{block.path} is up to date.")
        return False
    if not as_json:
        changes = difflib.unified_diff(block.before.split("\n"), block.after.split("\n"), lineterm="", n=1)
        say("\n".join([str(block.path), *list(changes)[2:]]))
    may_ask = sys.stdin.isatty() and not as_json
    if not (yes or (may_ask and click.confirm("Every agent loads that file in every session. Change it?", err=True))):
        warn(f"{block.path} was not changed. --yes changes it.")
        return False
    block.write()
    warn(f"Changed {block.path}.")
    return True
