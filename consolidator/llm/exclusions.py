"""What may be shown to a model. A project that was excluded after it was stored stays on this machine."""

from dataclasses import dataclass

from consolidator.model import Note
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.policy import exclusions
from consolidator.store.store import Store


@dataclass(frozen=True)
class SessionSize:
    """How long a session is, when it ended, and its project."""

    session: str
    prompts: int
    events: int
    end: str
    scope: str


def _excluded_scopes(store: Store) -> set[str]:
    excluded = ExcludedProjects(exclusions(store.config, store.home))
    if not excluded:
        return set()
    projects = store.projects()
    wholes = (projects.whole(project.slug) for project in projects.current())
    named = (p for p in wholes if excluded.has(p.url, *p.former_urls, *p.folders, *p.former_folders))
    return {scope for project in named for scope in projects.scopes_of(project.slug)}


def allowed_sessions(store: Store) -> list[SessionSize]:
    """The sessions that a model may see, newest first. One whose page the user deleted is left out."""
    excluded, scopes = ExcludedProjects(exclusions(store.config, store.home)), _excluded_scopes(store)
    return [
        SessionSize(session, prompts, events, end, scope)
        for session, scope, cwd, prompts, events, end in store.facts.extents()
        if prompts and scope not in scopes and not excluded.has(cwd)
    ]


def allowed_entries(store: Store) -> list[Note]:
    """The entries that a model may see. Evidence counts too: a user-scope entry may quote an excluded project."""
    scopes = _excluded_scopes(store)

    def is_allowed(entry: Note) -> bool:
        sessions = (store.sessions.get(cited.session) for cited in entry.evidence)
        return scopes.isdisjoint([entry.scope, *(session.scope for session in sessions if session)])

    return [entry for entry in store.entries() if not scopes or is_allowed(entry)]
