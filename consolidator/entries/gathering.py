"""Finds the entry, or the earlier sightings, that a sighting repeats in the same or in other words."""

import math
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from consolidator.entries.moves import Entries, in_order, rule_of, wordings_of
from consolidator.entries.quotes import evidence_of
from consolidator.extract.corrections.scorer import Strength, strength_of
from consolidator.extract.corrections.wording import reminder_from
from consolidator.gate.batch import Batch
from consolidator.language.nouns import is_common
from consolidator.language.paraphrase import are_alike, share_a_usual_rule, usual_rules_in
from consolidator.language.rule_index import RuleIndex
from consolidator.language.stance import Relation, relation, stance_of
from consolidator.model import Evidence, Note, Refusal, Write
from consolidator.notes.entry import credit_in
from consolidator.notes.merged import other_wordings
from consolidator.scopes import visible_from
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.store import Store

_SIGHTINGS_SEARCHED = 2000
_SHORTEST_HISTORY = 50
"""With less, a term's count says little, so it is taken as a count in this many."""


def rule_in(sighting: Sighting) -> str:
    return reminder_from(sighting.correction.sentence) or sighting.correction.sentence


class IndexedEntries(Entries):
    """For a writer that looks up many rules. Nobody else may change the batch's entries while it is in use."""

    def __init__(self, store: Store, batch: Batch) -> None:
        super().__init__(store, batch, "extractor")
        # Paths are kept as strings, which are many times quicker to look up.
        self._by_path: dict[str, Note] = {}
        self._by_quote: dict[Evidence, str] = {}
        self._index: RuleIndex[str] = RuleIndex()
        for entry in sorted(batch.entries(), key=lambda entry: (entry.date, entry.path)):
            self._add(entry)

    def _add(self, entry: Note) -> None:
        path = str(entry.path)
        self._by_path[path] = entry
        self._index.add(path, [*wordings_of(entry), *other_wordings(entry.body)])
        if len(entry.evidence) > 1:
            self._by_quote.update(dict.fromkeys(entry.evidence, path))

    def near(self, rule: str, wanted: Relation | None = None) -> list[Note]:
        paths = self._index.related(rule, wanted) if wanted else self._index.near(rule)
        return [self._by_path[path] for path in paths]

    def near_where(self, rule: str, holds: Callable[[str], bool]) -> list[Note]:
        """The near entries of whose rules something holds."""
        found = (self._by_path[path] for path in self._index.near(rule))
        return in_order(entry for entry in found if holds(rule_of(entry)))

    def gathered_into(self, evidence: Evidence) -> Note | None:
        path = self._by_quote.get(evidence)
        return self._by_path.get(path) if path else None

    def _propose(
        self, old: Note | None, path: Path, text: str, others: list[Write], report: bool = True
    ) -> list[Refusal]:
        refusals = super()._propose(old, path, text, others, report)
        if not refusals:
            if old:
                self._by_path.pop(str(old.path), None)
                self._index.remove(str(old.path))
            self._add(self.at(path))
        return refusals


class Gathering:
    """Knows how rare each term is in this user's corrections, and holds the sightings that wait for a repeat."""

    def __init__(self, store: Store, entries: IndexedEntries) -> None:
        self._store = store
        self._entries = entries
        self._term_counts: Counter[str] = Counter()
        self._history = 0
        self._rarity = cache(self._rarity_of)
        self._weak: dict[str, Sighting] = {}
        self._weak_index: RuleIndex[str] = RuleIndex()
        weak = store.sightings.with_fate("weak", _SIGHTINGS_SEARCHED)
        for sighting in (*weak, *store.sightings.with_fate("done", _SIGHTINGS_SEARCHED)):
            self.count(sighting)
        for sighting in weak:
            self.hold(sighting)
        self._refused = [record for record in store.records.forgotten() if record.rule]
        self._refused_index: RuleIndex[int] = RuleIndex()
        for number, record in enumerate(self._refused):
            self._refused_index.add(number, [record.rule])

    def count(self, sighting: Sighting) -> None:
        self._history += 1
        self._rarity.cache_clear()
        self._term_counts.update(stance_of(sighting.correction.sentence).terms)

    def _rarity_of(self, term: str) -> float:
        rarity = math.log((max(self._history, _SHORTEST_HISTORY) + 2) / (self._term_counts[term] + 1))
        return rarity / 2 if is_common(term) else rarity

    def hold(self, sighting: Sighting) -> None:
        self._weak[sighting.key] = sighting
        self._weak_index.add(sighting.key, [rule_in(sighting)])

    def release(self, sighting: Sighting) -> None:
        del self._weak[sighting.key]
        self._weak_index.remove(sighting.key)

    def held_like(self, sighting: Sighting) -> list[Sighting]:
        """Oldest first."""
        rule = rule_in(sighting)
        near = (self._weak[key] for key in self._weak_index.near(rule))
        found = [
            weak
            for weak in near
            if relation(rule, rule_in(weak)) == "same"
            or (weak.scope == sighting.scope and self._is_paraphrase(weak, rule))
        ]
        return sorted(found, key=lambda weak: (weak.correction.time, weak.key))

    def was_refused(self, sighting: Sighting) -> bool:
        """A rule that is plainly given from now on is held back only by its very same."""
        rule, scopes = rule_in(sighting), visible_from(self._store.scopes_of(sighting.scope))
        near = (self._refused[number] for number in self._refused_index.near(rule))
        return any(
            relation(rule, record.rule) == "same"
            or (not sighting.correction.standing and self._is_paraphrase(sighting, record.rule))
            for record in near
            if record.scope in scopes
        )

    def paraphrased(self, sighting: Sighting) -> Note | None:
        """The entry that a sighting repeats in other words."""
        if not sighting.correction.standing and (entry := self._entries.gathered_into(evidence_of(sighting))):
            return entry
        rule, entries = rule_in(sighting), self._entries
        near = entries.near_where(rule, self._paraphrase_test(sighting))
        found = [entry for entry in near if self._may_gather(entry, sighting)]
        for entry in found:
            if entries.is_visible(entry, sighting.scope):
                return entry
        # Another project's entry may come to hold everywhere through this, which takes more than a likeness.
        if strength_of(sighting.correction) >= Strength.PROPOSED:
            for entry in found:
                if entry.state != "retired" and share_a_usual_rule(rule, rule_of(entry)):
                    return entry
        return None

    def _may_gather(self, entry: Note, sighting: Sighting) -> bool:
        if credit_in(entry.body) or not self._entries.is_writable(entry):
            return False
        # A rule that is given from now on must come to hold in its own words.
        return not sighting.correction.standing or (entry.state == "proposed" and self._entries.can_reword(entry))

    def _is_paraphrase(self, sighting: Sighting, rule: str) -> bool:
        return self._paraphrase_test(sighting)(rule)

    def _paraphrase_test(self, sighting: Sighting) -> Callable[[str], bool]:
        its_rule = rule_in(sighting)
        is_usual = bool(usual_rules_in(its_rule))
        may_be_alike = bool(reminder_from(sighting.correction.sentence)) and not sighting.correction.standing

        def is_paraphrase(rule: str) -> bool:
            if is_usual and share_a_usual_rule(its_rule, rule):
                return True
            return may_be_alike and are_alike(its_rule, rule, self._rarity)

        return is_paraphrase
