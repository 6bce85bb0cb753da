"""`consolidator review`."""

import sys
from typing import Any

import click

from consolidator.actions.remember import wording_from
from consolidator.app.results import note_json
from consolidator.cli.changes import keywords_option, replace_option, report, triggers_option
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.errors import UserError
from consolidator.notes.entry import Wording, scope_reason
from consolidator.review.items import Amendment, Item
from consolidator.review.queue import act_on, item_called, review_queue
from consolidator.scopes import is_shared
from consolidator.search.by_name import note_called
from consolidator.store.projects import Projects
from consolidator.text.prose import count_of
from consolidator.upkeep.staleness import flag_stale_notes_if_unlocked

_QUEUE_LENGTH = 10
_KEYS = {"a": "accept", "e": "edit", "c": "change scope", "r": "reject", "s": "skip", "q": "quit"}
_EDIT_KEYS = ("e", "c")


@click.command("review")
@click.option("--accept", metavar="ITEM", help="Accept this item: its id, or its entry's path or name.")
@click.option("--edit", metavar="ITEM", help="Change this proposal or entry, and leave its state.")
@click.option("--reject", metavar="ITEM", help="Reject this item. It is not proposed again.")
@click.option("--skip", metavar="ITEM", help="Move this item down the queue.")
@click.option("--reminder", default="", help="With --accept or --edit: the new reminder.")
@keywords_option
@triggers_option
@click.option("--scope", type=click.Choice(["user", "project"]), help="With --accept or --edit: the new scope.")
@replace_option
@click.option(
    "--limit", type=click.IntRange(min=1), help=f"Items to show: {_QUEUE_LENGTH} by default, all with --json."
)
@json_option
def review_command(limit: int | None, as_json: bool, **options: Any) -> None:
    """Rule on proposals, coverage verdicts, entries that do not work, and notes that may be stale.

    On a terminal, one key rules on each item. Otherwise the queue is printed, and the options rule on it.
    """
    actions = [name for name in ("accept", "edit", "reject", "skip") if options[name]]
    wording = wording_from(options["reminder"], options["keywords"], options["triggers"])
    has_changes = wording != Wording() or options["scope"] or options["replace"]
    if len(actions) > 1:
        raise click.UsageError("Give one of --accept, --edit, --reject and --skip.")
    if has_changes and actions not in (["accept"], ["edit"]):
        raise click.UsageError("Amendment go with --accept or --edit.")
    if actions:
        cwd = working_directory()
        with app().open("write") as store:
            replaced = [note_called(store, name, cwd) for name in options["replace"]]
            amendment = Amendment(wording, options["scope"], replaced, cwd)
            report(store, act_on(store, actions[0], options[actions[0]], amendment), as_json)
        return
    with app().open("read") as store:
        flag_stale_notes_if_unlocked(store)
        items, projects = review_queue(store), store.projects()
    if as_json:
        print_json([_item_json(item, projects) for item in items[:limit]])
        return
    shown, is_terminal = items[: limit or _QUEUE_LENGTH], sys.stdin.isatty() and sys.stdout.isatty()
    for number, item in enumerate(shown, 1):
        say(f"\n{number}/{len(shown)}  ", dim=True, nl=False)
        _show(item, projects)
        if is_terminal and not _ask(item):
            return
    if len(items) > len(shown):
        say(f"\nAnd {count_of(len(items) - len(shown), 'more item')}; --limit shows more.")
    if not items or not is_terminal:
        say("\nRule with --accept, --edit, --reject or --skip and an id." if items else "Nothing waits for review.")


def _item_json(item: Item, projects: Projects) -> dict[str, Any]:
    return {
        **note_json(item.entry, projects),
        "id": item.id,
        "type": item.type,
        "quote": item.quote,
        "date": item.date,
        "why": item.why,
        "rank": round(item.rank, 3),
        "opposes": [entry.path for entry in item.opposes],
        **item.json_fields(),
    }


def _show(item: Item, projects: Projects) -> None:
    entry = item.entry
    say(entry.reminder or ("(needs words)" if item.type == "proposal" else f"{entry.title} ({entry.kind})"), bold=True)
    rows = [
        (item.quote_label, f"“{item.quote}” ({item.date})" if item.quote else ""),
        ("why", "; ".join(item.why)),
        *item.details(),
        *(("opposes", other.reminder) for other in item.opposes),
        ("keywords", ", ".join(entry.keywords)),
        ("scope", f"{projects.id_of(entry.scope) or 'all projects'}: {scope_reason(entry.body)}".rstrip(": ")),
        ("id", item.id),
    ]
    for name, value in rows:
        if value:
            say(f"  {name:<9} {value}")


def _ask(item: Item) -> bool:
    """False to quit. The store is opened only to apply a decision, so no run waits for a key."""
    is_proposal = item.type == "proposal"
    keys = {key: label for key, label in _KEYS.items() if is_proposal or key not in _EDIT_KEYS}
    while True:
        say("  " + "  ".join(f"[{key}]{label[1:]}" for key, label in keys.items()), fg="cyan")
        key = ""
        while key not in keys:
            key = click.getchar().lower()
        if key == "q":
            return False
        amendment = _ask_for_changes(item, key)
        name = str(item.entry.path) if is_proposal else item.id
        try:
            with app().open("write") as store:
                result = act_on(store, "edit" if key in _EDIT_KEYS else keys[key], name, amendment)
                if key not in _EDIT_KEYS:
                    say(f"  {result.action.capitalize()}.")
                    return True
                item = item_called(store, str(result.path), amendment.cwd)
                _show(item, store.projects())
        except UserError as error:
            warn(f"  {error}")


def _ask_for_changes(item: Item, key: str) -> Amendment:
    entry, wording, scope, replaced = item.entry, Wording(), None, []
    if key == "e" or (key == "a" and item.type == "proposal" and not entry.reminder):
        reminder = click.prompt("  reminder", default=entry.reminder or None)
        wording = wording_from(reminder, click.prompt("  keywords", default=", ".join(entry.keywords) or None), "")
    if key == "c":
        scope = "project" if is_shared(entry.scope) else "user"
    if key == "a" and item.opposes and click.confirm("  Retire what it opposes?"):
        replaced = item.opposes
    return Amendment(wording, scope, replaced, working_directory())
