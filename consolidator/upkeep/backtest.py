"""Replays the stored prompts and tool calls against an entry."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from consolidator.model import Note
from consolidator.moments.timing import timing_of
from consolidator.notes.entry import Wording
from consolidator.recall.due import Action
from consolidator.recall.explain import Replay, keywords_held
from consolidator.recall.reminders import Prompt
from consolidator.scopes import is_shared
from consolidator.store.store import Store
from consolidator.text.prose import shorten


@dataclass(frozen=True)
class Replayed:
    """A stored prompt or call that brings an entry up, and the keywords that it matches."""

    session: str
    time: str
    text: str
    keywords: list[str]


@dataclass(frozen=True)
class Trial:
    """Which of the stored prompts bring one entry up."""

    keywords: list[str]
    prompts: int
    fires: list[Replayed]
    """Newest first."""

    @property
    def share(self) -> float:
        return len(self.fires) / max(1, self.prompts)

    @property
    def by_keyword(self) -> dict[str, int]:
        counts = Counter(keyword for prompt in self.fires for keyword in prompt.keywords)
        return {keyword: counts[keyword] for keyword in sorted(self.keywords, key=lambda keyword: -counts[keyword])}


@dataclass(frozen=True)
class ActionTrial:
    """Which of the stored tool calls bring one entry up."""

    calls: int
    fires: list[Replayed]
    """Newest first. A session is shown the reminder at the first, and then not again for a while."""

    @property
    def sessions(self) -> int:
        return len({call.session for call in self.fires})


def reworded(entry: Note, wording: Wording) -> Note:
    """As it would be if it were active, with these changes."""
    reminder = wording.reminder or entry.reminder or entry.description
    changed = replace(entry, state="active", reminder=reminder, keywords=wording.keywords or entry.keywords)
    changed = replace(changed, triggers=wording.triggers or entry.triggers, when=wording.when or entry.when)
    return replace(changed, moments=timing_of(changed).moments)


def scopes_by_project(store: Store) -> dict[str, list[str]]:
    return {project.slug: store.scopes_of(project.slug) for project in store.records.projects()}


def action_trial(store: Store, replay: Replay, entry: Note, limit: int) -> ActionTrial:
    """Tries the entry on the latest `limit` tool calls of its scope."""
    scopes_of, fires = scopes_by_project(store), []
    calls = store.outcomes.calls(None if is_shared(entry.scope) else store.scopes_of(entry.scope), limit)
    for scope, checkout, call in calls:
        if call.tool is None:
            continue
        action = Action(call.tool.name, call.tool.input, call.cwd, checkout)
        if entry.path in replay.due(action, scopes_of.get(scope, [])):
            text = call.tool.input.get("command") if action.commands else " ".join([call.tool.name, *action.paths])
            fires.append(Replayed(call.session, call.time, shorten(str(text), 300), []))
    return ActionTrial(len(calls), fires)


def trials(store: Store, replay: Replay, entries: list[Note], limit: int) -> list[Trial]:
    """Tries each entry on the latest `limit` prompts of its scope, in competition with all the other entries."""
    scopes_of = scopes_by_project(store)
    found: dict[Path, tuple[int, list[Replayed]]] = {}
    for scope in {entry.scope for entry in entries}:
        prompts = store.outcomes.prompts(None if is_shared(scope) else store.scopes_of(scope), limit)
        fires: dict[Path, list[Replayed]] = {entry.path: [] for entry in entries if entry.scope == scope}
        by_path = {entry.path: entry for entry in entries}
        for session, its_scope, time, text in prompts:
            prompt, scopes = Prompt(text), scopes_of.get(its_scope, [])
            for path in replay.shown(prompt, scopes):
                if path in fires:
                    fires[path].append(Replayed(session, time, text, keywords_held(by_path[path], prompt)))
        found |= {path: (len(prompts), fired) for path, fired in fires.items()}
    return [Trial(entry.keywords, *found[entry.path]) for entry in entries]
