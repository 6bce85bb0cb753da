"""Forgets a whole session."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from consolidator.actions.erasing import traces
from consolidator.actions.erasing.shared_entries import erase_from_entries, suppressions_without
from consolidator.actions.erasing.waiting_input import purge_session, unread_sessions
from consolidator.entries.mining import plan_entries
from consolidator.errors import UserError
from consolidator.notes.pages.kinds import PageKey
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.store import housekeeping
from consolidator.store.ledger import rewriting
from consolidator.store.records import Suppression
from consolidator.store.store import Store
from consolidator.upkeep.effect import record_showings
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
    return erase_session_with_id(store, _session_called(store, name))


def erase_session_with_id(store: Store, session: str) -> Erased:
    page = PageKey("session", session)
    pages = [note for note in store.index.notes() if note.is_page and note.id]
    its_own = [note for note in pages if note.id == page.id or {cited.session for cited in note.evidence} == {session}]
    housekeeping.promise_scrub(store)
    with store.landing("Forget a session", undoable=False) as plan:
        record_showings(store)
        # With the database lost, the pages may be all that is left of the session.
        touched = store.facts.pages_of(session) | {(note.scope, PageKey.from_id(note.id)) for note in its_own}
        store.facts.replace(session, "", None)
        for table in (store.llm_findings, store.llm_tasks, store.outcomes, store.retention):
            table.forget(session)
        store.stale_flags.forget()
        store.refusals.forget()
        sharers = [found for name in store.ledger.sharers(session) if (found := store.sessions.get(name))]
        count = store.ledger.forget(session)
        rewriting.drop_folders(store.db, session)
        touched |= extract_facts(store, sharers, Workers())
        plan_pages(store, plan.batch, touched, erasing=True)
        traces.unlink_pages(store, plan.batch)
        for sighting in store.sightings.of_session(session):
            store.sightings.drop(sighting.key)
        erase_from_entries(store, plan.batch, session)
        plan_entries(store, plan.batch)
        kept = [record for record in suppressions_without(store, session) if not _erases(record, session)]
        plan.batch.propose(store.records.saving_forgotten([*kept, Suppression(page.id, "", "erased", store.today)]))
        traces.drop_paths_of_lost_notes(store, plan.batch)
        traces.drop_working_files(store, plan.batch, session)
    # Only now, so that a crash cannot leave the session half gone and yet not refused.
    count += purge_session(store, session)
    store.notices += [f"{r.path} still quotes the session. {r.message}" for r in plan.batch.refusals]
    housekeeping.scrub(store)
    notes = [change for change in plan.changes if change.path.suffix == ".md"]
    return Erased(session, count, [c.path for c in notes if c.after is None], [c.path for c in notes if c.after])


def erased_sessions(records: Iterable[Suppression]) -> set[str]:
    return {record.id.partition(":")[2] for record in records if record.how == "erased"}


def erase_restored_sessions(store: Store) -> None:
    """If the database was lost before a forgetting had made its new backup, the old backup brought the session back."""
    for session in sorted(erased_sessions(store.records.forgotten())):
        if store.sessions.get(session):
            erase_session_with_id(store, session)
            store.notices.append(f"The backup still held session {session}, which is now forgotten again.")


def _erases(record: Suppression, session: str) -> bool:
    return record.how == "erased" and record.id == PageKey("session", session).id


def _session_called(store: Store, name: str) -> str:
    matches = store.sessions.ids(name)
    if name in matches or store.index.paths_with_id(PageKey("session", name).id):
        return name
    if name in erased_sessions(store.records.forgotten()):  # it may have gone on since
        return name
    matches = sorted({*matches, *unread_sessions(store, name)})
    if name in matches:
        return name
    if len(matches) == 1 and len(name) >= _SHORTEST_PREFIX:
        return matches[0]
    if len(matches) > 1 and len(name) >= _SHORTEST_PREFIX:
        raise UserError(f"Several sessions begin with {name!r}: {', '.join(matches[:5])}")
    raise UserError(
        f"No session is called {name!r}. Each session page has its id, as does `list --kind session --json`."
    )
