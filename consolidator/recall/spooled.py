"""Reads the sessions that no run has taken from the spool yet, for the brief."""

from consolidator.clients.registry import private_patterns
from consolidator.home.config import Config, Home
from consolidator.ingest.reading import read
from consolidator.ingest.sources import find_sources
from consolidator.privacy.policy import Privacy
from consolidator.recall.handoff import Spooled

_NEWEST_SPOOL_FILES = 400


def spooled_sessions(home: Home, config: Config, folder: str, url: str) -> list[Spooled]:
    """The project's sessions that are still in the spool: people switch agents before the first one has ended."""
    sessions: dict[str, Spooled] = {}
    privacy = Privacy(home, config, private_patterns())
    for source in find_sources([home.spool], home)[0][-_NEWEST_SPOOL_FILES:]:
        try:
            reading = read(source, "{}", privacy)
            for observation in (seen for seen in reading.observations if seen.kind not in ("start", "end", "shown")):
                session = reading.sessions[observation.session]
                is_same_project = session.url == url if url and session.url else session.folder == folder
                if is_same_project and not privacy.excludes(session.cwd, session.folder, session.url):
                    sessions.setdefault(session.id, Spooled(session)).observations.append(observation)
        except FileNotFoundError:  # a run has just taken it, so the store has it
            continue
    return list(sessions.values())
