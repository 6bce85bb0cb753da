"""Does for the entries that have just met what one machine would have done had it seen all the sessions."""

from dataclasses import replace
from pathlib import Path

from consolidator.enforcement.lines import stated_checks, with_checks
from consolidator.entries.grounds import grounds_for, is_accepted, status_from_quotes
from consolidator.entries.merging import merge_entries
from consolidator.entries.mining import plan_entries, rule_in, with_new_scope
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.policy import Status, decide
from consolidator.entries.quotes import evidence_of, quotes_behind, sightings_behind
from consolidator.errors import RefusedError
from consolidator.extract.corrections.grounding import cues_in, is_faithful
from consolidator.extract.corrections.scorer import Strength, strength_of
from consolidator.gate.batch import Batch
from consolidator.language.dates import ISO_DATE
from consolidator.language.paraphrase import share_a_usual_rule
from consolidator.language.rule_index import RuleIndex
from consolidator.language.stance import relation
from consolidator.model import Note, Write
from consolidator.notes import merged as merged_format
from consolidator.notes.entry import credit_in, typed_in, was_reviewed, without_review_mark
from consolidator.notes.merging.entries import with_one_why
from consolidator.notes.retirement import RETIRED_FOOTER
from consolidator.scopes import breadth, is_shared
from consolidator.store.store import Store
from consolidator.sync.listings import state_in
from consolidator.sync.notes import Merged
from consolidator.sync.pairing import Pair, Version
from consolidator.sync.removals import last_saved
from consolidator.sync.snapshot import Files, Sides

_WEAK_SIGHTINGS_SEARCHED = 2000


def join_repeats(store: Store, batch: Batch, sides: Sides[Files], merged: Merged) -> None:
    pairs = {store.folders.path(key): pair for key, pair in merged.placed.items()}
    if any(pair.theirs != pair.base for pair in pairs.values()):
        meeting = _Meeting(store, batch, sides, pairs)
        meeting.merge_twins()
        meeting.hold_back_opposites()
        meeting.activate_repeats()
        meeting.mark_as_edited()
        meeting.count_weak_sightings()


