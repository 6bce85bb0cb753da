"""Finds and scores what may be standing corrections in the user's prompts.

Wording alone cannot tell a rule from a task, so what happened around a prompt counts as much as its words.
"""

import posixpath
import re
from enum import IntEnum

from consolidator.extract.facts import Correction
from consolidator.extract.steps import Step
from consolidator.language.lexicon import pattern, says
from consolidator.language.provenance import Span, spans_of
from consolidator.language.speech import is_acknowledgement, is_question, without_openers
from consolidator.language.stance import stance_of
from consolidator.model import Observation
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


LEAST_SCORE = {Strength.FIRM: 3.25, Strength.PROPOSED: 2.5, Strength.WEAK: 2.0, Strength.FAINT: 1.0}

# A word list, its weight, and the reason that `review` gives.
_CUES = (
    ("lasting", 3.0, "said to hold from now on"),
    ("absolute", 3.0, "worded as always or never"),
    ("reproach", 2.5, "said before, or not asked for"),
    ("remembering", 2.5, "the agent is asked to remember it"),
    ("custom", 2.5, "states how this team works"),
    ("convention", 2.0, "states a convention or preference"),
    ("generality", 1.25, "reaches beyond the task at hand"),
    ("prohibition", 1.5, "forbids something"),
    ("insisting", 1.5, "insists"),
    ("method", 1.5, "says how to work, not what to build"),
    ("preference", 1.25, "says what the user likes or dislikes"),
    ("alternative", 1.0, "asks for one thing in place of another"),
)
_DOUBTS = (("one_off", 2.0), ("product_requirement", 2.0), ("inquiry", 1.5))
_INSTRUCTION_FILES = {"claude.md", "claude.local.md", "agents.md", "gemini.md", ".cursorrules"}
_MAX_SENTENCE = 400
_MAX_SENTENCES = 60
_SHORT_PROMPT = 200
_LONG_PROMPT = 1200
_MAX_IN_A_PROMPT = 3
_MAX_IN_A_SESSION = 200
_CALLS_THAT_FOLLOW = 8


def strength_of(correction: Correction) -> Strength:
    for strength, least in LEAST_SCORE.items():
        if correction.score >= least:
            return strength
    return Strength.NONE


def corrections_in(
    prompt: str, time: str, origin: str = "typed", after_interrupt: bool = False, after_question: bool = False
) -> list[Correction]:
    """The prompt's likeliest sentence, and any others that are plainly rules too."""
    spans = _candidates(prompt, origin)
    if not spans or is_acknowledgement(prompt):
        return []
    said = [_without_answer(span.text, after_question and index == 0) for index, span in enumerate(spans)]
    is_long = sum(map(weight, said)) > _LONG_PROMPT
    is_answer = after_question and origin != "rejection"
    context = _context("" if is_answer else spans[0].text, origin, after_interrupt)
    found = []
    for index, sentence in enumerate(said):
        # `That's not what I asked.` has no rule in it; its force goes to the sentence that follows.
        before = said[index - 1] if index and spans[index - 1].source == spans[index].source else ""
        lead = before if 0 < len(before) < 100 and len(stance_of(before).terms) < 2 else ""
        cues = _wording(sentence, lead)
        if not cues or not stance_of(sentence).terms:
            continue
        score = sum(points for points, _ in cues + context)
        if is_long:
            score -= 1.5
        correction = Correction(
            sentence,
            _quote(prompt, spans[index].text, lead),
            time,
            score,
            reasons=[reason for _, reason in cues + context if reason],
            standing=not is_long and _is_standing(sentence, lead, bool(context)),
            source=spans[index].source,
            template=_template(prompt),
        )
        found.append(correction)
    found.sort(key=lambda correction: (correction.source != "own", -correction.score))
    others = [correction for correction in found[1:] if correction.standing]
    return [*found[:1], *others][:_MAX_IN_A_PROMPT]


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


def _context(first_sentence: str, origin: str, after_interrupt: bool) -> list[tuple[float, str]]:
    """The signs that a prompt corrects what the agent was doing."""
    signs = []
    if origin == "rejection":
        signs.append((1.5, "typed on rejecting a tool call"))
    elif after_interrupt:
        signs.append((1.0, "typed after an interrupt"))
    if origin == "queued":
        signs.append((0.5, "typed while the agent was working"))
    if says("objection", first_sentence):
        signs.append((1.0, "opens with an objection"))
    return signs


