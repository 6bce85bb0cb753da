"""Reads every prompt for new entries, repeats and decisions."""

from collections.abc import Iterator
from functools import partial

from consolidator.actions.decide import DraftedChoice, save_drafted
from consolidator.entries.drafts import Draft, DraftResult, Drafts
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.quotes import Said
from consolidator.errors import RefusedError
from consolidator.extract.corrections.grounding import overlap, turned_around
from consolidator.gate.batch import Batch
from consolidator.language.stance import stance_of, terms_in
from consolidator.llm.exclusions import allowed_entries, allowed_sessions
from consolidator.llm.jobs.base import InputGroup, Job, Piece, ReplyAction, RequestInput, drafted_wording
from consolidator.llm.jobs.schemas import Choice, Lessons, NewEntry, Quote, Repeat
from consolidator.llm.jobs.withdrawal import Withdrawal, is_guess
from consolidator.llm.turns import Turn, turns_of
from consolidator.model import Note, Refusal
from consolidator.pages.decisions import unconfirmed_key
from consolidator.pages.facts import extract_facts, plan_pages
from consolidator.scopes import visible_from
from consolidator.store.ledger.llm_findings import Offer
from consolidator.store.store import Store
from consolidator.text.prose import digest, shorten
from consolidator.workers import Workers


class DraftJob(Job):
    """Asks what the prompts of a session, or of several short ones, teach."""

    name = setting = "draft"
    reply = Lessons
    most_pieces = 80
    id_prefix = "p"

    def groups(self, store: Store) -> list[InputGroup]:
        return [
            InputGroup(s.session, digest("drafted", s.session, s.prompts), s.scope) for s in allowed_sessions(store)
        ]

    def pieces(self, store: Store, session: str) -> list[Piece]:
        known = store.sessions.get(session)
        if known is None:
            return []
        return [Piece(turn.key, turn.shown, turn, session) for turn in turns_of(store, known)]

    def entries(self, store: Store, session: str, pieces: list[Piece]) -> list[Piece]:
        known = store.sessions.get(session)
        scopes = visible_from(store.scopes_of(known.scope) if known else [])
        said = terms_in(" ".join(piece.shown.get("typed", "") for piece in pieces))

        def distance(entry: Note) -> tuple[float, str, str]:
            terms = stance_of(rule_of(entry)).terms | terms_in(" ".join(entry.keywords))
            return -len(terms & said) / (1 + len(terms)), entry.state, rule_of(entry)

        # The rules' guesses are left out, and so is what they made of these very prompts: the model is to judge afresh.
        lookup = Entries(store, Batch(store), "extractor")
        entries = [
            entry
            for entry in allowed_entries(store)
            if entry.scope in scopes and not is_guess(lookup, entry) and not _was_mined_from(entry, pieces)
        ]
        return [
            Piece(store.identity_of(entry), {"rule": shorten(rule_of(entry), 200)}, entry)
            for entry in sorted(entries, key=distance)
        ]

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Lessons) -> Iterator[ReplyAction]:
        sessions = [session for name in offered.task.sessions if (session := store.sessions.get(name))]
        if not sessions:
            return
        withdrawal = Withdrawal(store, batch, offered.task)
        lessons = _Lessons(store, batch, offered, sessions[0].scope, withdrawal)
        for entry in reply.entries:
            yield ReplyAction(entry, lessons.context(entry, *entry.also), partial(lessons.add, entry))
        for repeat in reply.repeats:
            yield ReplyAction(repeat, lessons.context(repeat), partial(lessons.repeat, repeat))
        for choice in reply.decisions:
            yield ReplyAction(choice, lessons.context(choice), partial(lessons.decide, choice))
        withdrawal.withdraw_the_rest()
        if lessons.withdraw_unconfirmed_decisions() or reply.decisions:
            plan_pages(store, batch, extract_facts(store, sessions, Workers()))


def _was_mined_from(entry: Note, pieces: list[Piece]) -> bool:
    return bool(entry.evidence) and all(
        any(cited.session == piece.session and overlap(cited.quote, piece.source.prompt.text) for piece in pieces)
        for cited in entry.evidence
    )


