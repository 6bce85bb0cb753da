"""Finds and scores what may be standing corrections in the user's prompts.

Wording alone cannot tell a rule from a task, so what happened around a prompt counts as much as its words.
"""

import posixpath
import re
from dataclasses import dataclass, field
from enum import IntEnum

from consolidator.extract.corrections.signs import (
    DOUBTS,
    REASONS,
    Weights,
    cues_in_wording,
    fitted_weights,
    holds_from_now_on,
    is_about_practice,
    score_of,
    signs_in_wording,
)
from consolidator.extract.facts import Correction
from consolidator.extract.steps import Step
from consolidator.language.lexicon import pattern, says
from consolidator.language.provenance import Span, spans_of
from consolidator.language.speech import is_acknowledgement, is_question, without_openers
from consolidator.language.stance import stance_of
from consolidator.observations import Observation
from consolidator.text.prose import digest, flatten, sentences, shorten, weight


class Strength(IntEnum):
    """How much a sentence reads as a rule. Only ranking uses the score itself."""

    NONE = 0
    FAINT = 1
    """Enough to agree with a model that calls it a correction."""
    WEAK = 2
    """Kept out of sight, and proposed only if it returns."""
    PROPOSED = 3
    FIRM = 4
    """Becomes active if it returns. Anything weaker may be a task that the user often asks for."""


LEAST_SCORE = {Strength.FIRM: 3.25, Strength.PROPOSED: 2.5, Strength.WEAK: 1.5, Strength.FAINT: 1.0}

_INSTRUCTION_FILES = {"claude.md", "claude.local.md", "agents.md", "gemini.md", ".cursorrules"}
_MAX_SENTENCE = 400
_MAX_SENTENCES = 60
_SHORT_PROMPT = 200
_LONG_PROMPT = 1200
_MAX_IN_A_PROMPT = 3
_MAX_IN_A_SESSION = 200
_CALLS_THAT_FOLLOW = 8


def strength_of(correction: Correction) -> Strength:
    strength = next((strength for strength, least in LEAST_SCORE.items() if correction.score >= least), Strength.NONE)
    if correction.standing:
        return max(strength, Strength.PROPOSED)
    # A proposal that needs words is seldom worth the user's time, unless it is about a fault in how the agent works.
    if "no_instruction" in correction.signs and "reproach_about_practice" not in correction.signs:
        return min(strength, Strength.WEAK)
    return strength


def corrections_in(
    prompt: str, time: str, origin: str = "typed", after_interrupt: bool = False, after_question: bool = False
) -> list[Correction]:
    """The prompt's likeliest sentence, and any others that are plainly rules too."""
    return _scored(prompt, time, origin, after_interrupt, after_question, fitted_weights())


def _scored(
    prompt: str, time: str, origin: str, after_interrupt: bool, after_question: bool, weights: Weights
) -> list[Correction]:
    spans = _candidates(prompt, origin)
    if not spans or is_acknowledgement(prompt):
        return []
    said = [_without_answer(span.text, after_question and index == 0) for index, span in enumerate(spans)]
    is_answer = after_question and origin != "rejection"
    context = _context("" if is_answer else spans[0].text, origin, after_interrupt)
    size = _size(said)
    found = []
    for index, sentence in enumerate(said):
        before = said[index - 1] if index and spans[index - 1].source == spans[index].source else ""
        lead = before if 0 < len(before) < 100 and len(stance_of(before).terms) < 2 else ""
        cues = cues_in_wording(sentence, lead)
        if not cues or not stance_of(sentence).terms:
            continue
        signs = [*signs_in_wording(sentence, lead, cues), *context, *size]
        correction = Correction(
            sentence,
            _quote(prompt, spans[index].text, lead),
            time,
            score_of(signs, weights),
            reasons=[REASONS[sign] for sign in signs if sign in REASONS],
            standing="long_prompt" not in size and _is_standing(sentence, lead, bool(context)),
            source=spans[index].source,
            template=_template(prompt),
            signs=signs,
        )
        found.append(correction)
    found.sort(key=lambda correction: (correction.source != "own", -correction.score))
    others = [correction for correction in found[1:] if correction.standing]
    return [*found[:1], *others][:_MAX_IN_A_PROMPT]


def _size(said: list[str]) -> list[str]:
    length = sum(map(weight, said))
    found = {"medium_prompt": length > _SHORT_PROMPT, "long_prompt": length > _LONG_PROMPT}
    return [sign for sign, holds in found.items() if holds]


def _candidates(prompt: str, origin: str) -> list[Span]:
    """The sentences that may hold a rule. One that seems to be somebody else's must say outright that it does."""
    if origin == "rewound":
        return []
    prompt = prompt[:6000]
    found = []
    for typed, span in zip(spans_of(prompt), spans_of(prompt, origin), strict=True):
        may_be_rule = typed.source == "own" or (typed.source != "quoted" and says("lasting", span.text))
        if may_be_rule and len(span.text) <= _MAX_SENTENCE:
            found.append(span._replace(text=span.text.strip().rstrip("\\ ")))
    return found[:_MAX_SENTENCES]