def _wording(sentence: str, lead: str) -> list[tuple[float, str]]:
    if is_question(sentence) and says("suggests_by_asking", sentence):
        return []
    plain = without_openers(sentence)
    forms = {sentence, plain, lead} - {""}
    cues = [(points, reason) for name, points, reason in _CUES if any(says(name, form) for form in forms)]
    if says("instruction_file", sentence):
        cues.append((3.0 if says("recording", sentence) else 1.5, "points to the agent's instructions"))
    if not cues:
        return []
    if _is_about_practice(sentence):
        cues.append((1.0, ""))
    if any(says("directive", form) for form in (sentence, plain, plain.partition(": ")[2])):
        cues.append((0.5, ""))
    elif not _speaks_to_the_agent(sentence, lead) and max(points for points, _ in cues) < 2:
        cues.append((-1.0, ""))  # a weak cue in a plain statement is most often a description
    if says("decision", sentence):
        cues.append((-1.0, ""))  # a choice made once has a page of its own
    if says("prohibition", sentence) and says("dangling", plain) and len(stance_of(sentence).terms) < 4:
        cues.append((-1.0, ""))  # `don't change it` is about one thing, once
    # Someone who cites the agent's instructions is talking about its conduct, whatever else the sentence names.
    doubts = _DOUBTS[:1] if says("instruction_file", sentence) else _DOUBTS
    return cues + [(-points, "") for name, points in doubts if says(name, plain)]


def _speaks_to_the_agent(sentence: str, lead: str) -> bool:
    return any(says(name, sentence) for name in ("prohibition", "method", "preference", "insisting")) or says(
        "objection", lead or sentence
    )


def _is_about_practice(sentence: str) -> bool:
    return says("practice", sentence) or stance_of(sentence).names_a_tool


def _is_standing(sentence: str, lead: str, corrects: bool) -> bool:
    plain = without_openers(sentence)
    is_request = re.match(r"(?i).{0,30}\b(?:can|could|would) you\b", sentence)
    if (is_question(sentence) and not is_request) or any(says(name, plain) for name, _ in _DOUBTS):
        return False
    if says("lasting", sentence) or says("lasting", lead):
        return True
    return (says("absolute", sentence) or says("absolute", plain)) and (corrects or _is_about_practice(sentence))


def _quote(prompt: str, sentence: str, lead: str) -> str:
    whole = flatten(prompt)
    if weight(whole) <= _SHORT_PROMPT and all(span.source == "own" for span in spans_of(prompt)):
        return whole
    with_lead = (flatten(f"{lead}{gap}{sentence}") for gap in (" ", ""))
    return shorten(next((text for text in with_lead if text in whole), sentence), _MAX_SENTENCE)


class Corrections:
    """Adds to each prompt's score what the agent said and did next."""

    def __init__(self) -> None:
        self._found: list[Correction] = []
        self._latest: list[Correction] = []
        self._prompt: Observation | None = None
        self._interrupted = self._asked = False
        self._replies = self._calls = 0

    def see_interrupt(self) -> None:
        self._interrupted = True

    def see_prompt(self, prompt: Observation) -> None:
        self._close_turn()
        self._latest = corrections_in(prompt.text, prompt.time, prompt.origin, self._interrupted, self._asked)
        self._asked = False
        self._prompt, self._interrupted, self._replies, self._calls = prompt, False, 0, 0

    def see_reply(self, text: str) -> None:
        self._replies += 1
        self._asked = is_question(text.rstrip().rstrip("*"))
        if self._replies <= 2 and self._prompt:
            opening = text[:300]
            # `You're right` after a question concedes a fact, not a fault.
            if self._latest and says("admission", opening) and not is_question(self._latest[0].sentence):
                self._credit(1.5, "the agent admitted a fault")
            if says("promise", opening):
                self._credit(1.5, "the agent promised to comply")

    def see_step(self, step: Step) -> None:
        self._calls += 1
        self._asked = False
        tool = step.observation.tool
        self._interrupted = tool is not None and tool.status == "rejected"
        if self._calls <= _CALLS_THAT_FOLLOW:
            for edit in step.edits:
                if (name := posixpath.basename(edit.path)).lower() in _INSTRUCTION_FILES:
                    self._credit(1.5, f"{name} was edited next")

    def _credit(self, points: float, reason: str) -> None:
        if not self._latest and self._prompt:
            self._latest = _unmarked(self._prompt)
        for correction in self._latest:
            if reason not in correction.reasons:
                correction.score += points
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
    if not orders or is_acknowledgement(prompt.text) or any(says(name, orders[0]) for name, _ in _DOUBTS):
        return []
    score = 0.5
    if _is_about_practice(orders[0]):
        score += 1
    if prompt.origin == "rejection":
        score += 1
    return [Correction(orders[0], _quote(prompt.text, orders[0], ""), prompt.time, score, [])]
