"""A sentence in which the user states a choice: whether it settles one, its reason, and the words that name it."""

import re
from functools import lru_cache

from consolidator.extract.titles import as_title
from consolidator.language.lexicon import any_of, pattern, says, technologies
from consolidator.language.names import named_in
from consolidator.language.nouns import content_words
from consolidator.language.speech import is_question, without_openers
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, has_cjk, has_kana, weight

_SHORT_SENTENCE = 32
_SHORTEST_TITLE = 24
_LATIN_WORD = lazy("[A-Za-z]{3,40}")
_CLAUSE_END = lazy(r"[,;] | (?:but|so|which|then|and) | [-—] | \(|、|（")
_OPENS_A_REASON = lazy(any_of("opens_a_reason"), re.IGNORECASE)
_DECIDING_VERB = lazy(any_of("deciding_verbs"), re.IGNORECASE)
_WISH = lazy(rf"(?:^|(?<=[,:;] )|(?<=\bso )|(?<=\bbut )|(?<=\bthen )){any_of('wishes')}", re.IGNORECASE)
_EXAMPLE = lazy(r'["“「](?:[^"“”「」 ]{1,40} ){2}[^"“”「」]{1,300}["”」]|「[^「」]{8,300}」')


def has(name: str, sentence: str) -> bool:
    """Whether the sentence uses a phrase of that word list, outside any example that it quotes."""
    return any(says(name, form) for form in _forms_of(sentence))


@lru_cache(maxsize=64)
def _forms_of(sentence: str) -> frozenset[str]:
    sentence = _EXAMPLE.sub("…", sentence)
    return frozenset([sentence, without_openers(sentence)])


def is_open(sentence: str) -> bool:
    return is_question(sentence) or says("undecided", without_openers(sentence))


def is_a_rule(sentence: str) -> bool:
    return any(has(name, sentence) for name in ("absolute", "lasting", "reproach"))


def states_a_wish(sentence: str) -> bool:
    return any(map(_WISH.search, _forms_of(sentence)))


def settles(sentence: str) -> bool:
    """Whether its wording alone makes it a decision, whatever the agent had said."""
    if is_open(sentence):
        return False
    if has("decision", sentence):
        return True
    if has("gives_up", sentence) and has("trouble", sentence):
        return True
    # The weaker the wording, the more of these it needs: the alternative, a reason, a technology.
    if has("leaning", sentence):
        needed = 1
    elif has("choosing", sentence) or has("gives_up", sentence):
        needed = 2
    elif has("alternative", sentence):
        needed = 3
    else:
        return False
    grounds = [has("alternative", sentence), has("reason", sentence), names_a_technology(sentence)]
    return grounds.count(True) >= needed and not is_a_rule(sentence)


def names_a_technology(sentence: str) -> bool:
    return any(name.lower() in technologies().spellings or name in technologies().exact for name in named_in(sentence))


def quote_from(prompt: str, sentence: str, following: list[str]) -> str:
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
    return not is_question(sentence) and (_OPENS_A_REASON.match(sentence) is not None or says("reason", sentence))


def reason_in(sentence: str, quote: str) -> str:
    """`quote` begins with the sentence."""
    if found := pattern("reason").search(sentence):
        return found[0].partition(", ")[0] if found.start() == 0 else found[0].rstrip(".。")
    if found := pattern("therefore").search(sentence):
        cause = sentence[: found.end() if has_cjk(found[0]) else found.start()].rstrip("、,")
        if says("trouble", cause) or len(content_words(cause)) > 1:
            return without_openers(cause)
    following = quote[len(sentence) :].strip()
    return following if following and _gives_reason(following) and not following.startswith(("- ", "* ")) else ""


def choice_in(sentence: str, quote: str, reason: str) -> str:
    """The words that name the choice, without the reason and the lead-in."""
    whole = quote if weight(sentence) < _SHORT_SENTENCE else sentence
    rest = whole.replace(reason, "").strip(" ,、.。") if reason else whole
    # In `moment broke, so we dropped it`, only the reason names the subject.
    if weight(rest) < 10 or _only_refers(rest) or not stands_alone(rest):
        return whole
    rest = pattern("leads_up_to_a_choice").sub("", rest, count=1)
    verb = pattern("decision").search(rest)
    for wish in _WISH.finditer(rest):
        wanted = rest[wish.end() :].rstrip("?")
        is_afterthought = verb is not None and verb.end() < wish.start()
        if _only_refers(wanted) and has("gives_up", rest):
            break
        if not is_afterthought and stands_alone(wanted) and not wanted.startswith(("be ", "you ")):
            return f"do {wanted}" if wanted.startswith("not ") else wanted
    if verb and verb.start() > 40 and len(rest) - verb.end() > 15 and rest.isascii():
        return rest[verb.start() :]
    return rest


def _only_refers(clause: str) -> bool:
    return weight(clause) < _SHORT_SENTENCE and says("ends_in_a_pronoun", clause) and not named_in(clause)


def stands_alone(name: str) -> bool:
    """`Remove that entirely` does not."""
    return bool(subject_words(name)) and not says("points_at_something", without_openers(name))


def title_of(name: str, time: str) -> str:
    """A name that is too long loses its last clauses, and is cut short only if it has none."""
    title = as_title(name, time)
    ends = [found.start() for found in _CLAUSE_END.finditer(name[:300]) if found.start() > _SHORTEST_TITLE]
    while ends and title.endswith("…"):
        title = as_title(name[: ends.pop()], time)
    return title if not title.endswith("…") else as_title(name, time)


def subject_words(text: str) -> set[str]:
    """What a text is about. `Let's go with that` has none, and means nothing away from its conversation."""
    names = [*named_in(text), *(_LATIN_WORD.findall(text) if has_kana(text) else ())]
    return {*content_words(_DECIDING_VERB.sub(" ", text)), *(name.lower() for name in names)}
