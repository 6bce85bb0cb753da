"""A prompt as an answer to the agent's offer: which option it takes, and what that option is called in a title."""

import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from consolidator.extract.decisions.offers import Offer, Option
from consolidator.extract.decisions.statements import (
    has,
    is_open,
    names_a_technology,
    stands_alone,
    states_a_wish,
    subject_words,
)
from consolidator.extract.decisions.unlisted import options_in
from consolidator.language.lexicon import language_of, pairs, pattern, says, text_in
from consolidator.language.speech import is_question, without_openers
from consolidator.language.stance import terms_in
from consolidator.text.patterns import HIRAGANA, lazy
from consolidator.text.prose import fold, sentences, weight

_SHORT_NAME = 20
_SHORT_ANSWER = 80
_HIRAGANA = lazy(f"[{HIRAGANA}]")


class Pick(NamedTuple):
    """The option that a sentence takes, with the others of its list."""

    option: Option
    others: list[Option]
    proviso: str = ""
    """What the user changed about it, as in `2, but off by default`."""


def label_picked(sentence: str) -> tuple[str, str]:
    """The label in `let's do B`, and the words after it."""
    plain = unicodedata.normalize("NFKC", sentence).replace("**", "")
    if not is_question(plain) and is_open(plain):
        return "", ""
    for found in pattern("picks_an_option").finditer(plain):
        group = found.lastindex or 0
        before, after = plain[: found.start(group)], plain[found.end(group) :]
        is_asking = is_question(plain) and found.start() != 0 and not has("proposes_by_asking", plain)
        if not (is_asking or says("doubts_an_option", before) or says("faults_an_option", after)):
            return fold(found[group]), after
    return "", ""


def pick_by_label(sentence: str, offer: Offer) -> Pick | None:
    label, after = label_picked(sentence)
    listed = [_without_the_question(option) for option in offer.list_with(label) or options_in(offer)]
    option = next((option for option in listed if option.label == label), None)
    if (
        option is None
        or not stands_alone(option.name)
        or is_question(option.name)
        or (is_question(sentence) and "," not in after)
    ):
        return None
    if says("adds_an_option", after) or (after.startswith(")") and states_a_wish(after[1:].strip())):
        return None  # several things to do, or a wish that the option only files under a heading
    proviso = pattern("proviso").match(after)
    return Pick(option, _others(listed, option), proviso[0].strip(" ,.") if proviso else "")


def _without_the_question(option: Option) -> Option:
    """In `(a) cron or (b) a queue. Which one?` the last option runs on into the question."""
    name, _, last = option.name.rpartition(". ")
    return replace(option, name=name) if name and says("asks_to_choose", f"{last}?") else option


def pick_in_a_word(sentence: str, offer: Offer) -> Pick | None:
    """An answer that is no more than an option's name or its place: `SQLite please`, `the second one`."""
    if weight(sentence) > _SHORT_ANSWER or not offer.asks_to_choose or is_open(sentence):
        return None
    plain = without_openers(unicodedata.normalize("NFKC", sentence))
    answer = fold(pattern("surrounds_a_pick").sub("", plain.replace("`", "").rstrip(".!。")))
    places = [int(place) for phrase, place in pairs("option_places") if re.fullmatch(phrase, answer)]
    if not (places or subject_words(answer) or names_a_technology(plain)):
        return None
    options = [_without_the_question(option) for option in options_in(offer)]
    if places:
        matching = options[places[0] - 1 : places[0]] if places[0] else options[-1:]
    else:
        whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(answer)}(?![a-z0-9])")
        matching = [option for option in options if whole_words.search(fold(option.name))]
    if len(matching) != 1 or not stands_alone(matching[0].name) or is_question(matching[0].name):
        return None
    return Pick(matching[0], _others(options, matching[0]))


def pick_by_name(sentence: str, offer: Offer) -> Pick | None:
    """`the pty approach` takes the only option that has its words."""
    if weight(sentence) > _SHORT_ANSWER or is_open(sentence) or not offer.asks_to_choose:
        return None
    if not (offer.speaks_of_options or any(option.is_named_option for option in offer.options)):
        return None  # the list may be of reasons or steps
    if any(has(name, sentence) for name in ("disagrees", "prohibition", "gives_up", "alternative")):
        return None
    said = terms_in(" ".join(subject_words(sentence)))
    matching = [option for option in offer.options if said & terms_in(option.name)]
    if len(matching) != 1 or 2 * len(said & terms_in(matching[0].name)) < len(said):
        return None
    return Pick(matching[0], _others(offer.options, matching[0]))


def recommended_pick(offer: Offer) -> Pick | None:
    """The option that a bare yes takes."""
    named = pattern("names_an_option").search(offer.recommendation)
    label = fold(named[named.lastindex or 0]) if named else ""
    for option in offer.options:
        if option.is_recommended or option.label == label:
            return Pick(option, _others(offer.options, option))
    return None


def _others(listed: list[Option], option: Option) -> list[Option]:
    return [other for other in listed if other is not option and not says("picks_nothing", other.name.rstrip("?"))]


def name_of(pick: Pick) -> str:
    """A short name, such as `SQLite`, says more beside its rival."""
    name = pick.option.name.rstrip("?")
    if pick.proviso:
        return f"{name}, {pick.proviso}"
    if len(pick.others) == 1 and _is_a_name(name) and _is_a_name(pick.others[0].name):
        other = pick.others[0].name
        return text_in(language_of(name + other), "choice_over_another").format(chosen=name, other=other)
    if weight(name) < _SHORT_NAME and pick.option.detail:
        return f"{name}: {sentences(pick.option.detail)[0]}"
    return name


def _is_a_name(text: str) -> bool:
    """As opposed to a clause."""
    return weight(text) < _SHORT_NAME and not _HIRAGANA.search(text)


def agreed_to(offer: Offer) -> str:
    """The agent's words that a bare yes agrees to, if they name anything."""
    recommended = pattern("recommendation_lead").sub("", offer.recommendation, count=1)
    if offer.asks_to_choose and not recommended:
        return ""
    if names_a_technology(recommended):
        return recommended
    return next((text for text in (recommended, offer.proposal) if len(subject_words(text)) > 1), "")
