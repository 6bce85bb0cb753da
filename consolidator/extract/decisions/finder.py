"""Follows a session, and keeps each prompt's likeliest decision. The agent's own plans settle nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from consolidator.extract.decisions.answers import (
    Pick,
    agreed_to,
    label_picked,
    name_of,
    pick_by_label,
    pick_by_name,
    pick_in_a_word,
    recommended_pick,
)
from consolidator.extract.decisions.menus import decisions_from_menu, menu_of, written_answer
from consolidator.extract.decisions.offers import Offer
from consolidator.extract.decisions.reversals import chose, picks_again, taken_back
from consolidator.extract.decisions.signs import (
    AgentTurn,
    Weights,
    cues_in,
    fitted_weights,
    signs_in_exchange,
    signs_in_wording,
)
from consolidator.extract.decisions.statements import (
    choice_in,
    has,
    is_open,
    quote_from,
    reason_in,
    settles,
    stands_alone,
    subject_words,
    title_of,
)
from consolidator.extract.decisions.unlisted import options_in
from consolidator.extract.facts import Decision
from consolidator.language.lexicon import says
from consolidator.language.names import named_in
from consolidator.language.provenance import spans_of
from consolidator.language.speech import is_question
from consolidator.observations import Observation
from consolidator.text.prose import shorten, weight
from consolidator.tool_calls.questions import Question

_MAX_PROMPT = 2500
"""Longer prompts are specifications or pasted documents."""
_MAX_IN_A_PROMPT = 3
_MAX_IN_A_SESSION = 30
_MAX_QUOTE = 400
_MIN_WEIGHT = 16
_PROMPTS_THAT_OPTIONS_LAST = 3


@dataclass
class Candidate:
    """A sentence that may settle a choice."""

    decision: Decision
    signs: list[str]
    is_plain: bool
    """It is a decision whatever its score."""

    def score(self, weights: Weights) -> float:
        return weights["base"] + sum(weights[sign] for sign in self.signs)


@dataclass(slots=True)
class Decisions:
    """Gathers a session's decisions."""

    _weights: Weights = field(default_factory=fitted_weights)
    _found: dict[str, Candidate] = field(default_factory=dict)
    _pending: list[Candidate] = field(default_factory=list)
    """Those of the last prompt, which wait for the agent's answer."""
    _turn: AgentTurn = field(default_factory=lambda: AgentTurn(is_first=True))
    _menu: list[Question] = field(default_factory=list)
    """The questions of the last tool call."""
    _offers: list[Offer] = field(default_factory=list)
    """Newest first. People ask about options before they pick one."""

    def see_reply(self, text: str) -> None:
        if says("agent_concurs", text[:100]):
            for candidate in self._pending:
                candidate.signs.append("agent_concurs")
        self._settle()
        self._turn.reply = text

    def see_tool(self, observation: Observation, edits: int) -> None:
        self._turn.calls += 1
        self._turn.edits += edits
        self._menu = [] if observation.origin else menu_of(observation.tool)
        for decision in decisions_from_menu(self._menu, observation.time):
            self._keep(Candidate(decision, [], is_plain=True))

    def see_prompt(self, prompt: Observation) -> None:
        self._settle()
        offer = Offer(self._turn.reply)
        self._offers = [offer, *self._offers[:_PROMPTS_THAT_OPTIONS_LAST]]
        if prompt.origin == "answer" and (written := written_answer(self._menu, prompt.text, prompt.time)):
            self._keep(Candidate(written, [], is_plain=True))
        elif prompt.origin != "rewound" and len(prompt.text) <= _MAX_PROMPT:
            said = _own_sentences(prompt.text)
            if self._found and (names := taken_back(said)):
                self._found = {key: old for key, old in self._found.items() if not chose(old.decision, names)}
            self._pending = list(self._candidates(prompt, said, offer))
            exchange = signs_in_exchange(said, offer, self._turn) if self._pending else []
            for candidate in self._pending:
                candidate.signs += exchange
        self._turn = AgentTurn()

    def result(self) -> list[Decision]:
        return [candidate.decision for candidate in self.candidates()]

    def candidates(self) -> list[Candidate]:
        self._settle()
        return list(self._found.values())

    def _settle(self) -> None:
        """Keeps the option that was taken, or else the plain statements, or else the likeliest sentence."""
        plain = [candidate for candidate in self._pending if candidate.is_plain]
        picks = [candidate for candidate in plain if candidate.decision.form == "option"]
        likely = [candidate for candidate in self._pending if candidate.score(self._weights) >= 0]
        likely.sort(key=lambda candidate: -candidate.score(self._weights))
        for candidate in picks[:1] or plain[:_MAX_IN_A_PROMPT] or likely[:1]:
            self._keep(candidate)
        self._pending = []

    def _keep(self, candidate: Candidate) -> None:
        new = candidate.decision
        self._found = {key: old for key, old in self._found.items() if not picks_again(new, old.decision)}
        if len(self._found) < _MAX_IN_A_SESSION and candidate.decision.title:
            self._found.setdefault(candidate.decision.title.lower(), candidate)

    def _candidates(self, prompt: Observation, said: list[str], offer: Offer) -> Iterator[Candidate]:
        # `1. yes 2. later` goes through the agent's points one by one, and picks none of them.
        answers_each = sum(sentence[0].isdigit() for sentence in said) > 1
        for index, sentence in enumerate(said):
            quote = quote_from(prompt.text, sentence, said[index + 1 : index + 4])
            reason = reason_in(sentence, quote)
            stated = Decision("", shorten(quote, _MAX_QUOTE), prompt.time, shorten(reason, 200), form="stated")
            pick = None if answers_each and sentence[0].isdigit() else self._pick(sentence, offer)
            pick = pick or (pick_in_a_word(sentence, offer) if index == 0 else None)
            candidate = (
                (pick and _taking(pick, stated, offer))
                or _stating(sentence, quote, stated, offer)
                or (_agreeing(said, stated, offer) if index == 0 else None)
            )
            if candidate:
                yield candidate

    def _pick(self, sentence: str, offer: Offer) -> Pick | None:
        label, _ = label_picked(sentence)
        if not label:
            return None
        # A bare number may be that of any list, so it is looked for only in the last reply.
        if label.isalpha() or says("option_label", sentence):
            offer = next((earlier for earlier in self._offers if any(o.label == label for o in earlier.options)), offer)
        return pick_by_label(sentence, offer)


