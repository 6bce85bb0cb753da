"""A short narrative for each session's page."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from consolidator.actions.remember import tidy
from consolidator.errors import RefusedError
from consolidator.extract.facts import SessionFacts
from consolidator.gate.batch import Batch
from consolidator.llm.exclusions import allowed_sessions
from consolidator.llm.jobs.base import InputGroup, Job, Piece, ReplyAction, RequestInput
from consolidator.llm.jobs.schemas import Summary
from consolidator.llm.turns import cut_middle, turns_of
from consolidator.model import Refusal
from consolidator.notes.pages.kinds import PageKey
from consolidator.notes.pages.session import narrative, narrative_in
from consolidator.pages.planner import PagePlanner
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.text.times import format_time

_QUIET_AFTER = timedelta(hours=1)
_CONVERSATION_LENGTH = 9000
_PROMPT_LENGTH = 500
_LONGEST_SUMMARY = 900


class SummaryJob(Job):
    """Asks for a summary of one session."""

    name = setting = "summary"
    reply = Summary
    most_pieces = 1
    id_prefix = "s"

    def groups(self, store: Store) -> list[InputGroup]:
        """A session that is still going on is summarised again only when it has doubled."""
        quiet = format_time(store.now - _QUIET_AFTER)
        return [
            InputGroup(s.session, digest("summed", s.session, s.events if s.end < quiet else -s.events.bit_length()))
            for s in allowed_sessions(store)
        ]

    def pieces(self, store: Store, session: str) -> list[Piece]:
        known = store.sessions.get(session)
        if known is None:
            return []
        found = store.facts.occurrences(known.scope, PageKey("session", session), SessionFacts, 1)
        if not found:
            return []
        facts = found[0][1]
        lines = []
        for turn in turns_of(store, known):
            if turn.before:
                lines.append(f"Agent: {turn.before}")
            lines.append(f"User: {cut_middle(turn.shown['typed'], _PROMPT_LENGTH)}")
        if not lines:  # its observations were pruned
            return []
        shown = {
            "changed": ", ".join(file.path for file in facts.files[:12]),
            "commits": "; ".join(commit.subject for commit in facts.commits[-6:]),
            "checks": "; ".join(f"{check.command[:100]}: {check.outcome}" for check in facts.checks[:5]),
            "to_do": "; ".join(facts.todos[:5]),
            "conversation": cut_middle("\n".join(lines), _CONVERSATION_LENGTH),
            "agents_last_words": " ".join(facts.closing),
        }
        shown = {name: value for name, value in shown.items() if value}
        earlier = {"earlier": _beginning(store, facts)} if store.retention.facts(session) else {}
        return [Piece(digest("summary", session, shown), earlier | shown)]

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Summary) -> Iterator[ReplyAction]:
        # A session that has grown since still gets the summary of its beginning, which has been paid for.
        session = store.sessions.get(offered.task.session)
        if session and store.index.paths_with_id(PageKey("session", session.id).id):
            add = partial(_add, store, batch, session.scope, session.id, tidy(reply.summary), offered.task.credit)
            yield ReplyAction(reply, list(offered.task.pieces), add)


def _beginning(store: Store, facts: SessionFacts) -> str:
    """Stands in for the pruned start of a resumed session: its summary so far, or else what was asked."""
    pages = store.index.paths_with_id(PageKey("session", facts.id).id)
    page = store.index.at(pages[0][1]) if pages else None
    summary = narrative_in(page.body if page else "").split("\n")[2:-2]  # without its heading and its credit
    return " ".join(summary or facts.asked)


def _add(store: Store, batch: Batch, scope: str, session: str, text: str, credit: str) -> None:
    if not text or len(text) > _LONGEST_SUMMARY:
        message = f"The summary has {len(text)} characters. Write two to four sentences, in at most 600."
        raise RefusedError([Refusal("format", message)])
    planner = PagePlanner(store, batch, store.projects(), scope)
    if refusals := planner.narrate(PageKey("session", session), narrative(text, credit)):
        raise RefusedError(refusals)
