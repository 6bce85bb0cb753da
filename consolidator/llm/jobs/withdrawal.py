"""Withdraws what the rules mined from prompts that a model has since read, and found no rule in."""

from consolidator.entries.grounds import is_accepted
from consolidator.entries.moves import Entries
from consolidator.entries.policy import Status
from consolidator.entries.quotes import Said
from consolidator.extract.corrections.grounding import overlap
from consolidator.gate.batch import Batch
from consolidator.llm.turns import Turn, turns_of
from consolidator.model import Evidence, Note
from consolidator.notes.entry import activation_in, credit_in
from consolidator.store.ledger.llm_work import Task
from consolidator.store.store import Store
from consolidator.text.prose import digest


def is_guess(entries: Entries, entry: Note) -> bool:
    return entry.state == "proposed" and _is_only_mined(entries, entry)


def _is_only_mined(entries: Entries, entry: Note) -> bool:
    """Whether only the rules vouch for it: no drafter worded it, and the user has not touched it."""
    if entry.state == "retired" or not entry.evidence or credit_in(entry.body):
        return False
    # An active entry that does not say why may be one that the user accepted.
    if entry.state == "active" and (is_accepted(entry) or not activation_in(entry.body)):
        return False
    return entries.is_writable(entry) and entries.is_untouched(entry)


class Withdrawal:
    """The mined entries whose every quote the model has read, once it has answered one request."""

    def __init__(self, store: Store, batch: Batch, task: Task) -> None:
        self._store, self._batch, self._task = store, batch, task
        self._entries = Entries(store, batch, "extractor")
        self._turns: dict[str, list[Turn]] = {}

    def spare(self, said: Said) -> None:
        """The model saw a rule in these words. If its draft is refused, what was mined from them stays."""
        self._store.llm_tasks.mark_done(_spared_key(entry) for entry in self._judged() if _cites(entry, said))

    def make_room_for(self, said: Said, will_be_active: bool = False) -> None:
        """An active entry gives way only to a draft that takes its place before the agent."""
        for entry in self._judged():
            if _cites(entry, said) and (will_be_active or entry.state == "proposed"):
                self._entries.delete(entry, None)

    def withdraw_the_rest(self) -> None:
        for entry in self._judged():
            if self._store.llm_tasks.is_done(_spared_key(entry)):
                continue
            if entry.state == "proposed":
                self._entries.delete(entry, None)
            else:  # the rules were sure of it and the model was not, so the user decides
                self._entries.move(entry, self._entries.text(entry), Status("proposed", entry.scope))
                self._store.llm_tasks.mark_done([_spared_key(entry)])

    def _judged(self) -> list[Note]:
        return [
            entry
            for entry in self._batch.entries()
            if any(cited.session in self._task.sessions for cited in entry.evidence)
            and _is_only_mined(self._entries, entry)
            and all(map(self._was_read, entry.evidence))
        ]

    def _was_read(self, cited: Evidence) -> bool:
        if cited.session not in self._turns:
            session = self._store.sessions.get(cited.session)
            self._turns[cited.session] = turns_of(self._store, session) if session else []
        return any(
            turn.key in self._task.pieces.values() or self._store.llm_tasks.is_done(turn.key)
            for turn in self._turns[cited.session]
            if overlap(cited.quote, turn.prompt.text)
        )


def _cites(entry: Note, said: Said) -> bool:
    return any(e.session == said.evidence.session and overlap(e.quote, said.evidence.quote) for e in entry.evidence)


def _spared_key(entry: Note) -> str:
    return digest("confirmed", entry.id)
