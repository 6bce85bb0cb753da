"""Words the proposals that need words, and offers reminders and keywords for adopted entries."""

from collections.abc import Iterator
from functools import partial

from consolidator.entries import offers
from consolidator.entries.drafts import Draft, Drafts
from consolidator.extract.corrections.grounding import overlap
from consolidator.gate.batch import Batch
from consolidator.llm.exclusions import allowed_entries, allowed_sessions
from consolidator.llm.jobs.base import Job, Piece, ReplyAction, RequestInput, drafted_wording
from consolidator.llm.jobs.schemas import Wordings, Words
from consolidator.llm.turns import cut_middle, turns_of
from consolidator.model import Note
from consolidator.store.store import Store
from consolidator.text.prose import digest

_NOTE_LENGTH = 1200


class WordJob(Job):
    """Asks for a reminder and keywords for entries that have none."""

    name, setting = "word", "draft"
    reply = Wordings
    most_pieces = 12

    def pieces(self, store: Store, session: str) -> list[Piece]:
        found, sessions = [], {size.session for size in allowed_sessions(store)}
        for entry in allowed_entries(store):
            key = digest("word", store.folders.key(entry.path), offers.basis_of(entry))
            if (
                entry.state == "proposed"
                and not entry.reminder
                and entry.evidence
                and entry.evidence[0].session in sessions
            ):
                found.append(Piece(key, {} if store.llm_tasks.is_done(key) else _proposal(store, entry), entry))
            elif offers.lacks_words(entry):
                note = f"{entry.title}\n{entry.description}\n{entry.body.strip()}"
                found.append(Piece(key, {"note": cut_middle(note, _NOTE_LENGTH)}, entry))
        return found

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Wordings) -> Iterator[ReplyAction]:
        for words in {words.entry: words for words in reply.wordings if words.reminder.strip()}.values():
            yield ReplyAction(words, [words.entry], partial(_save_wording, store, batch, offered, words))


def _proposal(store: Store, entry: Note) -> dict[str, str]:
    cited = entry.evidence[0]
    session = store.sessions.get(cited.session)
    if session:
        for turn in turns_of(store, session):
            if overlap(cited.quote, turn.prompt.text):
                return {"before": turn.before, "typed": cited.quote} if turn.before else {"typed": cited.quote}
    return {"typed": cited.quote}


def _save_wording(store: Store, batch: Batch, offered: RequestInput, words: Words) -> None:
    if piece := offered.piece(words.entry):
        entry: Note = piece.source
        wording = drafted_wording(words)
        if entry.state == "proposed":
            Drafts(store, batch, entry.scope).word(entry, Draft(wording, offered.task.credit))
        else:
            offers.offer_words(store, entry, wording, offered.task.credit)
