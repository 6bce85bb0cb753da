"""The session that is still in the spool: people switch agents before the first one has ended."""

from consolidator.extract.extractor import extract_session
from consolidator.extract.facts import SessionFacts
from consolidator.home.config import Config, Home
from consolidator.ingest.reading import read
from consolidator.ingest.sources import find_sources
from consolidator.model import Observation, Session
from consolidator.privacy.policy import Privacy

_NEWEST_EVENTS = 400


def spooled_sessions(home: Home, config: Config, folder: str, url: str) -> list[SessionFacts]:
    """Those of one project, as far as the newest events tell."""
    sessions: dict[str, tuple[Session, list[Observation]]] = {}
    privacy = Privacy(home, config)
    for source in find_sources([home.spool], home)[0][-_NEWEST_EVENTS:]:
        try:
            reading = read(source, "{}", privacy)
            for observation in reading.observations:
                session = reading.sessions[observation.session]
                if session.url == url if url and session.url else session.folder == folder:
                    sessions.setdefault(session.id, (session, []))[1].append(observation)
        except FileNotFoundError:  # a run has just taken it, so the store has it
            continue
    return [facts for session, seen in sessions.values() if (facts := extract_session(session, seen))]
