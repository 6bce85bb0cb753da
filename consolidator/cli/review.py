"""`consolidator review`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from consolidator.actions.remember import wording_from
from consolidator.app.results import note_json
from consolidator.cli.changes import keywords_option, replace_option, report, triggers_option, when_option
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.cli.review_screen import Screen, show_item
from consolidator.entries import changes
from consolidator.notes.entry import Wording
from consolidator.review.describing import moment_of, session_count
from consolidator.review.items import Amendment, Item
from consolidator.review.queue import act_on, entry_called, items_called, reject, review_queue
from consolidator.search.by_name import note_called
from consolidator.store.projects import Projects
from consolidator.store.store import Store
from consolidator.text.prose import count_of
from consolidator.upkeep.staleness import flag_stale_notes_if_unlocked

_QUEUE_LENGTH = 10
_ACTIONS = ("accept", "edit", "merge", "reject", "reject_all", "skip")


@click.command("review")
@click.option("--accept", metavar="ITEM", help="Accept this item: its id, or its entry's path or name.")
@click.option("--edit", metavar="ITEM", help="Change this proposal or entry, and leave its state.")
@click.option("--merge", metavar="ITEM", help="Move all that this proposal or entry holds into another.")
@click.option("--into", metavar="ITEM", help="With --merge: the one that stays.")
@click.option("--reject", metavar="ITEM", multiple=True, help="Reject this item, for good. May be repeated.")
@click.option("--reject-all", is_flag=True, help="Reject every item that waits.")
@click.option("--skip", metavar="ITEM", help="Move this item down the queue.")
@click.option("--reminder", default="", help="With --accept or --edit: the new reminder.")
@keywords_option
@triggers_option
@when_option
@click.option("--scope", type=click.Choice(["user", "project"]), help="With --accept or --edit: the new scope.")
@replace_option
@click.option(
    "--limit", type=click.IntRange(min=1), help=f"Items to show: {_QUEUE_LENGTH} by default, all with --json."
)
@json_option
def review_command(limit: int | None, as_json: bool, **options: Any) -> None:
    """Rule on proposals, team rules, sync conflicts, coverage verdicts, and notes that fail or may be stale.

    On a terminal, one key rules on each item. Otherwise the queue is printed, and the options rule on it.
    """
    actions = [name for name in _ACTIONS if options[name]]
    wording = wording_from(options["reminder"], options["keywords"], options["triggers"], options["when"])
    has_changes = wording != Wording() or options["scope"] or options["replace"]
    if len(actions) > 1:
        raise click.UsageError("Give one of --accept, --edit, --merge, --reject, --reject-all and --skip.")
    if has_changes and actions not in (["accept"], ["edit"]):
        raise click.UsageError(
            "--reminder, --keywords, --triggers, --when, --scope and --replace go with --accept or --edit."
        )
    if bool(options["merge"]) != bool(options["into"]):
        raise click.UsageError("--merge and --into go together.")
    if actions:
        with app().open("write") as store:
            _rule(store, actions[0], options, wording, as_json)
    else:
        _show_queue(limit, as_json)


def _rule(store: Store, action: str, options: dict[str, Any], wording: Wording, as_json: bool) -> None:
    cwd, named = working_directory(), options[action]
    if action == "merge":
        spare, kept = entry_called(store, named, cwd), entry_called(store, options["into"], cwd)
        report(store, changes.merge(store, spare, kept), as_json)
    elif action == "reject_all":
        _reject_many(store, review_queue(store), as_json)
    elif action == "reject" and len(named) > 1:
        _reject_many(store, items_called(store, named, cwd), as_json)
    else:
        replaced = [note_called(store, name, cwd) for name in options["replace"]]
        amendment = Amendment(wording, options["scope"], replaced, cwd)
        report(store, act_on(store, action, named[0] if action == "reject" else named, amendment), as_json)


def _reject_many(store: Store, items: list[Item], as_json: bool) -> None:
    results = reject(store, items) if items else []
    if as_json:
        print_json([asdict(result) for result in results])
        return
    for result in results:
        say(f"Rejected: {result.path}")
    say("`consolidator undo` takes this back." if results else "Nothing waits for review.")


def _show_queue(limit: int | None, as_json: bool) -> None:
    with app().open("read") as store:
        flag_stale_notes_if_unlocked(store)
        items, projects = review_queue(store), store.projects()
    if as_json:
        print_json([_item_json(item, projects) for item in items[:limit]])
        return
    shown = items[: limit or _QUEUE_LENGTH]
    if not items:
        say("Nothing waits for review.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        Screen(items, projects).go_through(len(shown))
    else:
        for number, item in enumerate(shown, 1):
            show_item(item, projects, f"{number}/{len(shown)}")
        if len(items) > len(shown):
            say(f"\nAnd {count_of(len(items) - len(shown), 'more item')}; --limit shows more.")
        say("\nRule with --accept, --edit, --merge, --reject or --skip and an id.")


def _item_json(item: Item, projects: Projects) -> dict[str, Any]:
    return {
        **note_json(item.entry, projects),
        "id": item.id,
        "type": item.type,
        "quote": item.quote,
        "quotes": [{"quote": quote, "date": day} for quote, day in item.quotes()],
        "sessions": session_count(item.entry),
        "moment": moment_of(item.entry),
        "date": item.date,
        "why": item.why,
        "rank": round(item.rank, 3),
        "opposes": [entry.path for entry in item.opposes],
        **item.json_fields(),
    }
