"""The signs that a sentence settles a choice, or does not. `weights.toml` says how much each one counts."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from consolidator.extract.decisions.offers import Offer
from consolidator.extract.decisions.statements import has, is_a_rule, names_a_technology, states_a_wish, subject_words
from consolidator.language.lexicon import says
from consolidator.language.speech import is_question
from consolidator.text.prose import weight

Weights = dict[str, float]
_SHORT_PROMPT = 15
_LONG_REPLY = 600

# Each of these is a word list.
_CUES = ("decision", "leaning", "choosing", "gives_up", "alternative", "proposes_by_asking", "wants", "orders_a_change")
_WORDING = ("changes_a_design", "keeps_a_design", "design_terms", "narrows_the_scope", "chores", "reason", "adds")


@dataclass
class AgentTurn:
    """What the agent said and did since the last prompt."""

    reply: str = ""
    calls: int = 0
    edits: int = 0
    is_first: bool = False
    """No prompt has come before."""


@cache
def fitted_weights() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def cues_in(sentence: str) -> list[str]:
    """What makes a sentence worth scoring, if it takes none of the agent's options."""
    cues = [name for name in _CUES if has(name, sentence)]
    return [*cues, "wish"] if states_a_wish(sentence) else cues


def signs_in_wording(sentence: str) -> list[str]:
    found = {
        "question": is_question(sentence),
        "rule": is_a_rule(sentence),
        "technology": names_a_technology(sentence),
        "vague": len(subject_words(sentence)) < 2,
        **{name: has(name, sentence) for name in _WORDING},
    }
    return [sign for sign, holds in found.items() if holds]


def signs_in_exchange(said: list[str], offer: Offer, turn: AgentTurn) -> list[str]:
    """What holds for the whole prompt, and for the agent's turn before it."""
    whole = " ".join(said)
    found = {
        "agrees": has("agrees", said[0]),
        "disagrees": has("disagrees", said[0]),
        "opinion": says("gives_an_opinion", whole),
        "short_prompt": weight(whole) < _SHORT_PROMPT,
        "prompt_on_design": says("design_terms", whole),
        "prompt_on_change": says("changes_a_design", whole),
        "prompt_on_scope": says("narrows_the_scope", whole),
        "prompt_wishes": any(states_a_wish(sentence) or says("wants", sentence) for sentence in said),
        "prompt_on_chores": 2 * sum(says("chores", sentence) for sentence in said) > len(said),
        "opens_the_session": turn.is_first,
        "discussion": weight(turn.reply) > _LONG_REPLY and not turn.edits,
        "agent_only_talked": bool(turn.reply) and not turn.calls,
        "agent_edited": turn.edits > 0,
        "agent_finished": says("agent_reports_work", f"{turn.reply[:200]} {turn.reply[-200:]}"),
        "options_offered": bool(offer.options),
        "options_spoken_of": offer.speaks_of_options,
        "asked_to_choose": offer.asks_to_choose,
        "asked": bool(offer.question or offer.proposal),
        "recommended": bool(offer.recommendation),
    }
    return [sign for sign, holds in found.items() if holds]
