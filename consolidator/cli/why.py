"""`consolidator why` and `backtest`."""

from dataclasses import asdict
from typing import Any

import click

from consolidator.actions.remember import wording_from
from consolidator.app.results import note_json
from consolidator.cli.changes import keywords_option
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.clients.typed_text import typed_text
from consolidator.entries.changes import require_entry
from consolidator.model import Note
from consolidator.notes.entry import Wording
from consolidator.recall.explain import Replay
from consolidator.search.by_name import note_called
from consolidator.store.store import Store
from consolidator.text.prose import count_of, shorten
from consolidator.upkeep.backtest import Replayed, Trial, reworded, trials

_NEAR_MISSES = 8
_PROMPTS = 20_000


@click.command("why", context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@click.option("--project", metavar="P", help="As if it were typed in this project: its id, name or folder.")
@click.option("--all", "every", is_flag=True, help="Also list the entries that share no word with it.")
@json_option
def why_command(text: tuple[str, ...], project: str | None, every: bool, as_json: bool) -> None:
    """Say which reminders a prompt would get, and why the others are not shown."""
    typed, cwd = typed_text(" ".join(text)), working_directory()
    with app().open("read") as store:
        projects = store.projects()
        scopes = projects.scopes_at(cwd, project)
        found = Replay(store).explain(typed, scopes)
    if as_json:
        print_json(
            [
                note_json(item.entry, projects)
                | {name: getattr(item, name) for name in ("shown", "score", "matched", "reason", "triggered")}
                for item in found
            ]
        )
        return
    near = [item for item in found if item.shown or item.score or item.matched or item.triggered]
    listed = found if every or len(found) <= _NEAR_MISSES else near[: _NEAR_MISSES + 2]
    if not any(item.shown for item in found):
        say("No reminder would be shown." if typed else "That is a client's own notice, which gets no reminder.")
    for item in listed:
        say(f"{'shown' if item.shown else 'not shown':<10} {item.entry.headline}", bold=item.shown)
        also = "; as a command or path, this triggers it" if item.triggered else ""
        say(f"{'':<10} It {item.reason}{also}. ({item.entry.path.name})", dim=not item.shown)
    if len(found) > len(listed):
        say(f"And {count_of(len(found) - len(listed), 'other entry', 'other entries')}; --all lists them.")


@click.command("backtest")
@click.argument("path")
@keywords_option
@click.option("--reminder", default="", help="Try this reminder; its words count a little too.")
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="The most prompts to list.")
@json_option
def backtest_command(path: str, keywords: str, reminder: str, limit: int, as_json: bool) -> None:
    """Replay the stored prompts against an entry. It changes nothing.

    With --keywords, it also shows which prompts those would gain and lose.
    """
    wording = wording_from(reminder, keywords, "")
    with app().open("read") as store:
        entry = note_called(store, path, working_directory())
        require_entry(entry, "active", "proposed", "retired")
        now = _trial(store, reworded(entry, Wording()))
        tried = _trial(store, reworded(entry, wording)) if wording != Wording() else None
    changes = {"gained": _beyond(tried, now), "lost": _beyond(now, tried)} if tried else {}
    if as_json:
        fields = {"path": entry.path, **_as_json(now, limit)}
        if tried:
            fields["tried"] = _as_json(tried, limit)
        for name, prompts in changes.items():
            fields[name] = [asdict(prompt) for prompt in prompts[:limit]]
        print_json(fields)
        return
    say(entry.headline, bold=True)
    _print_trial("Now", now)
    if tried:
        _print_trial("Tried", tried)
    for name, prompts in (changes or {"latest": now.fires}).items():
        say(f"\n{name.capitalize()}: {len(prompts) or 'none'}" if changes else "")
        for prompt in prompts[:limit]:
            say(f"  {prompt.time[:10]}  {shorten(prompt.text, 100)}")


def _trial(store: Store, entry: Note) -> Trial:
    return trials(store, Replay(store, entry), [entry], _PROMPTS)[0]


def _print_trial(name: str, trial: Trial) -> None:
    by_keyword = ", ".join(f"{keyword} {count}" for keyword, count in trial.by_keyword.items())
    fires = f"{len(trial.fires):,} of {count_of(trial.prompts, 'prompt')} ({trial.share:.0%})"
    say(f"{name}: fires on {fires}. {by_keyword}")


def _beyond(one: Trial, other: Trial) -> list[Replayed]:
    known = {(prompt.session, prompt.time, prompt.text) for prompt in other.fires}
    return [prompt for prompt in one.fires if (prompt.session, prompt.time, prompt.text) not in known]


def _as_json(trial: Trial, limit: int) -> dict[str, Any]:
    return {
        "prompts": trial.prompts,
        "fires": len(trial.fires),
        "share": round(trial.share, 3),
        "keywords": trial.by_keyword,
        "matches": list(map(asdict, trial.fires[:limit])),
    }
