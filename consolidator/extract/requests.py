"""Follows what the user asked for, how much work each request led to, and what the agent said of it."""

import re
from dataclasses import dataclass, field

from consolidator.extract.excerpts import report_in, request_in
from consolidator.extract.facts import Request
from consolidator.language.lexicon import says
from consolidator.language.speech import is_acknowledgement, is_question
from consolidator.language.wordlists import words
from consolidator.text.prose import weight

_SHOWN = 6
_LAST_SHOWN = 2
_LAST_LENGTH = 420
"""The next session goes on from the last request, so more of it is kept."""
_MAX_KEPT = 300
_TELLING_REPORT = 40


@dataclass(slots=True)
class Turn:
    """A request, with all that followed until the next one. Work that no prompt asked for has an empty `prompt`."""

    number: int
    prompt: str
    time: str
    edits: int = 0
    calls: int = 0
    reply: str = ""
    """The reply that ended the work, if one did."""

    @property
    def work(self) -> float:
        return min(self.edits, 12) + min(self.calls, 30) / 5

    @property
    def importance(self) -> float:
        return min(weight(self.prompt), 120) / 40 + self.work / 2


def is_routine(prompt: str) -> bool:
    """Whether a prompt only moves the work along, as `yes`, `commit and push` and `exit` do."""
    if len(prompt) > 60:
        return False
    rest = (word for word in re.findall(r"[\w']+", prompt.lower()) if word not in words("routine_words"))
    return is_acknowledgement(" ".join(rest))


def is_inquiry(request: str) -> bool:
    """Whether it asks for knowledge. `Can you fix it?` asks for work."""
    return says("asks_to_know", request) or (is_question(request) and not says("can_you", request))


@dataclass(slots=True)
class Requests:
    """Keeps a session's turns. A routine prompt starts none, so what follows `yes` belongs to the request before."""

    turns: list[Turn] = field(default_factory=list)
    first: str = ""
    """The first prompt, even a routine one."""
    _count: int = 0
    _reply: str = ""
    _may_report: bool = True

    def see_prompt(self, prompt: str, time: str) -> None:
        self._end_turn()
        self.first = self.first or prompt
        self._count += 1
        # The answer to `commit` does not replace the report on the work itself.
        self._may_report = not is_routine(prompt)
        if self._may_report:
            self._start(Turn(self._count, prompt, time))

    def see_other_start(self, time: str) -> None:
        """A slash command or an approved plan: what follows is no answer to the last request."""
        self._end_turn()
        self._may_report = True
        self._start(Turn(self._count, "", time))

    def _start(self, turn: Turn) -> None:
        if len(self.turns) >= _MAX_KEPT:
            self.turns = self._chosen(self.turns, _MAX_KEPT // 2)
        self.turns.append(turn)

    def see_call(self, edits: int) -> None:
        self._reply = ""
        self._may_report = self._may_report or edits > 0
        if self.turns:
            self.turns[-1].edits += edits
            self.turns[-1].calls += 1

    def see_reply(self, reply: str) -> None:
        self._reply = reply

    def _end_turn(self) -> None:
        if self.turns and self._reply:
            turn = self.turns[-1]
            if not turn.reply or (self._may_report and weight(self._reply) >= _TELLING_REPORT):
                turn.reply = self._reply
        self._reply = ""

    @staticmethod
    def _chosen(turns: list[Turn], count: int) -> list[Turn]:
        """The first, the last ones, and those between that led to most work."""
        if len(turns) <= count:
            return turns
        between = range(1, len(turns) - _LAST_SHOWN)
        best = sorted(between, key=lambda place: -turns[place].importance)[: count - 1 - _LAST_SHOWN]
        return [turns[0], *(turns[place] for place in sorted(best)), *turns[-_LAST_SHOWN:]]

    def result(self) -> list[Request]:
        self._end_turn()
        distinct: dict[str, Turn] = {}
        for turn in self.turns:
            if turn.prompt:  # of a request that was sent again, the last one got the answer
                distinct.pop(key := turn.prompt[:60].lower(), None)
                distinct[key] = turn
        turns = self._chosen(list(distinct.values()), _SHOWN) or ([Turn(1, self.first, "")] if self.first else [])
        texts = [request_in(turn.prompt) for turn in turns[:-1]]
        texts += [request_in(turn.prompt, _LAST_LENGTH) for turn in turns[-1:]]
        return [
            Request(text, turn.number, report_in(turn.reply), turn.edits)
            for text, turn in zip(texts, turns, strict=True)
        ]
