"""`consolidator why` and `backtest`."""

from dataclasses import asdict, dataclass
from typing import Any

import click

from consolidator.actions.remember import wording_from
from consolidator.app.results import note_json
from consolidator.checkout import locate
from consolidator.cli.changes import keywords_option, triggers_option, when_option
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say
from consolidator.clients.typed_text import typed_text
from consolidator.entries.changes import require_entry
from consolidator.model import Note
from consolidator.moments.table import general
from consolidator.moments.timing import timing_of
from consolidator.notes.entry import Wording
from consolidator.recall.due import Action
from consolidator.recall.explain import Replay
from consolidator.search.by_name import note_called
from consolidator.store.store import Store
from consolidator.text.prose import count_of, shorten
from consolidator.upkeep.backtest import ActionTrial, Replayed, Trial, action_trial, reworded, trials

_NEAR_MISSES = 8
_REPLAYED = 20_000


@click.command("why", context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@click.option("--project", metavar="P", help="As if it were typed in this project: its id, name or folder.")
@click.option("--run", "is_command", is_flag=True, help="TEXT is a command that the agent runs.")
@click.option("--edit", "is_path", is_flag=True, help="TEXT is the path of a file that the agent edits.")
@click.option("--all", "every", is_flag=True, help="Also list the entries that share no word with it.")
@json_option
def why_command(
    text: tuple[str, ...], project: str | None, is_command: bool, is_path: bool, every: bool, as_json: bool
) -> None:
    """Say which reminders a prompt, a command or an edit would get, and why the others are not shown."""
    if is_command and is_path:
        raise click.UsageError("Give --run or --edit, not both.")
    typed, cwd = typed_text(" ".join(text)), working_directory()
    with app().open("read") as store:
        projects = store.projects()
        scopes = projects.scopes_at(cwd, project)
        if is_command or is_path:
            call = ("Bash", {"command": typed}) if is_command else ("Edit", {"file_path": typed})
            found = Replay(store).explain_action(Action(*call, cwd, locate(cwd)[0]), scopes)
        else:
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
        also = "" if is_command or is_path else also
        say(f"{'':<10} It {item.reason}{also}. ({item.entry.path.name})", dim=not item.shown)
    if len(found) > len(listed):
        say(f"And {count_of(len(found) - len(listed), 'other entry', 'other entries')}; --all lists them.")


@click.command("backtest")
@click.argument("path")
@keywords_option
@triggers_option
@when_option
@click.option("--reminder", default="", help="Try this reminder; its words count a little too.")
@click.option("--limit", type=click.IntRange(min=0), default=10, show_default=True, help="The most to list.")
@json_option
def backtest_command(
    path: str, keywords: str, triggers: str, when: str, reminder: str, limit: int, as_json: bool
) -> None:
    """Replay the stored prompts and tool calls against an entry. It changes nothing.

    With --keywords, --triggers or --when, it also shows what those would gain and lose.
    """
    wording = wording_from(reminder, keywords, triggers, when)
    with app().open("read") as store:
        entry = note_called(store, path, working_directory())
        require_entry(entry, "active", "proposed", "retired")
        now = _results(store, reworded(entry, Wording()))
        tried = _results(store, reworded(entry, wording)) if wording != Wording() else None
    if as_json:
        fields = {"path": entry.path, **_as_json(now, limit)}
        if tried:
            fields["tried"] = _as_json(tried, limit)
            for name, one, other in (("gained", tried, now), ("lost", now, tried)):
                fields[name] = list(map(asdict, _beyond(one.prompts.fires, other.prompts.fires)[:limit]))
                fields[f"{name}_calls"] = list(map(asdict, _beyond(one.calls.fires, other.calls.fires)[:limit]))
        print_json(fields)
        return
    say(entry.headline, bold=True)
    _print_results("Now", now)
    lists = {"latest": now.fires}
    if tried:
        _print_results("Tried", tried)
        lists = {"gained": _beyond(tried.fires, now.fires), "lost": _beyond(now.fires, tried.fires)}
    for name, fires in lists.items():
        say(f"\n{name.capitalize()}: {len(fires) or 'none'}" if tried else "")
        for fired in fires[:limit]:
            say(f"  {fired.time[:10]}  {shorten(fired.text, 100)}")


@dataclass(frozen=True)
class _Results:
    entry: Note
    prompts: Trial
    calls: ActionTrial

    @property
    def fires(self) -> list[Replayed]:
        return sorted(self.prompts.fires + self.calls.fires, key=lambda fired: fired.time, reverse=True)


def _results(store: Store, entry: Note) -> _Results:
    replay = Replay(store, entry)
    return _Results(entry, trials(store, replay, [entry], _REPLAYED)[0], action_trial(store, replay, entry, _REPLAYED))


def _print_results(name: str, results: _Results) -> None:
    trial, calls = results.prompts, results.calls
    by_keyword = ", ".join(f"{keyword} {count}" for keyword, count in trial.by_keyword.items())
    fires = f"{len(trial.fires):,} of {count_of(trial.prompts, 'prompt')} ({trial.share:.0%})"
    say(f"{name}: fires on {fires}. {by_keyword}")
    due = f"{len(calls.fires):,} of {count_of(calls.calls, 'tool call')}, in {count_of(calls.sessions, 'session')}"
    say(f"{'':{len(name)}}  It comes {timing_of(results.entry).in_words()}, and is due at {due}.")


def _beyond(fires: list[Replayed], others: list[Replayed]) -> list[Replayed]:
    known = {(fired.session, fired.time, fired.text) for fired in others}
    return [fired for fired in fires if (fired.session, fired.time, fired.text) not in known]


def _as_json(results: _Results, limit: int) -> dict[str, Any]:
    trial, calls = results.prompts, results.calls
    return {
        "prompts": trial.prompts,
        "fires": len(trial.fires),
        "share": round(trial.share, 3),
        "keywords": trial.by_keyword,
        "matches": list(map(asdict, trial.fires[:limit])),
        "when": general(results.entry.moments),
        "calls": calls.calls,
        "calls_due": len(calls.fires),
        "sessions_due": calls.sessions,
        "call_matches": list(map(asdict, calls.fires[:limit])),
    }
