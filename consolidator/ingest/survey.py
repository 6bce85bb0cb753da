"""A quick look at which projects the clients' histories hold. Nothing is stored."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from consolidator.clients.registry import private_patterns
from consolidator.errors import UserError
from consolidator.ingest.reading import Cursor, read, read_rows
from consolidator.ingest.sources import READERS, Source, find_sources
from consolidator.model import Session
from consolidator.privacy.policy import Privacy
from consolidator.store.store import Store


@dataclass(frozen=True)
class FoundProject:
    """A project that has sessions to import."""

    name: str
    url: str
    folders: list[str]
    sessions: int
    is_excluded: bool
    is_stored: bool
    """The memory knows it from an earlier run."""

    @property
    def names(self) -> list[str]:
        """What `exclude_projects` needs. A session in a folder that is gone has no URL, and another clone no folder."""
        return [name for name in (self.url, *self.folders) if name]


@dataclass(frozen=True)
class Survey:
    """The projects, busiest first, and the number of sessions of each client."""

    projects: list[FoundProject]
    sessions_by_client: Counter[str]


def survey(store: Store) -> Survey:
    privacy = Privacy(store.home, store.config, private_patterns())
    sessions: dict[str, Session] = {}
    for source in find_sources([], store.home)[0]:
        with suppress(OSError, UserError):  # the import reports it
            for session in _sessions_in(source, privacy):
                if session.id not in sessions or not sessions[session.id].folder:
                    sessions[session.id] = session
    register = store.projects()
    stored = {project.slug for project in register.all()}
    slugs = [register.register(session).slug for session in sessions.values() if session.folder or session.url]
    register.join_workspaces()
    found = []
    for slug, count in Counter(register.get(slug).slug for slug in slugs).most_common():
        project = register.whole(slug)
        folders = [folder for folder in project.folders if folder]
        is_excluded = all(privacy.excludes(folder, project.url) for folder in folders or [""])
        found.append(FoundProject(slug, project.url, folders, count, is_excluded, slug in stored))
    return Survey(found, Counter(session.agent for session in sessions.values()))


def _sessions_in(source: Source, privacy: Privacy) -> Iterable[Session]:
    """A transcript is one session, so it is read only until its folder is known."""
    is_database = source.is_database()
    if is_database:
        reader = next((reader for reader in READERS.values() if reader.recognizes_database(source.path)), None)
        if reader is None:
            return []
        reading = read_rows(source, Cursor(reader.name), reader.database_outline(source.path), privacy)
    else:
        reading = read(source, "{}", privacy)
    for observation in reading.observations:
        session = reading.sessions.get(observation.session)
        if session and session.folder and not (is_database or source.in_spool):
            break
    return reading.sessions.values()
