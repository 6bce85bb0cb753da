"""Finds the entries that are one rule in different words, and those that oppose each other."""

from collections.abc import Iterator
from functools import partial

from consolidator.actions.remember import wording_from
from consolidator.entries.drafts import Draft
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.tidying import Tidier
from consolidator.extract.corrections.grounding import telling_terms
from consolidator.gate.batch import Batch
from consolidator.llm.exclusions import allowed_entries
from consolidator.llm.jobs.base import Job, Piece, ReplyAction, RequestInput
from consolidator.llm.jobs.schemas import Merge, Opposites, Tidying
from consolidator.llm.jobs.withdrawal import is_guess
from consolidator.model import Note
from consolidator.scopes import is_shared
from consolidator.store.store import Store
from consolidator.text.prose import digest, shorten

_QUOTES_SHOWN = 2


class TidyJob(Job):
    """Each new or reworded entry is compared once with the entries that share a word with it."""

    name, setting = "tidy", "draft"
    reply = Tidying
    most_pieces = 60
    id_prefix = "n"

    def pieces(self, store: Store, session: str) -> list[Piece]:
        entries, with_term = _candidates(store), dict[str, list[Note]]()
        for entry in entries:
            for term in _terms(entry):
                with_term.setdefault(term, []).append(entry)
        return [
            _piece(entry, digest("tidy", store.identity_of(entry), rule_of(entry)))
            for entry in entries
            if any(_are_neighbours(entry, other) for term in _terms(entry) for other in with_term[term])
        ]

    def entries(self, store: Store, session: str, pieces: list[Piece]) -> list[Piece]:
        new = [piece.source for piece in pieces]

        def shared_terms(entry: Note) -> int:
            return max(
                (len(_terms(entry) & _terms(other)) for other in new if _are_neighbours(entry, other)), default=0
            )

        older = [entry for entry in _candidates(store) if entry not in new and (not new or shared_terms(entry))]
        return [_piece(entry, store.identity_of(entry)) for entry in sorted(older, key=shared_terms, reverse=True)]

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Tidying) -> Iterator[ReplyAction]:
        tidier = Tidier(store, batch, offered.task.credit)

        def current(names: list[str]) -> list[Note]:
            """Looked up again, as an earlier merge of this reply may have moved or removed one."""
            pieces = [offered.piece(name) if name in offered.task.pieces else offered.entry(name) for name in names]
            wanted = {store.identity_of(piece.source) for piece in pieces if piece}
            return [entry for entry in batch.entries() if store.identity_of(entry) in wanted]

        def merge(merged: Merge) -> None:
            if len(group := current(merged.entries)) > 1:
                wording = wording_from(merged.reminder, ", ".join(merged.keywords[:8]), "")
                tidier.merge(group, Draft(wording, offered.task.credit, sure=merged.confidence == "sure"))

        def oppose(pair: Opposites) -> None:
            if len(both := current([pair.first, pair.second])) == 2:
                tidier.oppose(*both)

        for merged in reply.merges:
            yield ReplyAction(merged, merged.entries, partial(merge, merged))
        for pair in reply.opposites:
            yield ReplyAction(pair, [pair.first, pair.second], partial(oppose, pair))


def _candidates(store: Store) -> list[Note]:
    lookup = Entries(store, Batch(store), "extractor")
    return [entry for entry in allowed_entries(store) if entry.state != "retired" and not is_guess(lookup, entry)]


def _terms(entry: Note) -> frozenset[str]:
    return telling_terms(" ".join([rule_of(entry), *entry.keywords]))


def _are_neighbours(one: Note, other: Note) -> bool:
    """Whether an agent could be shown both."""
    return one.path != other.path and (one.scope == other.scope or is_shared(one.scope) or is_shared(other.scope))


def _piece(entry: Note, key: str) -> Piece:
    shown = {
        "project": "all" if is_shared(entry.scope) else entry.scope,
        "rule": shorten(rule_of(entry), 200),
        "said": [shorten(cited.quote, 160) for cited in entry.evidence[-_QUOTES_SHOWN:]],
    }
    return Piece(key, shown, entry)
