"""`consolidator remember`, `retire` and `undo`."""

from dataclasses import asdict

import click

from consolidator.actions.remember import remember, remember_decision, tidy, wording_from
from consolidator.actions.undo import undo
from consolidator.app.results import note_json
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.entries import changes
from consolidator.search.by_name import note_called
from consolidator.store.store import Store
from consolidator.text.prose import count_of

keywords_option = click.option(
    "--keywords", default="", metavar='"a, b"', help="Words that a prompt would hold when it is needed."
)
when_option = click.option(
    "--when", default="", metavar='"a, b"', help="The moments at which it is needed, such as always, edit or push."
)
triggers_option = click.option(
    "--triggers", default="", metavar='"a, b"', help="Commands and path globs that it applies to."
)
replace_option = click.option(
    "--replace", multiple=True, metavar="ENTRY", help="Retire this entry, which it supersedes."
)


def report(store: Store, ruled: changes.ActionResult, as_json: bool) -> None:
    note = store.index.at(ruled.path)
    if as_json:
        print_json({**(note_json(note, store.projects()) if note else {}), **asdict(ruled)})
    else:
        say(f"{ruled.action.capitalize()}: {ruled.path}")
        if note and note.state == "retired" and ruled.action == "merged":
            say("That entry is retired, and stays so. `consolidator retire --revive` brings it back.")


@click.command("remember")
@click.argument("reminder")
@keywords_option
@triggers_option
@when_option
@click.option("--why", default="", metavar="TEXT", help="What happened, in your own prose. It gets today's date.")
@click.option("--user", is_flag=True, help="Save it for all projects, not only this folder's.")
@click.option("--decision", is_flag=True, help="Save a decision page instead of a rule.")
@replace_option
@json_option
def remember_command(
    reminder: str,
    keywords: str,
    triggers: str,
    when: str,
    why: str,
    user: bool,
    decision: bool,
    replace: tuple[str, ...],
    as_json: bool,
) -> None:
    """Save a rule as an active entry.

    REMINDER is one instruction of at most 150 characters. A repeat is added to the existing entry. A rule that opposes
    one is refused, unless --replace names it.
    """
    if decision and (replace or triggers or when):
        raise click.UsageError("--replace, --triggers and --when are for rules, not for --decision.")
    wording, cwd = wording_from(reminder, keywords, triggers, when), working_directory()
    with app().open("write") as store:
        if decision:
            ruled = remember_decision(store, wording.reminder, wording.keywords, tidy(why), user, cwd)
        else:
            ruled = remember(store, wording, tidy(why), user, [note_called(store, name, cwd) for name in replace], cwd)
        report(store, ruled, as_json)


@click.command("retire")
@click.argument("path")
@click.option("--reason", "--why", default="no longer needed", show_default=True, help="Goes into OLD-MEMORY.md.")
@click.option("--revive", is_flag=True, help="Make a retired entry active again.")
@json_option
def retire_command(path: str, reason: str, revive: bool, as_json: bool) -> None:
    """Move an entry to OLD-MEMORY.md. It is kept, but no longer shown or found."""
    with app().open("write") as store:
        entry = note_called(store, path, working_directory())
        ruled = (
            changes.revive(store, entry) if revive else changes.retire(store, entry, tidy(reason) or "no reason given")
        )
        report(store, ruled, as_json)


@click.command("undo")
@json_option
def undo_command(as_json: bool) -> None:
    """Take back the last landing. Again, to go further back."""
    with app().open("write") as store:
        undone = undo(store)
    if as_json:
        print_json({"undone": undone.label, "paths": undone.paths})
    else:
        say(f"Undid “{undone.label}”: {count_of(len(undone.paths), 'file')}.")
