"""Finds choices that the user settled. It prefers few and right: the agent's own plans settle nothing."""

import re

from consolidator.extract.entities import named_in
from consolidator.extract.facts import Decision
from consolidator.extract.titles import as_title
from consolidator.language.lexicon import any_of, pattern, says, technologies
from consolidator.language.nouns import content_words
from consolidator.language.provenance import spans_of
from consolidator.language.speech import is_question, without_openers
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, shorten, weight

_MAX_PROMPT = 2500
"""Longer prompts are specifications or pasted documents."""
_MAX_IN_A_PROMPT = 3
_MAX_QUOTE = 400
_MIN_WEIGHT = 16
_OPENS_A_REASON = lazy(any_of("opens_a_reason"), re.IGNORECASE)
_DECIDING_VERB = lazy(any_of("deciding_verbs"), re.IGNORECASE)


def decisions_in(prompt: str, time: str, previous_reply: str) -> list[Decision]:
    spans = spans_of(prompt) if len(prompt) <= _MAX_PROMPT else []
    said = [span.text.rstrip("\\ ") for span in spans if span.source == "own"]
    found = []
    for index, sentence in enumerate(said):
        following = said[index + 1 : index + 4]
        if not _settles(sentence):
            continue
        quote = _quote(prompt, sentence, following)
        reason = _reason(sentence, following[:1] if following and following[0] in quote else [])
        context = _chosen_option(sentence, previous_reply)
        title = context or _choice(quote if weight(sentence) < 2 * _MIN_WEIGHT else sentence, reason)
        if context or _names_its_subject(quote):
            quote, entities = shorten(quote, _MAX_QUOTE), named_in(f"{quote} {context}")[:8]
            found.append(Decision(as_title(title, time), quote, time, shorten(reason, 200), context, entities))
    return found[:_MAX_IN_A_PROMPT]


def _settles(sentence: str) -> bool:
    plain = without_openers(sentence)
    if is_question(sentence) or says("undecided", plain):
        return False

    def has(name: str) -> bool:
        return says(name, sentence) or (plain != sentence and says(name, plain))

    if has("decision"):
        return True
    # The weaker the wording, the more of these it needs: the alternative, a reason, a technology.
    if has("leaning"):
        needed = 1
    elif has("choosing"):
        needed = 2
    elif has("alternative"):
        needed = 3
    else:
        return False
    if has("absolute") or has("lasting") or has("reproach"):  # a rule, and no decision
        return False
    names_technology = any(
        name.lower() in technologies().spellings or name in technologies().exact for name in named_in(sentence)
    )
    return [has("alternative"), has("reason"), names_technology].count(True) >= needed


def _quote(prompt: str, sentence: str, following: list[str]) -> str:
    """The sentence, with the reason or the list that follows it directly."""
    quote, whole = sentence, flatten(prompt)
    for more in following:
        continues = more.startswith(("- ", "* ")) or (quote == sentence and _gives_reason(more))
        longer = next((text for text in (f"{quote} {more}", quote + more) if flatten(text) in whole), None)
        if not continues or longer is None:
            break
        quote = longer
    return quote


def _gives_reason(sentence: str) -> bool:
    return _OPENS_A_REASON.match(sentence) is not None or says("reason", sentence)


def _reason(sentence: str, following: list[str]) -> str:
    found = pattern("reason").search(sentence)
    if not found:
        return following[0] if following and _gives_reason(following[0]) else ""
    return found[0].partition(", ")[0] if found.start() == 0 else found[0].rstrip(".。")


def _choice(sentence: str, reason: str) -> str:
    rest = sentence.replace(reason, "").strip(" ,、.。") if reason else sentence
    rest = rest if weight(rest) >= 10 else sentence
    verb = pattern("decision").search(rest)
    # A long lead-in would push the choice itself out of the title.
    if verb and verb.start() > 40 and len(rest) - verb.end() > 15 and rest.isascii():
        return rest[verb.start() :]
    return rest


def _chosen_option(sentence: str, reply: str) -> str:
    """The line of the agent's list that `option 2` refers to."""
    choice = pattern("numbered_option").search(sentence)
    if not choice:
        return ""
    label = re.escape(choice[choice.lastindex or 0])
    for lead in (rf"{any_of('option_label')} ?{label}\b", rf"{label}[.):]"):
        if line := re.search(rf"(?im)^[#* -]{{0,8}}{lead}[*:.) —–-]*(.{{4,}})$", reply):
            return shorten(line[1].partition("**")[0] or line[1], 160)
    return ""


def _names_its_subject(quote: str) -> bool:
    """`Let's go with that` means nothing away from its conversation."""
    if says("numbered_option", quote) and weight(quote) < 60:
        return False
    rest = _DECIDING_VERB.sub(" ", quote)
    return weight(quote) >= _MIN_WEIGHT and bool(content_words(rest) or named_in(quote))
