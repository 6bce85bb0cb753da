"""Picks, from the agent's replies, the words that say why an error came."""

import re
from dataclasses import dataclass

from consolidator.extract.remedies import names_in
from consolidator.language.lexicon import any_of, says
from consolidator.language.pasted import outside_fences
from consolidator.text.patterns import lazy
from consolidator.text.prose import sentences, weight

_NEXT_STEP = lazy(any_of("announces_next_step"), re.IGNORECASE)
_MAX_SENTENCES = 8
_SHORTEST = 25
_LONGEST = 400


@dataclass(slots=True)
class Diagnosis:
    """The best sentence so far. Of two that are as good the later wins, since first guesses are often wrong."""

    text: str = ""
    _score: int = 0

    def see_reply(self, reply: str, error: str, is_aside: bool) -> None:
        """After the user has asked for something else, a sentence must name a part of the error to count."""
        names = names_in(error)
        said = sentences("\n".join(outside_fences(reply[:2000])))[:_MAX_SENTENCES]
        best, best_score = "", 0
        for before, sentence in zip(["", *said], said, strict=False):
            if not _SHORTEST <= weight(sentence) <= _LONGEST or not _states_something(sentence):
                continue
            shared = len(names & names_in(sentence))
            is_announced = says("found_the_cause", before)
            if is_announced or (says("names_a_cause", sentence) and (shared or not is_aside)):
                score = 2
            else:
                score = int(shared > 2 or (shared > 0 and says("diagnosis", sentence)))
            if score > best_score:
                best, best_score = sentence, score
        if best_score > self._score or best_score == 2:
            self.text, self._score = best, best_score


def _states_something(sentence: str) -> bool:
    if sentence.endswith((":", "：", "?", "？")) or sentence.startswith(("|", "#")):
        return False
    return not (_NEXT_STEP.match(sentence) or says("found_the_cause", sentence))
