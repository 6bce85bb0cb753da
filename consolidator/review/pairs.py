"""The items about two entries that the model has compared: they are one rule, or opposites."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from consolidator.entries import changes
from consolidator.entries.changes import ActionResult
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.tidying import open_pairs
from consolidator.gate.batch import Batch
from consolidator.model import Note
from consolidator.notes.entry import Wording
from consolidator.review.concerns import Duplicate
from consolidator.review.items import Item, suppress, suppressed_ids
from consolidator.store.store import Store


@dataclass(kw_only=True)
class SameRule(Duplicate):
    """Two entries that the model would have merged, had one of them not been the user's own."""

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        suppressed = suppressed_ids(store)
        for key, pair, kept, spare in open_pairs(store):
            if pair.relation == "same" and key not in suppressed and entries.is_writable(spare):
                why = [f"is the same rule as “{rule_of(kept)}”, according to {pair.credit}"]
                yield cls(entry=spare, date=store.today, why=why, rank=3.0, key=key, kept=kept)


@dataclass(kw_only=True)
class Opposite(Item):
    """The older of two entries that cannot both be followed."""

    type = "opposite"

    newer: Note

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        suppressed = suppressed_ids(store)
        for key, pair, older, newer in open_pairs(store):
            if pair.relation == "opposite" and key not in suppressed:
                why = [f"opposes the later rule “{rule_of(newer)}”, according to {pair.credit}"]
                rank = 10.0 if older.state == "active" else 2.0
                yield cls(entry=older, date=store.today, why=why, rank=rank, key=key, newer=newer)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        """The later rule takes this one's place."""
        return changes.amend(store, self.newer, True, Wording(), None, [self.entry], "")

    def reject(self, store: Store, batch: Batch) -> None:
        suppress(store, batch, self.key)

    def json_fields(self) -> dict[str, Any]:
        return {"opposes": [self.newer.path]}

    def details(self) -> list[tuple[str, str]]:
        return [("accept", "replaces this one with the later rule; reject keeps both")]
