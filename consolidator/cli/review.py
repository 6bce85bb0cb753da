"""`consolidator review`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from consolidator.actions.remember import wording_from
from consolidator.app.results import note_json
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.cli.rulings import keywords_option, replace_option, report, triggers_option
from consolidator.errors import UserError
from consolidator.notes.entry import Wording, scope_reason
from consolidator.review import queue as review
from consolidator.review.decide import Amendment, rule
from consolidator.scopes import USER_SCOPE
from consolidator.store.projects import Projects
from consolidator.text.prose import count_of
from consolidator.upkeep.staleness import survey_if_free

_QUEUE_LENGTH = 10
_KEYS = {"a": "accept", "e": "edit", "c": "change scope", "r": "reject", "s": "skip", "q": "quit"}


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
    changes = Amendment(wording, options["scope"], options["replace"])
    if len(actions) > 1:
        raise click.UsageError("Give one of --accept, --edit, --reject and --skip.")
    if changes and actions not in (["accept"], ["edit"]):
        raise click.UsageError("Amendment go with --accept or --edit.")
    if actions:
        with app().open("write") as store:
            report(
                store,
                rule(store, actions[0], options[actions[0]], changes, working_directory()),
                as_json,
            )
        return
    with app().open("read") as store:
        survey_if_free(store)
        items, projects = review.queue(store), store.projects()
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


def _item_json(item: review.Item, projects: Projects) -> dict[str, Any]:
    verdict = item.verdict
    return {
        **note_json(item.entry, projects, item.flag.reason if item.flag else None),
        "id": item.id,
        "type": item.type,
        "quote": item.quote,
        "date": item.date,
        "why": item.why,
        "rank": round(item.rank, 3),
        "opposes": [entry.path for entry in item.opposes],
        **({"verdict": verdict.match.verdict, "source": verdict.source.path} if verdict and verdict.source else {}),
        **({"offered": asdict(item.offer.wording)} if item.offer and item.offer.wording else {}),
        **({"twin": item.twin.path} if item.twin else {}),
        **({"advice": item.advice.kind} if item.advice else {}),
        **({"offered": asdict(item.advice.mend)} if item.advice and item.advice.mend else {}),
    }


def _show(item: review.Item, projects: Projects) -> None:
    entry = item.entry
    say(entry.reminder or ("(needs words)" if item.type == "proposal" else f"{entry.title} ({entry.kind})"), bold=True)
    scope = f"{projects.id_of(entry.scope) or 'all projects'}: {scope_reason(entry.body)}".rstrip(": ")
    rows = [
        ("rule" if item.verdict else "said", f"“{item.quote}” ({item.date})" * bool(item.quote)),
        ("why", "; ".join(item.why)),
    ]
    if offered := item.offer and item.offer.wording:
        rows += [("offered", offered.reminder), ("with", ", ".join([*offered.keywords, *offered.triggers]))]
    rows += [("accept", _effect(item))]
    rows += [("opposes", other.reminder) for other in item.opposes]
    for name, value in [*rows, ("keywords", ", ".join(entry.keywords)), ("scope", scope), ("id", item.id)]:
        if value:
            say(f"  {name:<9} {value}")


def _effect(item: review.Item) -> str:
    if item.flag:
        accepted = "retires it" if item.entry.kind == "feedback" else "keeps it flagged"
        return f"{accepted}; reject says that it still holds"
    if item.twin:
        return "drops this one; reject says that they differ"
    if item.advice:
        return "makes that change" if item.advice.mend else "notes the advice" * (item.advice.kind == "enforce")
    return ""


def _ask(item: review.Item) -> bool:
    """False to quit. The store is opened only to apply a ruling, so no run waits for a key."""
    keys = {key: label for key, label in _KEYS.items() if item.type == "proposal" or key not in "ec"}
    name, entry = str(item.entry.path) if item.type == "proposal" else item.id, item.entry
    while True:
        say("  " + "  ".join(f"[{key}]{label[1:]}" for key, label in keys.items()), fg="cyan")
        while (key := click.getchar().lower()) not in keys:
            pass
        if key == "q":
            return False
        wording, scope, replace = Wording(), None, tuple[str, ...]()
        if key == "e" or (key == "a" and item.type == "proposal" and not entry.reminder):
            reminder = click.prompt("  reminder", default=entry.reminder or None)
            wording = wording_from(reminder, click.prompt("  keywords", default=", ".join(entry.keywords) or None), "")
        if key == "c":
            scope = "project" if entry.scope == USER_SCOPE else "user"
        if key == "a" and item.opposes and click.confirm("  Retire what it opposes?"):
            replace = tuple(str(other.path) for other in item.opposes)
        try:
            with app().open("write") as store:
                ruled = rule(
                    store,
                    "edit" if key in "ec" else keys[key],
                    name,
                    Amendment(wording, scope, replace),
                    working_directory(),
                )
                if key not in "ec":
                    say(f"  {ruled.action.capitalize()}.")
                    return True
                name = str(ruled.path)
                item = review.item_called(store, name, working_directory())
                entry = item.entry
                _show(item, store.projects())
        except UserError as error:
            warn(f"  {error}")