def _without_answer(sentence: str, follows_a_question: bool) -> str:
    """`no merge it` answers the agent, and does not forbid merging."""
    sentence = pattern("no_as_an_answer").sub("", sentence)
    return pattern("no_as_an_answer_to_a_question").sub("", sentence) if follows_a_question else sentence


def _template(prompt: str) -> str:
    """Nobody types a long prompt twice alike, but for its numbers. Equal values show a script or a saved prompt."""
    is_long = weight(prompt) > _SHORT_PROMPT or len(sentences(prompt)) > 3
    return digest(re.sub(r"[\W\d]", "", prompt))[:12] if is_long else ""


def _context(first_sentence: str, origin: str, after_interrupt: bool) -> list[str]:
    """The signs that a prompt corrects what the agent was doing."""
    found = {
        "rejection": origin == "rejection",
        "interrupt": after_interrupt and origin != "rejection",
        "queued": origin == "queued",
        "objection": says("objection", first_sentence),
    }
    return [sign for sign, holds in found.items() if holds]


def _is_standing(sentence: str, lead: str, corrects: bool) -> bool:
    plain = without_openers(sentence)
    is_request = re.match(r"(?i).{0,30}\b(?:can|could|would) you\b", sentence)
    if (is_question(sentence) and not is_request) or any(says(name, plain) for name in DOUBTS):
        return False
    if holds_from_now_on(sentence, lead):
        return True
    if says("states_a_habit", sentence) and (says("draws_a_conclusion", sentence) or not is_about_practice(sentence)):
        return False
    return (says("absolute", sentence) or says("absolute", plain)) and (corrects or is_about_practice(sentence))


def _quote(prompt: str, sentence: str, lead: str) -> str:
    whole = flatten(prompt)
    if weight(whole) <= _SHORT_PROMPT and all(span.source == "own" for span in spans_of(prompt)):
        return whole
    with_lead = (flatten(f"{lead}{gap}{sentence}") for gap in (" ", ""))
    return shorten(next((text for text in with_lead if text in whole), sentence), _MAX_SENTENCE)


@dataclass(slots=True)
class Corrections:
    """Adds to each prompt's score what the agent said and did next."""

    _weights: Weights = field(default_factory=fitted_weights)
    _found: list[Correction] = field(default_factory=list)
    _latest: list[Correction] = field(default_factory=list)
    _prompt: Observation | None = None
    _interrupted: bool = False
    _asked: bool = False
    _replies: int = 0
    _calls: int = 0

    def see_interrupt(self) -> None:
        self._interrupted = True

    def see_prompt(self, prompt: Observation) -> None:
        self._close_turn()
        self._latest = _scored(prompt.text, prompt.time, prompt.origin, self._interrupted, self._asked, self._weights)
        self._asked = False
        self._prompt, self._interrupted, self._replies, self._calls = prompt, False, 0, 0

    def see_reply(self, text: str) -> None:
        self._replies += 1
        self._asked = is_question(text.rstrip().rstrip("*"))
        if self._replies <= 2 and self._prompt:
            opening = text[:300]
            # `You're right` after a question concedes a fact, not a fault.
            if self._latest and says("admission", opening) and not is_question(self._latest[0].sentence):
                self._credit("admission", REASONS["admission"])
            if says("promise", opening):
                self._credit("promise", REASONS["promise"])
            if self._latest and says("takes_note", opening):
                self._credit("takes_note", "")

    def see_step(self, step: Step) -> None:
        self._calls += 1
        self._asked = False
        tool = step.observation.tool
        self._interrupted = tool is not None and tool.status == "rejected"
        if self._calls <= _CALLS_THAT_FOLLOW:
            for edit in step.edits:
                if (name := posixpath.basename(edit.path)).lower() in _INSTRUCTION_FILES:
                    self._credit("instructions_edited", f"{name} was edited next")

    def _credit(self, sign: str, reason: str) -> None:
        if not self._latest and self._prompt:
            self._latest = _unmarked(self._prompt)
        for correction in self._latest:
            if sign not in correction.signs:
                correction.signs.append(sign)
                correction.score = score_of(correction.signs, self._weights)
                if reason:
                    correction.reasons.append(reason)

    def _close_turn(self) -> None:
        kept = [correction for correction in self._latest if strength_of(correction) >= Strength.WEAK]
        self._found += kept[: _MAX_IN_A_SESSION - len(self._found)]
        self._latest = []

    def result(self) -> list[Correction]:
        self._close_turn()
        return self._found


def _unmarked(prompt: Observation) -> list[Correction]:
    """A short order with no cue in its words, which only what followed marks as a rule."""
    if weight(prompt.text) > _SHORT_PROMPT:
        return []
    said = [_without_answer(span.text, False) for span in spans_of(prompt.text, prompt.origin) if span.source == "own"]
    orders = [
        sentence
        for sentence in said
        if says("directive", without_openers(sentence))
        and stance_of(sentence).terms
        and not (is_question(sentence) and says("suggests_by_asking", sentence))
    ]
    if not orders or is_acknowledgement(prompt.text) or any(says(name, orders[0]) for name in DOUBTS):
        return []
    signs = [*signs_in_wording(orders[0], "", []), *_context("", prompt.origin, False)]
    return [Correction(orders[0], _quote(prompt.text, orders[0], ""), prompt.time, 0, [], signs=signs)]
