"""The items that offer something new: an entry, another quote for one, or better words."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from consolidator.entries import changes, offers
from consolidator.entries.changes import ActionResult
from consolidator.entries.mining import plan_entries, rule_in
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.quotes import evidence_of, sightings_behind
from consolidator.entries.ranking import rank_of
from consolidator.extract.corrections.scorer import LEAST_SCORE, Strength
from consolidator.gate.batch import Batch
from consolidator.instructions import opposing_instruction
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.model import Note
from consolidator.notes.entry import Wording, credit_in, typed_in
from consolidator.review.items import Amendment, Item, quotes_of
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.store import Store
from consolidator.text.prose import count_of

_BASE_RANK = LEAST_SCORE[Strength.PROPOSED]
_READ_ONLY_REPEAT = "repeats an entry in a folder that is adopted for reading only"


@dataclass(kw_only=True)
class Proposal(Item):
    """An entry that is not active yet."""

    type = "proposal"
    answers_to_name = True

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for entry in store.index.notes("feedback", "proposed"):
            yield cls._of(store, entries, entry)

    @classmethod
    def _of(cls, store: Store, entries: Entries, entry: Note) -> "Proposal":
        sightings = sightings_behind(store, entry)
        why = list(dict.fromkeys(reason for sighting in sightings for reason in sighting.correction.reasons))
        rank = rank_of(store, entry)
        if (sessions := len({evidence.session for evidence in entry.evidence})) > 1:
            why.append(f"said in {count_of(sessions, 'session')}")
        if len({sighting.agent for sighting in sightings}) > 1:
            why.append("said to more than one agent")
            rank += 1
        if entry.evidence and not typed_in(f"{entry.body}\n"):
            why.append("came from pasted text, or from a prompt that a script may have sent")
            rank /= 2
        if loosens_a_safeguard(rule_of(entry)):
            why.append("loosens a safeguard, so only you can make it active")
        if instruction := opposing_instruction(store, entry.scope, rule_of(entry)):
            why.append(f"opposes {instruction}")
        if credit := credit_in(entry.body):
            why.append(f"worded by {credit}")
            rank += 1
        if opposes := entries.opposed_to(rule_of(entry), entry.scope):
            why.append("opposes an active entry")
            rank += 2
        if not entry.reminder:
            rank *= 0.7
        latest = max(entry.evidence, key=lambda evidence: evidence.date, default=None)
        quote, day = (latest.quote, latest.date) if latest else ("", entry.date)
        return cls(entry=entry, quote=quote, date=day, why=why or ["was proposed"], rank=rank, opposes=opposes)

    def accept(self, store: Store, amendment: Amendment) -> ActionResult:
        return changes.amend(
            store, self.entry, True, amendment.wording, amendment.scope, amendment.replaced, amendment.cwd
        )

    def reject(self, store: Store, batch: Batch) -> None:
        changes.forget_entry(store, batch, self.entry, "rejected")

    def quotes(self) -> list[tuple[str, str]]:
        return quotes_of(self.entry)


@dataclass(kw_only=True)
class WaitingRepeat(Item):
    """A correction that repeats an entry which we may not change."""

    type = "repeat"
    answers_to_name = True

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for sighting in store.sightings.with_fate("waiting"):
            if entry := entries.same_as(rule_in(sighting), sighting.scope):
                said = evidence_of(sighting)
                why = [_READ_ONLY_REPEAT]
                yield cls(entry=entry, quote=said.quote, date=said.date, why=why, rank=_BASE_RANK, key=sighting.key)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        with self._changing(store) as batch:
            plan_entries(store, batch)
        return ActionResult("accepted", self.entry.path)

    def reject(self, store: Store, batch: Batch) -> None:
        store.sightings.settle(self.key, "done")


@dataclass(kw_only=True)
class OfferedWords(Item):
    """A model's reminder and keywords for an entry that the user wrote."""

    type = "wording"
    takes_wording = True

    offer: Offer

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for key, offer, entry in offers.open_offers(store):
            if not offer.evidence:
                why = [f"has no keywords; words from {offer.credit}"]
                yield cls(entry=entry, date=store.today, why=why, rank=1.5, key=key, offer=offer)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        with self._changing(store) as batch:
            offers.accept_offer(Entries(store, batch, "user"), self.offer, self.entry, wording)
        return ActionResult("accepted", self.entry.path)

    def reject(self, store: Store, batch: Batch) -> None:
        store.llm_findings.drop(Offer, self.key)

    def json_fields(self) -> dict[str, Any]:
        return {"offered": asdict(self.offer.wording)} if self.offer.wording else {}

    def details(self) -> list[tuple[str, str]]:
        offered = self.offer.wording or Wording()
        return [("offered", offered.reminder), ("with", ", ".join([*offered.keywords, *offered.triggers]))]


@dataclass(kw_only=True)
class OfferedRepeat(OfferedWords):
    """Like `WaitingRepeat`, but only a model saw that it is a repeat."""

    type = "repeat"
    answers_to_name = True

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for key, offer, entry in offers.open_offers(store):
            if said := offer.evidence:
                why = [f"{_READ_ONLY_REPEAT}, according to {offer.credit}"]
                yield cls(entry=entry, quote=said.quote, date=said.date, why=why, rank=_BASE_RANK, key=key, offer=offer)
