"""The signs that a sentence is a standing rule, or is not. `weights.toml` says how much each one counts."""

import tomllib
from functools import cache
from importlib.resources import files

from consolidator.extract.corrections.instruction import is_an_order
from consolidator.extract.corrections.wording import reminder_from
from consolidator.language.lexicon import pattern, says
from consolidator.language.paraphrase import usual_rules_in
from consolidator.language.speech import is_question, without_openers
from consolidator.language.stance import stance_of

Weights = dict[str, float]

# Each of these is a word list, and makes a sentence worth scoring.
_CUES = ("lasting", "absolute", "reproach", "remembering", "custom", "convention")
_WEAK_CUES = ("generality", "prohibition", "insisting", "method", "preference", "alternative")
DOUBTS = ("one_off", "product_requirement", "inquiry")

REASONS = {
    "lasting": "said to hold from now on",
    "absolute": "worded as always or never",
    "reproach": "said before, or not asked for",
    "remembering": "the agent is asked to remember it",
    "custom": "states how this team works",
    "convention": "states a convention or preference",
    "generality": "reaches beyond the task at hand",
    "prohibition": "forbids something",
    "insisting": "insists",
    "method": "says how to work, not what to build",
    "preference": "says what the user likes or dislikes",
    "alternative": "asks for one thing in place of another",
    "instruction_file": "points to the agent's instructions",
    "usual_rule": "is a rule that many people give",
    "rejection": "typed on rejecting a tool call",
    "interrupt": "typed after an interrupt",
    "queued": "typed while the agent was working",
    "objection": "opens with an objection",
    "admission": "the agent admitted a fault",
    "promise": "the agent promised to comply",
}
"""What `review` says of a sign."""


@cache
def fitted_weights() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def score_of(signs: list[str], weights: Weights) -> float:
    return round(weights["base"] + sum(weights[sign] for sign in signs), 2)


def cues_in_wording(sentence: str, lead: str) -> list[str]:
    """`lead` is a sentence such as `That's not what I asked.`, whose force goes to the one that follows."""
    if says("suggests_by_asking", sentence) and (is_question(sentence) or not reminder_from(sentence)):
        return []
    forms = {sentence, without_openers(sentence), lead} - {""}
    cues = [name for name in (*_CUES, *_WEAK_CUES) if any(says(name, form) for form in forms)]
    may_be_rule = "lasting" in cues and bool(reminder_from(sentence)) and not says("forecast", sentence)
    if "lasting" in cues and not may_be_rule and not holds_from_now_on(sentence, lead):
        cues.remove("lasting")
    if says("instruction_file", sentence):
        cues += ["instruction_file", "recording"] if says("recording", sentence) else ["instruction_file"]
    if cues and "prohibition" not in cues and pattern("none_of").match(reminder_from(sentence)):
        cues.append("prohibition")
    if usual_rules_in(sentence):
        cues.append("usual_rule")
    return cues


def holds_from_now_on(sentence: str, lead: str) -> bool:
    """`In the future` opens a plan or a guess as often as a rule."""
    marked = [text for text in (sentence, lead) if says("lasting", text)]
    if marked and all(says("later", text) for text in marked):
        return is_an_order(sentence) and not says("forecast", sentence)
    return bool(marked)


def signs_in_wording(sentence: str, lead: str, cues: list[str]) -> list[str]:
    plain = without_openers(sentence)
    instruction = reminder_from(sentence)
    is_directive = bool(instruction) or any(says("directive", form) for form in (sentence, plain))
    only_weak_cues = set(cues) <= {"generality", "alternative"}
    forbids_one_thing = "prohibition" in cues and says("dangling", plain) and len(stance_of(sentence).terms) < 4
    # Someone who cites the agent's instructions is talking about its conduct, whatever else the sentence names.
    doubts = DOUBTS[:1] if "instruction_file" in cues else DOUBTS
    found = {
        "practice": is_about_practice(sentence),
        "reproach_about_practice": "reproach" in cues and is_about_practice(f"{lead} {sentence}") and not instruction,
        "directive": is_directive,
        "description": not is_directive and only_weak_cues and not says("objection", lead or sentence),
        "decision": says("decision", sentence),
        "one_thing_once": forbids_one_thing,
        "no_instruction": not instruction,
        "occasion": says("names_an_occasion", instruction),
        "manner": says("manner", instruction),
        "courtesy": says("courtesy", sentence),
        "hedge": says("hedge", sentence),
    }
    return [*cues, *(sign for sign, holds in found.items() if holds), *(name for name in doubts if says(name, plain))]


def is_about_practice(sentence: str) -> bool:
    return says("practice", sentence) or stance_of(sentence).names_a_tool
