"""Chooses a session's title and the prompts that say what it was for."""

import re
from dataclasses import dataclass

from consolidator.language.dates import pin_dates
from consolidator.language.lexicon import any_of, says
from consolidator.language.nouns import content_words
from consolidator.language.speech import is_acknowledgement, is_question, own_lines, own_sentences, without_openers
from consolidator.text.patterns import lazy
from consolidator.text.prose import capitalize, flatten, has_cjk, shorten, weight

_TITLE_LENGTH = 80
_ASKED_LENGTH = 220
_ASKED_COUNT = 5
_MAX_CANDIDATES = 300
_POLITE_REQUEST = lazy(rf"(?:\w+,? )?{any_of('can_you')}", re.IGNORECASE)
_CLAUSE_END = lazy(rf",? {any_of('opens_a_clause')} | - |[,;:] |、|，|\.\.")
_WRAPPER_TAG = lazy(r"</?[a-z]{1,30}[_-][\w-]{1,40}(?:\s[^<>\n]{0,200})?>|^</?[a-z]{1,30}>$", re.MULTILINE)


def as_title(sentence: str, time: str) -> str:
    text = re.sub(r"https?://\S{1,300}/(?:pull|issues)/(\d+)\S*", r"#\1", _without_tags(sentence[:600]))
    text = re.sub(r"https?://([^/\s]+)\S*", r"\1", text)
    text = re.sub(
        r"(?<!\S)@?(?:[\w.~-]*/){2,}(?=[\w.])|(?<!\S)@(?=[\w.])|[`*]|\[Image[^\]]{0,300}\]|^/[\w:-]+ ", "", text
    )
    plain = without_openers(flatten(text))
    # `Can you fix it?` was a request; `Why does it fail?` is still a question.
    plain = plain.rstrip(" .。!！:,、?？" if _POLITE_REQUEST.match(text) else " .。!！:,、")
    limit = _TITLE_LENGTH * 2 // 3 if has_cjk(plain) else _TITLE_LENGTH
    if len(plain) > limit:
        plain = re.sub(r" \([^()]*\)|（[^（）]*）", "", plain)
    if len(plain) > limit:
        clause_ends = [found.start() for found in _CLAUSE_END.finditer(plain)]
        plain = plain[: max((end for end in clause_ends if limit // 2 <= end <= limit), default=len(plain))]
    return pin_dates(capitalize(shorten(plain, limit)), time) if plain else ""


def _without_tags(prompt: str) -> str:
    """Without the marks that a client or a host puts around a paste or a scheduled task."""
    return _WRAPPER_TAG.sub("", prompt)


def title_from(prompt: str, time: str) -> tuple[str, bool]:
    """The prompt's most telling sentence as a title, and whether it names anything in particular."""
    best, best_score = "", -9.0
    for index, sentence in enumerate(own_sentences(prompt)[:6] or [_without_tags(prompt).strip().partition("\n")[0]]):
        plain = without_openers(sentence)
        score = min(len(content_words(plain[:100])), 3) - index * 0.7
        if weight(plain) < 12:
            score -= 3
        if says("request", plain) or says("request", sentence) or is_question(sentence):
            score += 2.5
        if score > best_score:
            best, best_score = sentence, score
    title = as_title(best, time)
    is_specific = bool(content_words(title)) or (says("request", title) and title.count(" ") >= 4)
    return title, weight(title) >= 14 and is_specific


@dataclass(slots=True)
class _Request:
    number: int
    text: str
    edits: int = 0

    @property
    def importance(self) -> float:
        return min(weight(self.text), 120) / 40 + min(self.edits, 6) / 2


class Requests:
    """Keeps the prompts that asked for something, and how much work followed each."""

    def __init__(self) -> None:
        self._requests: list[_Request] = []
        self._count = 0
        self.openings: list[tuple[str, str]] = []
        """The first few such prompts, whole, with their times."""
        self.first = ""

    def see_prompt(self, prompt: str, time: str) -> None:
        self._count += 1
        self.first = self.first or prompt
        if is_acknowledgement(prompt):
            return
        if len(self.openings) < 3:
            self.openings.append((prompt, time))
        if len(self._requests) >= _MAX_CANDIDATES:
            self._requests = self._best(_ASKED_COUNT)
        self._requests.append(_Request(self._count, excerpt(prompt)))

    def see_edits(self, count: int) -> None:
        if self._requests:
            self._requests[-1].edits += count

    def _best(self, count: int) -> list[_Request]:
        distinct: dict[str, _Request] = {}
        for request in self._requests:
            distinct.setdefault(request.text[:40].lower(), request)
        first, *later = distinct.values()
        chosen = sorted(later, key=lambda request: -request.importance)[: count - 1]
        return [first, *sorted(chosen, key=lambda request: request.number)]

    def result(self) -> list[str]:
        if self._requests:
            return [request.text for request in self._best(_ASKED_COUNT)]
        return [excerpt(self.first)] if self.first else []


def excerpt(prompt: str) -> str:
    """The prompt on one line, with `…` for what was pasted into it or does not fit."""
    whole, text = flatten(prompt[:4000]), ""
    for line in map(flatten, own_lines(prompt[:4000])):
        adjoins = f"{text.rpartition(' … ')[2]} {line}" in whole
        text = f"{text}{' ' if adjoins else ' … '}{line}" if text else line
        if len(text) > _ASKED_LENGTH:
            break
    if weight(text) <= 20:
        text = flatten(_WRAPPER_TAG.sub(" … ", prompt[:4000])).strip("… ") or whole
    return shorten(text, _ASKED_LENGTH * 2 // 3 if has_cjk(whole) else _ASKED_LENGTH)