class _Lessons:
    """Applies the drafts of one reply. Each must quote a prompt that the request held."""

    def __init__(self, store: Store, batch: Batch, offered: RequestInput, scope: str, withdrawal: Withdrawal) -> None:
        self._store, self._batch, self._offered, self._withdrawal = store, batch, offered, withdrawal
        self._drafts = Drafts(store, batch, store.scopes_of(scope)[0])
        self._turns: dict[str, Turn] = {name: piece.source for name, piece in offered.pieces.items()}
        self._refused_at: set[tuple[str, str]] = set()
        """The session and time of each prompt whose drafted decision was refused."""

    def context(self, *quotes: Quote) -> list[str]:
        """The ids of the turns that a redraft has to see: those that the quotes came from, each with the one before."""
        names, found = list(self._turns), []
        for quote in quotes:
            terms = terms_in(quote.quote)
            nearest = sorted(names, key=lambda name: -len(terms & terms_in(self._turns[name].prompt.text)))[:1]
            for name in [*nearest, quote.turn]:
                if name in names:
                    found += names[max(0, names.index(name) - 1) : names.index(name) + 1]
        return found

    def _find(self, quote: Quote) -> Said | None:
        """In the turn that the model names, or else in any."""
        named = [self._turns[quote.turn].prompt] if quote.turn in self._turns else []
        return Said.find(quote.quote, named) or Said.find(quote.quote, (turn.prompt for turn in self._turns.values()))

    def _said(self, quote: Quote) -> Said:
        if said := self._find(quote):
            return said
        message = f"The user did not type “{shorten(quote.quote, 60)}”. Copy a sentence from `typed` word for word."
        raise RefusedError([Refusal("evidence", message)])

    def add(self, entry: NewEntry) -> None:
        quotes = [self._said(entry)]
        for further in map(self._find, entry.also):
            if further and not turned_around(entry.reminder, further.evidence.quote):
                quotes.append(further)
        for said in quotes:
            self._withdrawal.spare(said)
        wording = drafted_wording(entry)
        is_sure = entry.confidence == "sure"
        draft = Draft(wording, self._offered.task.credit, entry.scope == "user", entry.placement, sure=is_sure)
        self._drafts.check(draft, quotes)
        will_be_active = self._drafts.would_activate(draft, quotes[0])
        for said in quotes:
            self._withdrawal.make_room_for(said, will_be_active)
        result = self._drafts.save(draft, quotes[0])
        self._offer_if_waiting(result, quotes[0])
        for said in quotes[1:]:
            saved = next(other for other in self._batch.entries() if other.path == result.path)
            result = self._drafts.repeat(saved, said, is_sure)
            self._offer_if_waiting(result, said)

    def repeat(self, repeat: Repeat) -> None:
        piece, said = self._offered.entry(repeat.entry), self._said(repeat)
        if piece is None:
            return
        self._withdrawal.spare(said)
        for entry in self._batch.entries():  # looked up again, as an earlier draft of this reply may have moved it
            if self._store.identity_of(entry) == piece.key:
                self._offer_if_waiting(self._drafts.repeat(entry, said, repeat.confidence == "sure"), said)
                self._withdrawal.make_room_for(said)
                return

    def _offer_if_waiting(self, result: DraftResult, said: Said) -> None:
        """A repeat of an entry that may not be changed waits in `review`."""
        if result.action != "waiting":
            return
        session, entry = said.evidence.session, self._store.folders.key(result.path)
        waiting = [sighting for sighting in self._store.sightings.with_fate("waiting") if sighting.session == session]
        if not any(overlap(sighting.correction.quote, said.evidence.quote) for sighting in waiting):
            offer = Offer(entry, self._offered.task.credit, evidence=said.evidence)
            self._store.llm_findings.save(digest(entry, said.evidence), offer, session)

    def decide(self, choice: Choice) -> None:
        said = self._said(choice)
        self._refused_at.add((said.evidence.session, said.prompt.time))
        drafted = DraftedChoice(choice.title, self._offered.task.credit, choice.reason, choice.alternatives)
        save_drafted(self._store, drafted, said)
        self._refused_at.discard((said.evidence.session, said.prompt.time))

    def withdraw_unconfirmed_decisions(self) -> bool:
        """Returns whether the rules had found any in these turns. One whose draft was refused stays."""
        task = self._offered.task
        if task.refused:  # the model was asked only to mend its drafts
            return False
        read = {(turn.prompt.session, turn.prompt.time) for turn in self._turns.values()} - self._refused_at
        keys = [
            unconfirmed_key(session, decision)
            for session in task.sessions
            for decision in self._store.facts.decisions_of(session)
            if (session, decision.time) in read and not decision.credit and decision.form != "menu"
        ]
        self._store.llm_tasks.mark_done(keys)
        return bool(keys)