def _own_sentences(prompt: str) -> list[str]:
    """The number of an item stays with its sentence."""
    if re.fullmatch(r"#\d\b[^\n]{0,60}", prompt):  # an answer, though it looks like a comment of a script
        return [prompt]
    said: list[str] = []
    for span in spans_of(prompt):
        text = span.text.rstrip("\\ ")
        if span.source != "own" or not text:
            continue
        if said and len(said[-1]) == 2 and said[-1].endswith(".") and f"{said[-1]} {text}" in prompt:
            said[-1] += f" {text}"
        else:
            said.append(text)
    return said


def _titled(decision: Decision, name: str) -> Decision:
    entities = named_in(f"{name} {decision.quote} {decision.context}")[:8]
    return replace(decision, title=title_of(name, decision.time), entities=entities)


def _with_option(decision: Decision, pick: Pick, offer: Offer) -> Decision:
    return replace(
        decision,
        context=pick.option.name,
        agent_reason=pick.option.detail,
        alternatives=[other.name for other in pick.others],
        question=offer.question if len(subject_words(offer.question)) > 1 else "",
    )


def _taking(pick: Pick, stated: Decision, offer: Offer) -> Candidate:
    """`Option B`, or `2`."""
    option = pick.option
    decision = _titled(replace(_with_option(stated, pick, offer), form="option"), name_of(pick))
    is_alternative = option.is_named_option or option.label.isalpha() or says("option_label", stated.quote)
    is_chore = says("chores", option.name.partition(" ")[0]) or says("next_step", f"{option.name} {offer.question}")
    is_plain = (is_alternative or (offer.asks_to_choose and option in options_in(offer))) and not is_chore
    return Candidate(decision, ["picks_by_label", *(["chores"] if is_chore else [])], is_plain)


def _stating(sentence: str, quote: str, stated: Decision, offer: Offer) -> Candidate | None:
    """The user names the choice themselves."""
    if is_open(sentence) and not (is_question(sentence) and has("proposes_by_asking", sentence)):
        return None
    cues = cues_in(sentence)
    pick = pick_by_name(sentence, offer)
    if not (cues or pick):
        return None
    if label_picked(sentence)[0] and (weight(quote) < 60 or not settles(sentence)):
        return None  # an option of a list that we did not see
    if weight(quote) < _MIN_WEIGHT or not subject_words(quote):
        return None
    name = choice_in(sentence, quote, stated.reason)
    is_plain = settles(sentence)
    names_something = stands_alone(name) or (is_plain and len(subject_words(name)) > 2)
    if not (pick or names_something) or (has("explores", name) and not is_plain):
        return None
    if pick:
        stated, cues = _with_option(stated, pick, offer), [*cues, "picks_by_name"]
        name = name if len(subject_words(name)) > 1 and stands_alone(name) else name_of(pick)
    return Candidate(_titled(stated, name), [*cues, *signs_in_wording(sentence)], is_plain)


def _agreeing(said: list[str], stated: Decision, offer: Offer) -> Candidate | None:
    """A bare yes, to what the agent recommended or offered to do."""
    if not has("agrees", said[0]) or subject_words(said[0]) or says("chores", said[0]):
        return None
    if any(is_question(sentence) or has("disagrees", sentence) for sentence in said[:2]):
        return None
    stated = replace(stated, form="assent")
    if says("next_step", offer.question):
        return None
    if pick := recommended_pick(offer):
        return Candidate(_titled(_with_option(stated, pick, offer), name_of(pick)), ["assent"], is_plain=True)
    if not (name := agreed_to(offer)):
        return None
    is_recommended = name in offer.recommendation
    decision = _titled(replace(stated, context=offer.recommendation if is_recommended else name), name)
    wording = signs_in_wording(name)
    is_plain = is_recommended and ("technology" in wording or has("alternative", name)) and "chores" not in wording
    return Candidate(decision, ["assent", *wording], is_plain)
