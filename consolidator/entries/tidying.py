"""Applies a model's opinion that entries are one rule, or opposites. What is the user's own waits for them."""

from dataclasses import replace
from itertools import combinations
from typing import Literal

from consolidator.entries.drafts import Draft, is_grounded, judge_wording, listed, unfounded_in
from consolidator.entries.grounds import grounds_for, is_accepted
from consolidator.entries.merging import merge_entries
from consolidator.entries.mining import with_new_scope
from consolidator.entries.moves import Entries, rule_of
from consolidator.entries.policy import Status, decide
from consolidator.entries.quotes import quotes_behind
from consolidator.errors import RefusedError
from consolidator.gate.batch import Batch
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import relation
from consolidator.model import Note, Refusal
from consolidator.notes.entry import Wording, with_credit
from consolidator.scopes import breadth
from consolidator.store.ledger.llm_findings import Pair
from consolidator.store.store import Store
from consolidator.text.prose import digest


def basis_of(first: Note, second: Note) -> str:
    return digest(*sorted(map(rule_of, (first, second))))


def open_pairs(store: Store) -> list[tuple[str, Pair, Note, Note]]:
    """Each with its key and its two entries."""
    pairs = store.llm_findings.all(Pair)
    entries = {store.identity_of(entry): entry for entry in store.entries() if pairs and entry.state != "retired"}
    found = []
    for key, pair in pairs.items():
        first, second = entries.get(pair.first), entries.get(pair.second)
        if first and second and pair.basis == basis_of(first, second):
            found.append((key, pair, first, second))
    return found


class Tidier:
    """Works within one landing."""

    def __init__(self, store: Store, batch: Batch, credit: str) -> None:
        self._store, self._credit = store, credit
        self._entries = Entries(store, batch, "extractor")

    def merge(self, group: list[Note], draft: Draft) -> None:
        kept, *others = sorted(group, key=self._precedence)
        others = [entry for entry in others if self._are_seen_together(kept, entry)]
        for one, other in combinations([kept, *others], 2):
            if relation(rule_of(one), rule_of(other)) == "opposite" and one.state == other.state == "active":
                raise RefusedError([Refusal("contradiction", f"“{rule_of(one)}” opposes “{rule_of(other)}”")])
        spares = [entry for entry in others if self._may_go(entry, kept)]
        wording = self._wording(kept, spares, draft) if spares else None
        for spare in spares:
            merge_entries(self._store, self._entries, kept, spare, wording, add_words=not self._is_users(kept))
            kept = self._entries.at(kept.path)
        if wording:
            self._entries.update(kept, with_credit(self._entries.text(kept), draft.credit))
            self._reconsider(self._entries.at(kept.path), draft)
        for entry in others:
            if entry not in spares:
                self._put_to_user("same", kept, entry)

    def oppose(self, one: Note, other: Note) -> None:
        if one.path != other.path and self._are_seen_together(one, other):
            self._put_to_user("opposite", *sorted((one, other), key=_last_given))

    def _precedence(self, entry: Note) -> tuple[object, ...]:
        return entry.state != "active", not self._is_users(entry), -breadth(entry.scope), entry.date, entry.path

    def _is_users(self, entry: Note) -> bool:
        return is_accepted(entry) or not self._entries.is_untouched(entry)

    def _are_seen_together(self, one: Note, other: Note) -> bool:
        return self._entries.is_visible(one, other.scope) or self._entries.is_visible(other, one.scope)

    def _may_go(self, spare: Note, kept: Note) -> bool:
        """Not what the user wrote, accepted or changed, nor an active rule that would then hold in fewer projects."""
        would_narrow = spare.state == "active" and breadth(spare.scope) > breadth(kept.scope)
        return not self._is_users(spare) and not would_narrow and self._entries.is_writable(kept)

    def _wording(self, kept: Note, spares: list[Note], draft: Draft) -> Wording | None:
        """None where the kept entry's own wording has to stay."""
        if self._is_users(kept):
            return None
        reminder = draft.wording.reminder
        quotes = [said for entry in (kept, *spares) for said in quotes_behind(self._store, entry)]
        judge_wording(draft.wording, [said.evidence.quote for said in quotes if said.is_own])
        if names := unfounded_in(self._store, reminder, quotes):
            message = f"Neither the user nor the agent named {listed(names)}. Leave that out of the reminder."
            raise RefusedError([Refusal("trust", message)])
        if kept.state == "active" and (loosens_a_safeguard(reminder) or not is_grounded(self._store, reminder, quotes)):
            return None
        return draft.wording

    def _reconsider(self, entry: Note, draft: Draft) -> None:
        if entry.state != "proposed":
            return
        own = [said for said in quotes_behind(self._store, entry) if said.is_own]
        session = self._store.sessions.get(own[-1].evidence.session) if own else None
        if session is None:
            return
        grounds = replace(
            grounds_for(self._store, self._entries, entry.reminder, session.scope),
            own_words=True,
            supported=is_grounded(self._store, entry.reminder, own),
            sure=draft.sure,
        )
        status = decide(Status(entry.state, entry.scope), grounds, "model")
        if status.state == "active":
            self._entries.move(entry, with_new_scope(self._entries.text(entry), entry, status), status, report=False)

    def _put_to_user(self, related: Literal["same", "opposite"], first: Note, second: Note) -> None:
        names = [self._store.identity_of(entry) for entry in (first, second)]
        pair = Pair(related, names[0], names[1], basis_of(first, second), self._credit)
        self._store.llm_findings.save(f"twins:{digest(*sorted(names))[:12]}", pair)


def _last_given(entry: Note) -> str:
    return max([entry.date, *(cited.date for cited in entry.evidence)])
