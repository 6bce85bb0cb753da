"""Decides whether a note that only one side has was removed by the other, or is new to it."""

from collections.abc import Callable

from consolidator.checkout.team_folder import is_team_rule
from consolidator.entries.moves import rule_of
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.scopes import is_shared
from consolidator.store.records import Suppression
from consolidator.sync.pairing import Pair, Version, is_index
from consolidator.sync.records import suppression_key
from consolidator.sync.snapshot import Sides
from consolidator.text.patterns import lazy

_SAVED = lazy(r"(?m)^\*\*(?:Why|Again):\*\* On (\S+) the user saved this rule")


def last_saved(entry: Note) -> str:
    """The last day on which the user asked for the rule with `remember`."""
    return max(_SAVED.findall(entry.body), default="")


class Removals:
    """What the user rejected or forgot stays gone, whatever a machine that was behind has added to it."""

    def __init__(
        self, sides: Sides[list[Suppression]], merged: list[Suppression], project_of: Callable[[str], str]
    ) -> None:
        self._project_of = project_of
        self._all = merged
        known = sides.map(lambda records: set(map(suppression_key, records)))
        self._news_to_us = [record for record in merged if suppression_key(record) not in known.ours]
        self._news_to_them = [record for record in merged if suppression_key(record) not in known.theirs]

    def applies_to(self, pair: Pair) -> bool:
        left = [version for version in (pair.ours, pair.theirs) if version]
        if len(left) != 1 or left[0] == pair.base:
            return len(left) < 2
        if is_index(left[0].path):
            return False
        # A side that knew of the ruling and has the note all the same has brought it back on purpose.
        records = self._news_to_us if pair.ours else self._news_to_them
        if pair.base:  # changed on one side and gone from the other, perhaps for a ruling on another entry of its rule
            note_id = pair.base.note.id
            records = records + [record for record in self._all if record.id == note_id]
        return self._is_ruled_out(left[0], records)

    def _is_ruled_out(self, version: Version, records: list[Suppression]) -> bool:
        if not records or not (note := version.note).id:
            return False
        saved = last_saved(note)
        return any(saved <= record.date and self._is_about(record, note) for record in records)

    def _is_about(self, record: Suppression, note: Note) -> bool:
        is_beside = is_shared(record.scope) or self._project_of(record.scope) == self._project_of(note.scope)
        if record.id == note.id:
            return is_beside or not note.is_page
        is_comparable = note.kind == "feedback" and is_beside and bool(record.rule) and not is_team_rule(note.path)
        return is_comparable and relation(rule_of(note), record.rule) == "same"
