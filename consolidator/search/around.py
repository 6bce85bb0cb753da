"""Opens a session's conversation at the message that holds some text."""

from collections.abc import Callable
from dataclasses import dataclass

from consolidator.errors import UserError
from consolidator.model import Note
from consolidator.redact import drop_blocks, redact
from consolidator.search.query import terms_of
from consolidator.search.snippet import without_ending
from consolidator.store.ledger.conversation import Conversation, Message
from consolidator.store.view import View
from consolidator.text.prose import flatten, fold
from consolidator.text.unicode import printable

_EACH_SIDE = 2
_MATCH_LENGTH = 3000
_NEIGHBOUR_LENGTH = 600
_GAP = "[…]"


@dataclass(frozen=True)
class Passage:
    """A few messages in their order, of which `messages[found]` is the match."""

    session: str
    messages: list[Message]
    found: int
    match: int
    """Which of the matches it is, from 1."""
    matches: int

    @property
    def text(self) -> str:
        return "\n\n".join(
            f"[{message.time[:16].replace('T', ' ')}] {message.speaker}{' (match)' * (place == self.found)}:\n"
            f"{message.text}"
            for place, message in enumerate(self.messages)
        )


def passage_around(store: View, note: Note, text: str, match: int = 1) -> Passage:
    """The messages that hold `text` as it stands come first, in their order. If none does, those with its words."""
    session = note.session or next((quote.session for quote in reversed(note.evidence) if quote.session), "")
    if not session:
        raise UserError(f"{note.path.name} comes from no single session. Name a session's page, or its id.")
    wanted = fold(flatten(printable(text))).strip("… ")
    if not wanted:
        raise UserError("Give some text to look for.")
    conversation = Conversation(store.db, session)
    messages = conversation.messages()
    if not messages:
        raise UserError(
            f"The messages of session {session} are not stored here: they were pruned, or it ran on another machine."
        )
    terms = terms_of(text)
    found = [number for number, message in messages.items() if wanted in fold(flatten(message.text))]
    if not found and terms:
        found = conversation.best_matches(" OR ".join(term.match for term in terms))
    if not found:
        raise UserError(f"No message of session {session} holds {text!r}, or any of its words.")
    if match > len(found):
        raise UserError(f"There is no match {match}: the last is {len(found)}.")
    # A call that changed files is shown only if it is the match, or else a few of them would crowd out the talk.
    order = [number for number, message in messages.items() if message.is_speech or number == found[match - 1]]
    at = order.index(found[match - 1])
    before = [_with_text(messages[number], _end) for number in order[max(0, at - _EACH_SIDE) : at]]
    after = [_with_text(messages[number], _start) for number in order[at + 1 : at + 1 + _EACH_SIDE]]
    words = [wanted, *(without_ending(fold(term.text)) for term in terms)]
    middle = _with_text(messages[order[at]], lambda whole: _near(whole, words))
    return Passage(session, [*before, middle, *after], len(before), match, len(found))


def _with_text(message: Message, cut: Callable[[str], str]) -> Message:
    # Redacted before it is cut: an earlier release may have missed a secret.
    return message._replace(text=cut(redact(drop_blocks(message.text)).strip()))


def _start(text: str) -> str:
    return text if len(text) <= _NEIGHBOUR_LENGTH else f"{text[:_NEIGHBOUR_LENGTH]} {_GAP}"


def _end(text: str) -> str:
    return text if len(text) <= _NEIGHBOUR_LENGTH else f"{_GAP} {text[-_NEIGHBOUR_LENGTH:]}"


def _near(text: str, words: list[str]) -> str:
    """The part of a long message in which the first of the words stands."""
    folded = fold(text)
    at = next((folded.find(word) for word in words if word in folded), 0)
    start = max(0, min(at - _MATCH_LENGTH // 3, len(text) - _MATCH_LENGTH))
    end = start + _MATCH_LENGTH
    return f"{_GAP} " * (start > 0) + text[start:end] + f" {_GAP}" * (end < len(text))
