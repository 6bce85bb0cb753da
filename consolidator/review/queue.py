"""The queue of what waits for the user's ruling, most worthwhile first."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from consolidator.coverage import verdicts as coverage
from consolidator.entries import offers
from consolidator.entries.mining import evidence_of, rule_in, sightings_behind
from consolidator.entries.moves import Entries, rule_of
from consolidator.errors import UserError
from consolidator.extract.corrections.scorer import PROPOSED_FROM
from consolidator.gate.batch import Batch
from consolidator.language.dates import is_real_date
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.notes.entry import credit_in
from consolidator.scopes import breadth
from consolidator.search.by_name import note_called
from consolidator.search.semantic.shortlist import near_entries
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.ledger.stale import Flag
from consolidator.store.store import Store
from consolidator.text.prose import count_of, digest, flatten
from consolidator.upkeep.advice import Advice, advice_on
from consolidator.upkeep.effect import outcomes_of
from consolidator.upkeep.staleness import ruling_id

_HALF_LIFE_IN_DAYS = 30
_SKIP_FACTOR = 0.7
_BY_NAME = {"proposal": 0, "coverage": 0, "repeat": 0}
"""What the name of an entry means first, when several items are about it."""


@dataclass
class Item:
    type: Literal["proposal", "coverage", "repeat", "wording", "outcome", "stale", "duplicate"]
    entry: Note
    quote: str
    date: str
    why: list[str]
    rank: float
    id: str = ""
    opposes: list[Note] = field(default_factory=list)
    verdict: coverage.Verdict | None = None
    sighting: Sighting | None = None
    offer: Offer | None = None
    advice: Advice | None = None
    flag: Flag | None = None
    twin: Note | None = None
    key: str = ""
    """Tells apart the items of one type about one entry."""


def queue(store: Store) -> list[Item]:
    entries = Entries(store, Batch(store), "user")
    items = [_proposal(store, entries, entry) for entry in store.index.notes("feedback", "proposed")]
    items += [_coverage(store, entries, v) for v in coverage.verdicts(store) if coverage.is_open(store, v)]
    for sighting in store.sightings.with_fate("waiting"):
        if entry := entries.same_as(rule_in(sighting), sighting.scope):
            evidence, why = evidence_of(sighting), ["repeats an entry in a folder that is adopted for reading only"]
            items.append(
                Item(
                    "repeat",
                    entry,
                    evidence.quote,
                    evidence.date,
                    why,
                    PROPOSED_FROM,
                    sighting=sighting,
                    key=sighting.key,
                )
            )
    items += [_offered(store, *found) for found in offers.open_offers(store)]
    items += [_advised(store, advice) for advice in advice_on(store, outcomes_of(store))] + _stale(store)
    items += _duplicates(store, entries)
    skips = store.sightings.skips()
    for item in items:
        item.id = digest(item.type, store.folders.key(item.entry.path), item.key or None)[:6]
        age = max(0, (store.now.date() - date.fromisoformat(item.date)).days) if is_real_date(item.date) else 0
        item.rank *= _HALF_LIFE_IN_DAYS / (_HALF_LIFE_IN_DAYS + age) * _SKIP_FACTOR ** skips.get(item.id, 0)
    return sorted(items, key=lambda item: (-item.rank, item.entry.path))


def _proposal(store: Store, entries: Entries, entry: Note) -> Item:
    sightings = sightings_behind(store, entry)
    why = list(dict.fromkeys(reason for sighting in sightings for reason in sighting.correction.reasons))
    rank = max((sighting.correction.score for sighting in sightings), default=PROPOSED_FROM)
    if (sessions := len({evidence.session for evidence in entry.evidence})) > 1:
        why.append(f"said in {count_of(sessions, 'session')}")
        rank += 2 * min(sessions - 1, 3)
    if len({sighting.agent for sighting in sightings}) > 1:
        why.append("said to more than one agent")
        rank += 1
    if sightings and all(sighting.correction.headless for sighting in sightings):
        why.append("came from a headless prompt, which a script may have sent")
    if credit := credit_in(entry.body):
        why.append(f"worded by {credit}")
        rank += 1
    if opposes := entries.opposed_to(rule_of(entry), entry.scope):
        why.append("opposes an active entry")
        rank += 2
    latest = max(entry.evidence, key=lambda evidence: evidence.date, default=None)
    quote, day = (latest.quote, latest.date) if latest else ("", entry.date)
    return Item(
        "proposal", entry, quote, day, why or ["was proposed"], rank * (1 if entry.reminder else 0.7), opposes=opposes
    )


def _coverage(store: Store, entries: Entries, verdict: coverage.Verdict) -> Item:
    assert verdict.source is not None
    match = verdict.match
    why = [f"{'fully' if match.verdict == 'full' else 'partly'} covered by {verdict.source.path}"]
    why += [f"the entry adds: {match.angle}"] * (match.verdict == "partial")
    why += [f"according to {verdict.claim.credit}"] if verdict.claim else []
    why += ["its folder is adopted for reading only"] * (not entries.is_writable(verdict.entry))
    return Item("coverage", verdict.entry, flatten(match.quote), store.today, why, 2.0, verdict=verdict)


def _offered(store: Store, key: str, offer: Offer, entry: Note) -> Item:
    if offer.evidence:
        why = [f"repeats an entry in a folder that is adopted for reading only, according to {offer.credit}"]
        return Item(
            "repeat", entry, offer.evidence.quote, offer.evidence.date, why, PROPOSED_FROM, offer=offer, key=key
        )
    return Item(
        "wording", entry, "", store.today, [f"has no keywords; words from {offer.credit}"], 1.5, offer=offer, key=key
    )


def _advised(store: Store, advice: Advice) -> Item:
    return Item("outcome", advice.entry, "", store.today, [advice.message], 4.0, advice=advice, key=advice.kind)


def _stale(store: Store) -> list[Item]:
    ruled_on = {record.id for record in store.records.forgotten()}
    return [
        Item(
            "stale",
            note,
            "",
            store.today,
            [flag.reason],
            3.0 if note.kind == "feedback" else 1.0,
            flag=flag,
            key=flag.cause,
        )
        for flag in store.flags.all()
        if ruling_id(store, flag) not in ruled_on and (note := store.index.at(flag.path))
    ]


def _duplicates(store: Store, entries: Entries) -> list[Item]:
    """Of two entries that are near in meaning, the one that could go: a proposal, or else the narrower or newer."""
    found, ruled_on = {}, {record.id for record in store.records.forgotten()}
    for first, second, _ in near_entries(store):
        kept, spare = sorted((first, second), key=lambda e: (e.state, -breadth(e.scope), e.date, e.path))
        key = f"twins:{digest(*sorted(map(store.identity_of, (kept, spare))))[:12]}"
        is_open = key not in ruled_on and spare.path not in found and entries.is_writable(spare)
        if is_open and relation(rule_of(kept), rule_of(spare)) != "opposite":
            why = [f"is near in meaning to “{rule_of(kept)}”"]
            found[spare.path] = Item("duplicate", spare, "", spare.date, why, 1.5, twin=kept, key=key)
    return list(found.values())


def entry_called(store: Store, name: str, cwd: str) -> Note:
    """By an item's id, or as any note is named."""
    return next((item.entry for item in queue(store) if item.id == name), None) or note_called(store, name, cwd)


def item_called(store: Store, name: str, cwd: str) -> Item:
    items = queue(store)
    if found := next((item for item in items if item.id == name), None):
        return found
    note = note_called(store, name, cwd)
    about = sorted(
        (item for item in items if item.entry.path == note.path), key=lambda item: _BY_NAME.get(item.type, 1)
    )
    if found := next(iter(about), None):
        return found
    raise UserError(f"{note.path} is {note.state}, and is not waiting for review.")
