"""Did the lesson work: how often each entry was shown, and how often its correction came again all the same."""

import os
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from consolidator.language.dates import is_real_date
from consolidator.model import Note
from consolidator.notes.merged import mark_of, merged_marks
from consolidator.store.ledger.outcomes import Occurrence
from consolidator.store.store import Store


@dataclass
class EntryEffect:
    """When an entry was shown, and when its correction came again."""

    entry: Note
    shown: int = 0
    first_shown: str = ""
    last_shown: str = ""
    ignored: list[Occurrence] = field(default_factory=list)
    """Corrections that came after the reminder was shown in their session."""
    missed: list[Occurrence] = field(default_factory=list)
    """Corrections that came without it."""

    @property
    def corrected(self) -> int:
        return len(self.ignored) + len(self.missed)


def record_showings(store: Store) -> None:
    """Links what the hooks showed, which they name by path, to the notes. Call it inside a transaction."""
    unread = store.outcomes.unread_showings()
    entries = store.entries() if unread else []
    for number, session, time, paths in unread:
        for path in map(Path, paths.split("\n")):
            # The entry may have been promoted, or the home moved, since.
            namesakes = [entry for entry in entries if entry.path.name == path.name]
            note = store.index.at(path) or (namesakes[0] if len(namesakes) == 1 else None)
            store.outcomes.add_showing(number, store.identity_of(note) if note else os.fspath(path), session, time)


def effects_of(store: Store) -> list[EntryEffect]:
    found = {store.identity_of(entry): EntryEffect(entry) for entry in store.entries() if entry.state != "proposed"}
    heirs = {mark: name for name, effect in found.items() for mark in merged_marks(effect.entry.body)}

    def present_name(name: str) -> str:
        """What happened to an entry counts for the one that it was merged into."""
        return name if name in found or not heirs else heirs.get(mark_of(name), name)

    for name, count, first, last in store.outcomes.showing_totals():
        if effect := found.get(present_name(name)):
            effect.shown += count
            effect.first_shown = min(effect.first_shown or first, first)
            effect.last_shown = max(effect.last_shown, last)
    recorded: dict[str, list[Occurrence]] = {}
    for relapse in store.outcomes.relapses():
        recorded.setdefault(present_name(relapse.note), []).append(relapse)
    relapses = {name: _with_unrecorded(effect, recorded.get(name, [])) for name, effect in found.items()}
    showings: dict[tuple[str, str], list[Occurrence]] = {}
    for showing in store.outcomes.showings_in({relapse.session for some in relapses.values() for relapse in some}):
        showings.setdefault((present_name(showing.note), showing.session), []).append(showing)
    for name, effect in found.items():
        for relapse in relapses[name]:
            was_shown = any(
                shown.time < relapse.time and not (shown.prompt and shown.prompt == relapse.prompt)
                for shown in showings.get((name, relapse.session), ())
            )
            if was_shown:
                effect.ignored.append(relapse)
            elif not _is_older(relapse, effect.entry):
                effect.missed.append(relapse)
    return list(found.values())


def _is_older(relapse: Occurrence, entry: Note) -> bool:
    """Whether it came before the entry, as in imported sessions. An entry's local date may be a day ahead of UTC."""
    days = (relapse.time[:10], entry.date)
    return all(map(is_real_date, days)) and (date.fromisoformat(days[1]) - date.fromisoformat(days[0])).days > 1


def _with_unrecorded(effect: EntryEffect, recorded: list[Occurrence]) -> list[Occurrence]:
    """The entry's own quotes tell of repeats that the ledger lacks: those on a later day than its first showing."""
    if not effect.shown:
        return recorded
    sessions = {relapse.session for relapse in recorded}
    first_day = effect.first_shown[:10]
    return recorded + [
        Occurrence("", cited.session, cited.date, "")
        for cited in effect.entry.evidence
        if cited.session and cited.session not in sessions and cited.date > first_day
    ]
