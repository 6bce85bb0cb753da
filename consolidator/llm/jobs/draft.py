"""Reads every prompt for new entries, repeats and decisions."""

from collections.abc import Iterator
from functools import partial

from consolidator.actions.remember import tidy, wording_from
from consolidator.entries.drafts import Draft, Drafts
from consolidator.entries.moves import rule_of
from consolidator.entries.quotes import Said
from consolidator.errors import RefusedError
from consolidator.extract.corrections.grounding import is_faithful, overlap
from consolidator.extract.entities import named_in
from consolidator.extract.facts import Decision
from consolidator.extract.titles import as_title
from consolidator.gate.batch import Batch
from consolidator.language.stance import stance_of, terms_in
from consolidator.llm.exclusions import allowed_entries, allowed_sessions
from consolidator.llm.jobs.base import InputGroup, Job, Piece, ReplyAction, RequestInput
from consolidator.llm.jobs.schemas import Choice, Lessons, NewEntry, Repeat
from consolidator.llm.turns import Turn, turns_of
from consolidator.model import Note, Refusal, Session
from consolidator.notes.markdown import one_line
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.scopes import visible_from
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.store import Store
from consolidator.text.prose import digest, shorten
from consolidator.workers import Workers


class DraftJob(Job):
    """Asks what a session's prompts teach."""

    name = setting = "draft"
    reply = Lessons
    most_pieces = 80
    id_prefix = "p"

    def groups(self, store: Store) -> list[InputGroup]:
        return [InputGroup(s.session, digest("drafted", s.session, s.prompts)) for s in allowed_sessions(store)]

    def pieces(self, store: Store, session: str) -> list[Piece]:
        known = store.ledger.session(session)
        if known is None:
            return []
        return [Piece(turn.key, turn.shown, turn) for turn in turns_of(store, known)]

    def entries(self, store: Store, session: str, pieces: list[Piece]) -> list[Piece]:
        known = store.ledger.session(session)
        scopes = visible_from(store.scopes_of(known.scope) if known else [])
        said = terms_in(" ".join(piece.shown.get("typed", "") for piece in pieces))

        def distance(entry: Note) -> tuple[float, str, str]:
            terms = stance_of(rule_of(entry)).terms | terms_in(" ".join(entry.keywords))
            return -len(terms & said) / (1 + len(terms)), entry.state, rule_of(entry)

        # What mining made of these very prompts is left out: drafting it again is what gives it better words.
        entries = [
            entry
            for entry in allowed_entries(store)
            if entry.scope in scopes and not _was_mined_from(entry, session, pieces)
        ]
        return [
            Piece(store.identity_of(entry), {"rule": shorten(rule_of(entry), 200)}, entry)
            for entry in sorted(entries, key=distance)
        ]

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Lessons) -> Iterator[ReplyAction]:
        session = store.ledger.session(offered.task.session)
        if session is None:
            return
        lessons = _Lessons(store, batch, offered, session)
        for entry in reply.entries:
            yield ReplyAction(entry, lessons.nearest(entry.quote), partial(lessons.add, entry))
        for repeat in reply.repeats:
            yield ReplyAction(repeat, lessons.nearest(repeat.quote), partial(lessons.repeat, repeat))
        for choice in reply.decisions:
            yield ReplyAction(choice, lessons.nearest(choice.quote), partial(lessons.decide, choice))
        if reply.decisions:
            plan_pages(store, batch, extract_facts(store, [session], Workers()))


def _was_mined_from(entry: Note, session: str, pieces: list[Piece]) -> bool:
    return bool(entry.evidence) and all(
        cited.session == session and any(overlap(cited.quote, piece.source.prompt.text) for piece in pieces)
        for cited in entry.evidence
    )


class _Lessons:
    """Applies the drafts of one reply. Each must quote a prompt that the request held."""

    def __init__(self, store: Store, batch: Batch, offered: RequestInput, session: Session) -> None:
        self._store, self._batch, self._offered, self._session = store, batch, offered, session
        self._drafts = Drafts(store, batch, store.scopes_of(session.scope)[0])
        self._turns: dict[str, Turn] = {name: piece.source for name, piece in offered.pieces.items()}

    def nearest(self, quote: str) -> list[str]:
        """The ids of the two prompts that the quote most likely came from."""
        terms = terms_in(quote)
        return sorted(self._turns, key=lambda name: -len(terms & terms_in(self._turns[name].prompt.text)))[:2]

    def _said(self, quote: str) -> Said:
        if said := Said.find(quote, (turn.prompt for turn in self._turns.values())):
            return said
        message = f"The user did not type “{shorten(quote, 60)}”. Copy a sentence from `typed` word for word."
        raise RefusedError([Refusal("evidence", message)])

    def add(self, entry: NewEntry) -> None:
        said = self._said(entry.quote)
        wording = wording_from(entry.reminder, ", ".join(entry.keywords[:8]), ", ".join(entry.triggers[:4]))
        draft = Draft(wording, self._offered.task.credit, entry.scope == "user", entry.placement)
        ruled = self._drafts.save(draft, said)
        self._offer_if_waiting(ruled.action, self._store.folders.key(ruled.path), said)

    def repeat(self, repeat: Repeat) -> None:
        piece, said = self._offered.entry(repeat.entry), self._said(repeat.quote)
        if piece is None:
            return
        for entry in self._batch.entries():  # looked up again, as an earlier draft of this reply may have moved it
            if self._store.identity_of(entry) == piece.key:
                action = self._drafts.repeat(entry, said).action
                self._offer_if_waiting(action, self._store.folders.key(entry.path), said)
                return

    def _offer_if_waiting(self, action: str, entry: str, said: Said) -> None:
        waiting = (
            s.correction.quote for s in self._store.sightings.with_fate("waiting") if s.session == self._session.id
        )
        if action == "waiting" and not any(overlap(quote, said.evidence.quote) for quote in waiting):
            offer = Offer(entry, self._offered.task.credit, evidence=said.evidence)
            self._store.llm_findings.save(digest(entry, said.evidence), offer, self._session.id)

    def decide(self, choice: Choice) -> None:
        said = self._said(choice.quote)
        quote, time = said.evidence.quote, said.prompt.time
        title = as_title(one_line(tidy(choice.title)), time)
        if not title:
            raise RefusedError([Refusal("format", "The decision has no title. Name the choice.")])
        # A title reaches agents in the brief. The user may have picked from what the agent had just offered.
        before = next(turn.before for turn in self._turns.values() if turn.prompt is said.prompt)
        if not is_faithful(title, [quote]) and not is_faithful(title, [quote, before]):
            raise RefusedError([Refusal("trust", "The title says more than the user did. Build it from their words.")])
        decision = Decision(title, quote, time, entities=named_in(quote)[:8], credit=self._offered.task.credit)
        self._store.llm_findings.save(digest(self._session.id, quote), decision, self._session.id)
