"""What may be shown to a model. A project that was excluded after it was stored stays on this machine."""

from dataclasses import dataclass

from consolidator.checkout import is_excluded
from consolidator.model import Note
from consolidator.privacy.policy import exclusions
from consolidator.store.store import Store


@dataclass(frozen=True)
class Extent:
    session: str
    prompts: int
    events: int
    end: str


def _excluded_scopes(store: Store) -> set[str]:
    patterns = exclusions(store.config, store.home)
    projects = store.records.projects() if patterns else []
    return {p.slug for p in projects if any(is_excluded(patterns, folder, p.url) for folder in p.folders or [""])}


def sendable_sessions(store: Store) -> list[Extent]:
    """Newest first. One whose page the user deleted is left alone."""
    patterns, scopes = exclusions(store.config, store.home), _excluded_scopes(store)
    return [
        Extent(session, prompts, events, end)
        for session, scope, cwd, prompts, events, end in store.facts.extents()
        if prompts and scope not in scopes and not (patterns and is_excluded(patterns, cwd))
    ]


def sendable_entries(store: Store) -> list[Note]:
    """An entry in the user scope may have come from an excluded project."""
    scopes = _excluded_scopes(store)

    def is_sendable(entry: Note) -> bool:
        sessions = (store.ledger.session(cited.session) for cited in entry.evidence)
        return scopes.isdisjoint([entry.scope, *(session.scope for session in sessions if session)])

    return [entry for entry in store.entries() if not scopes or is_sendable(entry)]