class _Meeting:
    """Entries that one side had both of were judged there, and are left as they are."""

    def __init__(self, store: Store, batch: Batch, sides: Sides[Files], pairs: dict[Path, Pair]) -> None:
        self._store = store
        self._batch = batch
        self._sides = sides
        self._pairs = pairs
        self._entries = Entries(store, batch, "extractor")
        self._changed_ids = {entry.id for entry in self._met() if pairs[entry.path].theirs != pairs[entry.path].base}
        self._repeated = {entry.path for entry in self._met() if _has_quotes_from_both(pairs[entry.path])}

    def _met(self) -> list[Note]:
        return sorted((entry for entry in self._batch.entries() if entry.path in self._pairs), key=lambda e: e.path)

    def _now(self, entry: Note) -> Note | None:
        return self._entries.at(entry.path) if self._entries.text(entry) else None

    def _is_news(self, entry: Note, version: Version | None, side: Files) -> bool:
        """Whether a side lacks the entry, or lacks it as the active rule that it now is."""
        if version is None:
            return True
        is_as_it_was = state_in(side, version) == "active" and rule_of(version.note) == rule_of(entry)
        return entry.state == "active" and not (is_as_it_was and version.note.scope == entry.scope)

    def _strangers(self) -> list[tuple[Note, Note]]:
        """One of ours and one of theirs, whose rules share a term."""
        met, index = self._met(), RuleIndex[int]()
        for number, entry in enumerate(met):
            if self._is_news(entry, self._pairs[entry.path].ours, self._sides.ours):
                index.add(number, [rule_of(entry)])
        ours = [entry for entry in met if self._is_news(entry, self._pairs[entry.path].theirs, self._sides.theirs)]
        return [(our, met[number]) for our in ours for number in sorted(index.near(rule_of(our))) if met[number] != our]

    def merge_twins(self) -> None:
        by_mark = {mark: entry for entry in self._met() for mark in merged_format.merged_marks(entry.body)}
        for entry in self._met():  # merged away on one side, and added to on the other
            holder = by_mark.get(merged_format.mark_of(entry.id))
            if holder and holder != entry and not all((self._pairs[entry.path].ours, self._pairs[entry.path].theirs)):
                self._merge(holder, entry)
        for ours, theirs in self._strangers():
            if _are_twins(ours, theirs):
                self._merge(*sorted((theirs, ours), key=self._precedence))

    def _precedence(self, entry: Note) -> tuple[int, int, bool, bool]:
        """Of two entries for one rule, the lower takes in the other."""
        state = ("retired", "active", "proposed").index(entry.state)
        return state, -breadth(entry.scope), not self._has_checks_here(entry), not is_accepted(entry)

    def _has_checks_here(self, entry: Note) -> bool:
        return bool(self._pairs[entry.path].ours and stated_checks(entry.body) and self._store.enforced.switched_on())

    def _merge(self, first: Note, second: Note) -> None:
        kept, spare = self._now(first), self._now(second)
        if kept is None or spare is None or spare.state == "retired":
            return
        is_wider_proposal = spare.state == "proposed" and self._entries.is_visible(spare, kept.scope)
        if not (self._entries.is_visible(kept, spare.scope) or is_wider_proposal):
            kept = self._widened(kept, spare)
        if kept and kept.state == "retired":
            self._add_to_retired(kept, spare)
        elif kept:
            self._add_to(kept, spare)

    def _widened(self, kept: Note, spare: Note) -> Note | None:
        """A rule that is active in one project and comes up in another holds in all."""
        if kept.state != "active":
            return None
        grounds = grounds_for(self._store, self._entries, rule_of(kept), spare.scope)
        own_words = bool(typed_in(f"{spare.body}\n")) or is_accepted(spare)
        status = decide(
            Status("active", kept.scope), replace(grounds, own_words=own_words, other_project=True), "miner"
        )
        if status.scope == kept.scope:
            return None
        text = with_new_scope(self._entries.text(kept), kept, status)
        path, refusals = self._entries.move(kept, text, status, report=False)
        return None if refusals else self._entries.at(path)

    def _add_to(self, kept: Note, spare: Note) -> None:
        is_reviewed = was_reviewed(kept.body) or was_reviewed(spare.body)
        try:
            merge_entries(self._store, Entries(self._store, self._batch, "sync"), kept, spare)
        except RefusedError:  # both stay, and `review` offers to merge them
            return
        text = with_one_why(self._entries.text(kept))
        if more := [check for check in stated_checks(spare.body) if check not in stated_checks(text)]:
            text = with_checks(text, [*stated_checks(text), *more])
        self._batch.propose(Write(kept.path, text if is_reviewed else without_review_mark(text), "sync"))
        self._repeated.add(kept.path)
        self._changed_ids.add(kept.id)

    def _add_to_retired(self, retired: Note, spare: Note) -> None:
        """The machine that made `spare` had not heard of the retirement."""
        footers = "".join(footer[0] for footer in RETIRED_FOOTER.finditer(retired.body))
        if last_saved(spare) > max((day[0] for day in ISO_DATE.finditer(footers)), default=""):
            return
        entries = Entries(self._store, self._batch, "sync")
        other = entries.text(spare)
        text = merged_format.with_prose_of(merged_format.with_quotes_of(entries.text(retired), other), other)
        if not entries.update(retired, with_one_why(text), report=False):
            entries.delete(spare, None)

    def hold_back_opposites(self) -> None:
        """The rule that reached the remote first stays active, as the earlier one does on one machine."""
        for our, their in self._strangers():
            ours, theirs = self._now(our), self._now(their)
            if not (ours and theirs and ours.state == theirs.state == "active"):
                continue
            is_beside = self._entries.is_visible(ours, theirs.scope) or self._entries.is_visible(theirs, ours.scope)
            if is_beside and relation(ours.reminder, theirs.reminder) == "opposite":
                self._entries.move(ours, self._entries.text(ours), Status("proposed", ours.scope), report=False)
                self._store.notices.append(
                    f"“{ours.reminder}” opposes “{theirs.reminder}” from another machine, "
                    "and waits in `consolidator review`."
                )

    def activate_repeats(self) -> None:
        for entry in self._batch.entries():
            if entry.path in self._repeated and entry.state == "proposed" and self._has_returned(entry):
                in_project = replace(entry, scope=self._project_of(entry))
                status = status_from_quotes(self._store, self._entries, in_project, returned=True)
                if status.state == "active":
                    text = with_new_scope(self._entries.text(entry), entry, status)
                    self._entries.move(entry, text, status, report=False)

    def _project_of(self, entry: Note) -> str:
        """A proposal for all projects becomes active, by a mere repeat, only where it was said."""
        sightings = sightings_behind(self._store, entry) if is_shared(entry.scope) else []
        return sightings[-1].scope if sightings else entry.scope

    def _has_returned(self, entry: Note) -> bool:
        """The other machine's ledger has the scores of its quotes, so here each is scored by its words alone."""
        own = [said.evidence for said in quotes_behind(self._store, entry) if said.is_own]
        sightings = sightings_behind(self._store, entry)
        from_long_prompts = {evidence_of(sighting).quote for sighting in sightings if sighting.correction.template}
        occasions = {said.quote if said.quote in from_long_prompts else said.session for said in own}
        corrections = [sighting.correction for sighting in sightings if sighting.correction.source == "own"]
        corrections += [cue for said in own for cue in cues_in(said.quote, said.quote, "typed")]
        is_supported = not credit_in(entry.body) or is_faithful(entry.reminder, [said.quote for said in own])
        is_firm = any(strength_of(correction) >= Strength.FIRM for correction in corrections)
        return is_supported and is_firm and len(occasions) > 1 and len({said.session for said in own}) > 1

    def mark_as_edited(self) -> None:
        """Mining must not word afresh an entry that may hold what a person wrote on the other machine."""
        generated = self._store.generated
        for entry in self._batch.entries():
            for record in generated.with_id(entry.id) if entry.id in self._changed_ids else []:
                if record.text == self._entries.text(entry):
                    generated.save(replace(record, text=f"{record.text}\n"))

    def count_weak_sightings(self) -> None:
        """Words that were too weak for an entry here may repeat one that has arrived."""
        arrived, index = [entry for entry in self._met() if not self._pairs[entry.path].ours], RuleIndex[int]()
        for number, entry in enumerate(arrived):
            index.add(number, [rule_of(entry)])
        is_any = False
        for sighting in self._store.sightings.with_fate("weak", _WEAK_SIGHTINGS_SEARCHED) if arrived else []:
            rule = rule_in(sighting)
            if any(relation(rule, rule_of(arrived[number])) == "same" for number in index.near(rule)):
                self._store.sightings.settle(sighting.key, "new")
                is_any = True
        if is_any:
            plan_entries(self._store, self._batch)


def _has_quotes_from_both(pair: Pair) -> bool:
    if pair.ours is None or pair.theirs is None:
        return False
    ours, theirs = ({said.session for said in version.note.evidence} for version in (pair.ours, pair.theirs))
    return bool(ours - theirs and theirs - ours)


def _are_twins(one: Note, other: Note) -> bool:
    found = relation(rule_of(one), rule_of(other))
    are_mined_proposals = all(entry.state == "proposed" and not credit_in(entry.body) for entry in (one, other))
    is_paraphrase = are_mined_proposals and found != "opposite" and share_a_usual_rule(rule_of(one), rule_of(other))
    return found == "same" or is_paraphrase
