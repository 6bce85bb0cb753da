"""The part of the brief that says where work stopped, and which commands work."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from consolidator.checkout import branch_of
from consolidator.extract.facts import SessionFacts, resumed
from consolidator.extract.requests import is_inquiry, is_routine
from consolidator.model import Session
from consolidator.notes.pages.kinds import PageKey
from consolidator.observations import Observation
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.recall import handoff_text
from consolidator.scopes import USER_SCOPE
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store

_SESSIONS_READ = 20
_EVENTS_READ_AGAIN = 1500
_LONG_TALK = 4
_SOME_WORK = 8


@dataclass
class Spooled:
    """The events of one session that no run has taken yet."""

    session: Session
    observations: list[Observation] = field(default_factory=list)


class Handoff:
    """Chooses the session to hand over, among the stored and the spooled ones of a project."""

    def __init__(self, store: Store, scope: str, spooled: list[Spooled], excluded: ExcludedProjects) -> None:
        self._store = store
        self._scope = scope
        self._excluded = excluded
        self._spooled = {item.session.id: item for item in spooled}
        self._read: dict[str, SessionFacts | None] = {}
        self._failing: set[str] = set()

    def groups(self, current: str | None, checkout: str, compacted: bool) -> list[list[str]]:
        """Groups of lines, each with its most needed first. After compaction, they tell of the `current` session."""
        if compacted and current and (own := self._facts(current)):
            return self._told(own, "This session so far")
        branch = branch_of(checkout) if checkout else ""
        places = self._places(current, checkout, branch)
        nearest = sorted(places, key=lambda session: -places[session])
        work = next(filter(_is_work, self._sessions(nearest)), None)
        # The caller that does not know its own session is the one that has had no answer yet.
        latest = [facts for facts in islice(self._sessions(list(places)), 3) if current or _has_begun(facts)]
        shown = work or next(iter(latest), None) or next(self._sessions(nearest), None)
        if shown is None:
            return []
        later = [facts for facts in latest if facts.end > shown.end and not _is_small_talk(facts)]
        newest = next(filter(_is_work, later), None) or next(iter(later), None)
        is_elsewhere = newest is not None and places[newest.id] < places[shown.id]
        groups = self._told(shown, "Last session here" if is_elsewhere else "Last work" if newest else "Last session")
        if places[shown.id] % 2 == 0 and checkout:
            groups[0][0] += " (in another checkout)"
        return [*groups, [handoff_text.heading(newest, "Since then")] if newest else []]

    def working_commands(self) -> list[str]:
        """Call it after `groups`: what the handoff shows as failing is left out."""
        found = self._store.facts.working_commands(self._scope, 1)
        return [f"Works ({kind}): {line}" for kind, line, _ in found if line not in self._failing]

    def _told(self, facts: SessionFacts, label: str) -> list[list[str]]:
        self._failing = {check.command for check in facts.checks if check.outcome == "failed"}
        has_page = bool(self._store.index.paths_with_id(PageKey("session", facts.id).id))
        return handoff_text.groups(facts, label, has_page)

    def _places(self, current: str | None, checkout: str, branch: str) -> dict[str, int]:
        """The other sessions, newest first. Each gets 2 for this branch and 1 for this checkout, unless it is known
        to have been in another."""
        stored = {session: (root, on) for session, root, on in self._store.facts.last_active(self._scope)}
        places = {
            facts.id: (self._spooled[facts.id].session.root, facts.branch)
            for facts in self._sessions(list(self._spooled)[::-1])
        } | {session: place for session, place in stored.items() if session not in self._spooled}
        # A session may have waited in the spool while later ones were read from their transcripts.
        newest = self._sessions(list(places)[: len(self._spooled) + 3])
        order = [facts.id for facts in sorted(newest, key=lambda facts: facts.end, reverse=True)]

        def nearness(root: str, on: str) -> int:
            is_here = not checkout or root == checkout
            return 2 * (on == branch if branch and on not in ("", "HEAD") else is_here) + is_here

        return {session: nearness(*places[session]) for session in chain(order, places) if session != current}

    def _sessions(self, ids: list[str]) -> Iterator[SessionFacts]:
        return filter(None, map(self._facts, ids[:_SESSIONS_READ]))

    def _facts(self, session_id: str) -> SessionFacts | None:
        if session_id not in self._read:
            self._read[session_id] = self._stored_and_spooled(session_id)
        return self._read[session_id]

    def _stored_and_spooled(self, session_id: str) -> SessionFacts | None:
        """None for a session that is excluded or forgotten, or whose page the user deleted."""
        store, page = self._store, PageKey("session", session_id)
        session, spooled = store.sessions.get(session_id), self._spooled.get(session_id)
        if session and self._excluded and self._excluded.has(session.cwd, session.folder, session.url):
            return None
        if spooled and store.is_forgotten(USER_SCOPE, page.id):
            return None
        found = store.facts.occurrences(self._scope, page, SessionFacts, 1)
        if not found or session is None:
            return _extracted(spooled.session, spooled.observations) if spooled else None
        if not store.index.paths_with_id(page.id):
            return None
        known = found[0][1]
        news = [seen for seen in spooled.observations if seen.time > known.end] if spooled else []
        if not news:
            return known
        if known.events > _EVENTS_READ_AGAIN or store.retention.facts(session_id):
            return resumed(known, _extracted(session, news))
        # Read as one, since what is new may tick off a task or mend a check of the stored part.
        return _extracted(session, chain(map(as_observation, store.ledger.rows_of(session_id)), news))


def _extracted(session: Session, observations: Iterable[Observation]) -> SessionFacts | None:
    from consolidator.extract.extractor import extract_session  # slow to import, and needed only for news

    return extract_session(session, observations)


def _has_begun(facts: SessionFacts) -> bool:
    return bool(facts.closing or facts.files or facts.checks)


def _is_small_talk(facts: SessionFacts) -> bool:
    return all(is_routine(request.text) for request in facts.requests) and not _is_work(facts)


def _is_work(facts: SessionFacts) -> bool:
    """Not a question or two, however much the agent read in order to answer."""
    if facts.files or facts.commits or facts.pull_requests or facts.todos or facts.prompts >= _LONG_TALK:
        return True
    only_asked = all(is_inquiry(request.text) for request in facts.requests)
    has_failure = any(check.outcome == "failed" for check in facts.checks)
    is_cut_off = facts.ending == "unfinished"
    return has_failure or (not only_asked and (is_cut_off or facts.events >= _SOME_WORK))
