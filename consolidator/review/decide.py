"""The user's ruling on one item of the review queue."""

from dataclasses import dataclass

from consolidator.coverage import verdicts as coverage
from consolidator.entries import changes as rulings
from consolidator.entries import offers
from consolidator.entries.changes import Ruled, raise_if_refused
from consolidator.entries.mining import plan_entries
from consolidator.entries.moves import Entries, rule_of
from consolidator.errors import UserError
from consolidator.model import Write
from consolidator.notes.entry import Wording
from consolidator.review.queue import Item, entry_called, item_called
from consolidator.search.by_name import note_called
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.records import Suppression, veto_of
from consolidator.store.store import Store
from consolidator.upkeep.staleness import ruling_id


@dataclass(frozen=True)
class Amendment:
    wording: Wording
    scope: str | None
    replace: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.wording != Wording() or self.scope or self.replace)


def rule(store: Store, action: str, name: str, changes: Amendment, cwd: str) -> Ruled:
    """`action` is `accept`, `edit`, `reject` or `skip`."""
    replaced = [note_called(store, old, cwd) for old in changes.replace]
    if action == "edit":
        return rulings.amend(
            store, entry_called(store, name, cwd), False, changes.wording, changes.scope, replaced, cwd
        )
    item = item_called(store, name, cwd)
    if action != "accept":
        return _reject(store, item) if action == "reject" else _skip(store, item)
    if item.type == "proposal":
        return rulings.amend(store, item.entry, True, changes.wording, changes.scope, replaced, cwd)
    if changes.scope or replaced or (changes and not (item.advice or item.flag or item.offer)):
        raise UserError(f"Accepting a {item.type} item takes no such change. Make it with --edit.")
    return _accept_finding(store, item, changes.wording)


def _accept_finding(store: Store, item: Item, changes: Wording) -> Ruled:
    entry, advice = item.entry, item.advice
    if (advice or item.flag) and (mend := changes if changes != Wording() else advice and advice.mend):
        return rulings.amend(store, entry, False, mend, None, [], "")
    if advice and advice.kind == "narrow":
        raise UserError("No keyword would be left. Give new ones with --keywords; `consolidator backtest` tries them.")
    if advice:
        return _remember_ruling(store, item, advice.ruling_id(store), "noted")
    if item.twin and entry.state == "proposed":
        return rulings.forget(store, entry, "rejected")
    if item.twin:
        return rulings.retire(store, entry, f"the same as “{rule_of(item.twin)}”")
    if item.flag and entry.kind == "feedback":
        return rulings.retire(store, entry, item.flag.reason)
    if item.flag:
        return _remember_ruling(store, item, ruling_id(store, item.flag), "confirmed")
    with store.landing(f"Accept a change to {entry.path.name}") as plan:
        # Asks the gate first, so that a folder that may not be changed is refused by name.
        raise_if_refused(plan.batch.propose(Write(entry.path, plan.batch.read(entry.path), "user")))
        if item.verdict:
            raise_if_refused(coverage.apply_verdict(store, plan.batch, item.verdict, "user"))
        elif item.offer:
            offers.accept_offer(Entries(store, plan.batch, "user"), item.offer, entry, changes)
        else:
            plan_entries(store, plan.batch)
    return Ruled("accepted", entry.path)


def _reject(store: Store, item: Item) -> Ruled:
    if item.type == "proposal":
        return rulings.forget(store, item.entry, "rejected")
    if item.verdict and item.verdict.source:
        key, source = store.folders.key(item.entry.path), str(item.verdict.source.path)
        return _remember_ruling(store, item, veto_of(item.verdict.match.verdict, key, source), "rejected")
    if item.advice or item.twin:
        return _remember_ruling(store, item, item.advice.ruling_id(store) if item.advice else item.key, "rejected")
    if item.flag:
        store.flags.drop(item.flag)
        return _remember_ruling(store, item, ruling_id(store, item.flag), "rejected")
    if item.sighting:
        store.sightings.settle(item.sighting.key, "done")
    else:
        store.findings.drop(Offer, item.key)
    return Ruled("rejected", item.entry.path)


def _remember_ruling(store: Store, item: Item, ruling: str, how: str) -> Ruled:
    with store.landing(f"Rule on a finding about {item.entry.path.name}") as plan:
        raise_if_refused(plan.batch.propose(store.records.adding_forgotten(Suppression(ruling, "", how, store.today))))
    return Ruled(how, item.entry.path)


def _skip(store: Store, item: Item) -> Ruled:
    store.sightings.skip(item.id)
    return Ruled("skipped", item.entry.path)
