"""Picks, from the agent's replies, the words that say why an error came."""

import re
from dataclasses import dataclass, field

from consolidator.extract.remedies import names_in
from consolidator.language.lexicon import any_of, says
from consolidator.language.pasted import outside_fences
from consolidator.text.patterns import lazy
from consolidator.text.prose import sentences, weight

_NEXT_STEP = lazy(any_of("announces_next_step"), re.IGNORECASE)
_ON_TOPIC, _NAMES_A_CAUSE = 1, 2
_MAX_REPLIES = 20
_MAX_SENTENCES = 8
_SHORTEST = 25
_LONGEST = 400


@dataclass(slots=True, eq=False)
class Diagnosis:
    """Keeps the replies about an error, and reads them only when asked, since few errors end in a page."""

    _replies: list[tuple[str, bool]] = field(default_factory=list)

    def see_reply(self, reply: str, is_aside: bool) -> None:
        self._replies.append((reply[:2000], is_aside))
        if len(self._replies) > _MAX_REPLIES:
            del self._replies[_MAX_REPLIES // 2]

    def of(self, error: str) -> str:
        """The best sentence. Of two replies that name a cause the later wins, since first guesses are often wrong."""
        best, best_score = "", 0
        for reply, is_aside in self._replies:
            sentence, score = _best_in(reply, names_in(error), is_aside)
            if score > best_score or score == _NAMES_A_CAUSE:
                best, best_score = sentence, score
        return best


def _best_in(reply: str, names: frozenset[str], is_aside: bool) -> tuple[str, int]:
    """After the user has asked for something else, a sentence must name a part of the error to count."""
    said = sentences("\n".join(outside_fences(reply)))[:_MAX_SENTENCES]
    on_topic = ""
    for before, sentence in zip(["", *said], said, strict=False):
        if not _SHORTEST <= weight(sentence) <= _LONGEST or not _states_something(sentence):
            continue
        shared = len(names & names_in(sentence))
        if says("found_the_cause", before) or (says("names_a_cause", sentence) and (shared or not is_aside)):
            return sentence, _NAMES_A_CAUSE
        if not on_topic and (shared > 2 or (shared and says("diagnosis", sentence))):
            on_topic = sentence
    return on_topic, _ON_TOPIC if on_topic else 0


def _states_something(sentence: str) -> bool:
    if sentence.endswith((":", "：", "?", "？")) or sentence.startswith(("|", "#")):
        return False
    return not (_NEXT_STEP.match(sentence) or says("found_the_cause", sentence))
