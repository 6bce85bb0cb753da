"""The part of the brief that says where work stopped, and which commands work."""

from consolidator.clients.registry import private_patterns
from consolidator.extract.extractor import extract_session
from consolidator.extract.facts import SessionFacts
from consolidator.home.config import Config, Home
from consolidator.ingest.reading import read
from consolidator.ingest.sources import find_sources
from consolidator.model import Observation, Session
from consolidator.notes.pages.kinds import PageKey
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.policy import Privacy
from consolidator.scopes import USER_SCOPE
from consolidator.store.store import Store
from consolidator.text.prose import shorten

_NEWEST_SPOOL_FILES = 400


def spooled_sessions(home: Home, config: Config, folder: str, url: str) -> list[SessionFacts]:
    """The project's sessions that are still in the spool: people switch agents before the first one has ended."""
    sessions: dict[str, tuple[Session, list[Observation]]] = {}
    privacy = Privacy(home, config, private_patterns())
    for source in find_sources([home.spool], home)[0][-_NEWEST_SPOOL_FILES:]:
        try:
            reading = read(source, "{}", privacy)
            for observation in reading.observations:
                session = reading.sessions[observation.session]
                is_same_project = session.url == url if url and session.url else session.folder == folder
                if is_same_project and not privacy.excludes(session.cwd, session.folder, session.url):
                    sessions.setdefault(session.id, (session, []))[1].append(observation)
        except FileNotFoundError:  # a run has just taken it, so the store has it
            continue
    return [facts for session, seen in sessions.values() if (facts := extract_session(session, seen))]


def last_session(
    store: Store, scope: str, current: str | None, spooled: list[SessionFacts], excluded: ExcludedProjects
) -> list[list[str]]:
    def is_allowed(session_id: str) -> bool:
        session = store.ledger.session(session_id) if excluded else None
        return session is None or not excluded.has(session.cwd, session.folder, session.url)

    # A session whose page the user deleted is not brought up again.
    pages = (PageKey("session", session) for session in store.facts.last_active(scope, 5) if is_allowed(session))
    known = [
        store.facts.occurrences(scope, page, SessionFacts, 1)[0][1]
        for page in pages
        if store.index.paths_with_id(page.id)
    ]
    fresh = [facts for facts in spooled if not store.is_forgotten(USER_SCOPE, PageKey("session", facts.id).id)]
    others = [facts for facts in known + fresh if facts.id != current]
    if current is None:  # the caller's own session is then the one that has done nothing yet
        others = [facts for facts in others if facts.closing or facts.files or facts.checks] or others
    last = max(others, key=lambda facts: facts.end, default=None)
    return [_where_it_stopped(last), _left_open(last)] if last else []


def _where_it_stopped(facts: SessionFacts) -> list[str]:
    branch = f", branch {facts.branch}" if facts.branch not in ("", "HEAD") else ""
    lines = [f"Last session ({facts.end[:10]}, {facts.agent}{branch}): {facts.title}"]
    if facts.closing:
        lines.append(f"Its agent ended with: {shorten(' '.join(facts.closing), 220)}")
    if facts.files:
        lines.append(f"It changed: {shorten(', '.join(file.path for file in facts.files[:5]), 160)}")
    return lines


def _left_open(facts: SessionFacts) -> list[str]:
    failing = [check for check in facts.checks if check.outcome == "failed"][:2]
    lines = [f"Left failing: {shorten(check.command, 80)} {shorten(check.error, 120)}".rstrip() for check in failing]
    if facts.todos:
        lines.append(f"Left to do: {shorten('; '.join(facts.todos), 160)}")
    if facts.ending:
        lines.append(f"Left {facts.ending}: {shorten(facts.last_prompt, 140)}")
    return lines


def working_commands(store: Store, scope: str) -> list[str]:
    return [f"Works ({kind}): {shorten(line, 100)}" for kind, line, _ in store.facts.working_commands(scope, 1)]
