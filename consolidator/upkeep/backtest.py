"""Replays the stored prompts against an entry."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from consolidator.model import Note
from consolidator.notes.entry import Wording
from consolidator.recall.explain import Replay, keywords_held
from consolidator.recall.reminders import Prompt
from consolidator.scopes import is_shared
from consolidator.store.store import Store


@dataclass(frozen=True)
class Replayed:
    """A stored prompt that brings an entry up, and the keywords that it matches."""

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


def reworded(entry: Note, wording: Wording) -> Note:
    """As it would be if it were active, with these changes."""
    reminder = wording.reminder or entry.reminder or entry.description
    return replace(entry, state="active", reminder=reminder, keywords=wording.keywords or entry.keywords)


def trials(store: Store, replay: Replay, entries: list[Note], limit: int) -> list[Trial]:
    """Tries each entry on the latest `limit` prompts of its scope, in competition with all the other entries."""
    scopes_of = {scope: store.scopes_of(scope) for scope in (project.slug for project in store.records.projects())}
    found: dict[Path, tuple[int, list[Replayed]]] = {}
    for scope in {entry.scope for entry in entries}:
        prompts = store.outcomes.prompts(None if is_shared(scope) else store.scopes_of(scope), limit)
        fires: dict[Path, list[Replayed]] = {entry.path: [] for entry in entries if entry.scope == scope}
        by_path = {entry.path: entry for entry in entries}
        for session, its_scope, time, text in prompts:
            prompt = Prompt(text)
            for path in replay.shown(prompt, scopes_of.get(its_scope, [])):
                if path in fires:
                    fires[path].append(Replayed(session, time, text, keywords_held(by_path[path], prompt)))
        found |= {path: (len(prompts), fired) for path, fired in fires.items()}
    return [Trial(entry.keywords, *found[entry.path]) for entry in entries]
