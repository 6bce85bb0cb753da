"""The user's ruling on one item of the review queue."""

from consolidator.errors import UserError
from consolidator.lifecycle import coverage, offers, rulings
from consolidator.lifecycle.entries import Entries, rule_of
from consolidator.lifecycle.mining import plan_entries
from consolidator.lifecycle.review import Item
from consolidator.lifecycle.rulings import Ruled, insist
from consolidator.model import Write
from consolidator.notes.entry import Wording
from consolidator.store.findings import Offer
from consolidator.store.records import Forgotten
from consolidator.store.store import Store
from consolidator.upkeep.staleness import ruling_id


def accept_finding(store: Store, item: Item, changes: Wording) -> Ruled:
    """For any item but a proposal, which is accepted with `rulings.settle`."""
    entry, advice = item.entry, item.advice
    if (advice or item.flag) and (mend := changes if changes != Wording() else advice and advice.mend):
        return rulings.settle(store, entry, False, mend, None, [], "")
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
        insist(plan.batch.propose(Write(entry.path, plan.batch.read(entry.path), "user")))
        if item.verdict:
            insist(coverage.apply_verdict(store, plan.batch, item.verdict, "user"))
        elif item.offer:
            offers.accept_offer(Entries(store, plan.batch, "user"), item.offer, entry, changes)
        else:
            plan_entries(store, plan.batch)
    return Ruled("accepted", entry.path)


def reject(store: Store, item: Item) -> Ruled:
    if item.type == "proposal":
        return rulings.forget(store, item.entry, "rejected")
    if item.verdict and item.verdict.source:
        key, source = store.folders.key(item.entry.path), str(item.verdict.source.path)
        return _remember_ruling(store, item, coverage.veto_of(item.verdict.match.verdict, key, source), "rejected")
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
        insist(plan.batch.propose(store.records.adding_forgotten(Forgotten(ruling, "", how, store.today))))
    return Ruled(how, item.entry.path)


def skip(store: Store, item: Item) -> Ruled:
    store.sightings.skip(item.id)
    return Ruled("skipped", item.entry.path)
