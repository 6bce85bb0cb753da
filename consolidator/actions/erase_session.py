"""Forgets a whole session."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.entries.mining import plan_entries, remove_quotes
from consolidator.errors import UserError
from consolidator.ingest.rejects import purge
from consolidator.notes.pages.kinds import PageKey
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.store import housekeeping
from consolidator.store.records import Suppression
from consolidator.store.store import Store
from consolidator.workers import Workers

_SHORTEST_PREFIX = 6


@dataclass(frozen=True)
class Erased:
    """What forgetting a session removed, and the notes that it changed."""

    session: str
    observations: int
    removed: list[Path]
    updated: list[Path]


def erase_session(store: Store, name: str) -> Erased:
    """Removes a session's observations and pages, and refuses its input from now on."""
    session = _session_called(store, name)
    page = PageKey("session", session)
    purge(store.home.rejected, session)
    housekeeping.promise_scrub(store)
    with store.landing("Forget a session", undoable=False) as plan:
        # With the database lost, the page may be all that is left of the session.
        touched = store.facts.pages_of(session) | {(scope, page) for scope, _ in store.index.paths_with_id(page.id)}
        store.facts.replace(session, "", None)
        for table in (store.llm_findings, store.llm_tasks, store.outcomes, store.retention):
            table.forget(session)
        store.stale_flags.forget()
        store.refusals.forget()
        sharers = [found for name in store.ledger.sharers(session) if (found := store.ledger.session(name))]
        count = store.ledger.forget(session)
        touched |= extract_facts(store, sharers, Workers())
        plan_pages(store, plan.batch, touched, erasing=True)
        for sighting in store.sightings.of_session(session):
            store.sightings.drop(sighting.key)
        remove_quotes(store, plan.batch, session, None)
        plan_entries(store, plan.batch)
        # A rejected rule is remembered in its own words, which were the session's.
        kept = [record for record in store.records.forgotten() if record.sessions != [session]]
        plan.batch.propose(store.records.saving_forgotten([*kept, Suppression(page.id, "", "erased", store.today)]))
    store.notices += [f"{r.path} still quotes the session. {r.message}" for r in plan.batch.refusals]
    housekeeping.scrub(store)
    notes = [change for change in plan.changes if change.path.suffix == ".md"]
    return Erased(session, count, [c.path for c in notes if c.after is None], [c.path for c in notes if c.after])


def _session_called(store: Store, name: str) -> str:
    matches = store.ledger.session_ids(name)
    if name in matches or store.index.paths_with_id(PageKey("session", name).id):
        return name
    if len(matches) == 1 and len(name) >= _SHORTEST_PREFIX:
        return matches[0]
    if len(matches) > 1 and len(name) >= _SHORTEST_PREFIX:
        raise UserError(f"Several sessions begin with {name!r}: {', '.join(matches[:5])}")
    raise UserError(
        f"No session is called {name!r}. Each session page has its id, as does `list --kind session --json`."
    )
