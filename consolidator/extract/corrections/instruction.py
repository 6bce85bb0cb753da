"""Cuts the one instruction out of a sentence, leaving the chatter, the task at hand and the reason behind."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from consolidator.language.lexicon import any_of, pairs, pattern, says, technologies
from consolidator.language.paraphrase import usual_rules_in
from consolidator.language.speech import is_acknowledgement, is_question, without_openers
from consolidator.language.stance import stance_of
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, has_cjk

_DECORATION = lazy(
    r"[\U0001f000-\U0001faff\u2600-\u27bf\u200d\ufe0f]|(?<!\S)[:;]-?[()DP|](?!\S)|(?<!\S)@(?=[\w.])|(?<![/*.])\*\*(?![/*.])"
)
_PUT_AS_A_REQUEST = lazy(f".{{0,30}}?\\b{any_of('can_you')}\\b|{any_of('rhetorical_question')}", re.IGNORECASE)
_NONE_OF = lazy(rf"{any_of('none_of')}\w", re.IGNORECASE)
_ENCLOSED = lazy(r'`[^`]{1,150}`|"[^"]{1,150}"|\([^()]{1,150}\)')
_QUOTED = lazy(r'^["“「]([^"“”「」]*)["”」]\W*$')
_ASIDE = lazy(r" \([^()]{1,150}\)")
_BREAK = lazy(f"{any_of('between_clauses')}|(?P<joins>{any_of('between_orders')})", re.IGNORECASE)
_CLOSING_MARKS = " .。!！?？,、:;…"
_RULE_WORDS = ("absolute", "prohibition", "convention", "custom", "alternative", "generality", "method", "manner")
_LONGEST = 140
_LONGEST_UNSPACED = 50
_LONGEST_LIST_ITEM = 2


class _Clause(NamedTuple):
    joint: str
    """What parts it from the clause before."""
    text: str


@lru_cache(maxsize=4096)
def instruction_in(sentence: str) -> str:
    """In the user's own words and without a full stop, or nothing if no part of the sentence stands alone."""
    text = pattern("no_as_an_answer").sub("", flatten(_DECORATION.sub("", sentence)))
    if is_question(text) and (says("suggests_by_asking", text) or not _PUT_AS_A_REQUEST.match(text)):
        return ""
    if text.endswith((":", "：")):
        return ""  # the rule is in what follows
    is_announced = says("lasting", text) and (not says("later", text) or says("courtesy", text))
    if says("instruction_file", text):
        text, dictations = pattern("dictation").subn("", text)
        text = _QUOTED.sub(r"\1", text)
        is_announced = is_announced or (dictations > 0 and says("recording", sentence))
    text = _bare(text)
    if has_cjk(_ENCLOSED.sub("", text)):
        return _unspaced_order(text)
    text = _best_order(_clauses(text), is_announced)
    if len(text) > _LONGEST:
        text = _ASIDE.sub("", text)
    return text if _is_balanced(text) else ""


def is_an_order(sentence: str) -> bool:
    """Whether it tells the agent what to do, if only as `don't do that`."""
    text = _bare(flatten(sentence))
    if has_cjk(text):
        return says("addresses_the_agent", text)
    return any(_opens_with_an_order(_bare(clause.text)) for clause in _clauses(text)[:2])


def _unspaced_order(text: str) -> str:
    """Japanese puts the order last, after its reason."""
    text = _bare(pattern("before_an_order").sub("", text))
    is_unclear = says("dangling", text) or says("hedge", text) or len(text) > _LONGEST_UNSPACED
    return text if says("ends_an_order", text) and not is_unclear and _is_balanced(text) else ""


def _bare(text: str) -> str:
    """`ok, from now on please lint, thanks` gives `lint`."""
    while True:
        bare = text if _NONE_OF.match(text) else without_openers(text)
        if preamble := pattern("preamble").match(bare):
            bare = bare[preamble.end() :]
        bare = pattern("closing_courtesy").sub("", bare).rstrip(_CLOSING_MARKS)
        for fragment, imperative in pairs("fragment_as_instruction"):
            bare = re.sub(fragment, imperative, bare, flags=re.IGNORECASE)
        if (negated := pattern("bare_not").match(bare)) and negated[1].lower() in words("imperatives"):
            bare = f"do {bare}"
        if bare == text:
            return text
        text = bare


def _clauses(text: str) -> list[_Clause]:
    masked = _ENCLOSED.sub(lambda enclosed: "x" * len(enclosed[0]), text)
    found, start, joint = [], 0, ""
    for gap in _BREAK.finditer(masked):
        if gap.start() > start and (not gap["joins"] or _opens_with_an_order(_bare(text[gap.end() :]))):
            found.append(_Clause(joint, text[start : gap.start()]))
            start, joint = gap.end(), gap[0]
    return [*found, _Clause(joint, text[start:])]


def _opens_with_an_order(text: str) -> bool:
    if pattern("opens_an_order").match(text):
        return True
    said = [word for word in text.lower().split()[:4] if word not in words("before_a_verb")]
    if not said or said[0] not in words("imperatives"):
        return False
    # `Tests are slow` and `do we lint` open with a word that could be a verb.
    return words("auxiliaries", "speaker_pronouns").isdisjoint(said[1:2])


def _is_instruction(text: str) -> bool:
    if is_acknowledgement(text) or says("dangling", text):
        return False
    if _opens_with_an_order(text):
        return " " in text
    if says("hedge", text) or says("inquiry", text):
        return False
    is_choice = says("alternative", text) and text.partition(" ")[0].rstrip(",") in technologies().programs
    return is_choice or any(says(name, text) for name in ("states_a_rule", "custom"))


def _reads_as_a_rule(text: str) -> bool:
    return bool(usual_rules_in(text)) or any(says(name, text) for name in _RULE_WORDS)


def _best_order(clauses: list[_Clause], is_announced: bool) -> str:
    """From the first instruction that reads as a rule, or else from the first of all."""
    whole = "".join(clause.joint + clause.text for clause in clauses)
    starts = [at for at in range(len(clauses)) if _is_instruction(_bare(clauses[at].text)) and _can_open(clauses, at)]
    if is_announced and (not starts or starts[0]) and _stands_whole(clauses[0].text, is_announced):
        return _with_what_belongs(clauses[0].text, clauses[1:]) if not says("opens_a_condition", whole) else whole
    if not starts:
        return whole if len(clauses) <= 2 and _stands_whole(whole, is_announced) else ""
    # All of a sentence that is given from now on is the rule.
    start = next((at for at in starts if is_announced or _reads_as_a_rule(clauses[at].text)), starts[0])
    # `Lint and test before you push` is one order.
    while start and clauses[start].joint == " and " and _opens_with_an_order(clauses[start - 1].text):
        if says("dangling", clauses[start - 1].text) or not says("generality", clauses[start].text):
            break
        start -= 1
    text = _bare(clauses[start].text)
    if start and says("opens_a_condition", condition := _bare(clauses[start - 1].text)):
        if says("dangling", condition):
            return ""
        text = f"{condition}, {text}"
    text = _with_what_belongs(text, clauses[start + 1 :])
    return text if is_announced or not _lacks_an_object(text) else ""


def _with_what_belongs(text: str, following: list[_Clause]) -> str:
    for clause in takewhile(_belongs, following):
        text += clause.joint + clause.text
    return _bare(text)


def _lacks_an_object(text: str) -> bool:
    """`Don't commit` is about the change at hand."""
    is_bare_verb = len(stance_of(text).terms) < 2 and text.split()[-1].lower() in words("imperatives")
    return is_bare_verb and not says("absolute", text) and not usual_rules_in(text)


def _can_open(clauses: list[_Clause], at: int) -> bool:
    """In `we don't want to stop and add types`, the last words are no order. Nor are they without an earlier `if`."""
    earlier = [_bare(clause.text) for clause in clauses[:at]]
    if any(says("opens_a_condition", text) for text in earlier[:-1]):
        return False
    if earlier and clauses[at].joint == ", " and says("ends_in_a_condition", earlier[-1]):
        return False
    if not earlier or pattern("opens_an_order").match(clauses[at].text):
        return True
    if pattern("between_orders").fullmatch(clauses[at].joint):
        is_plain_order = _opens_with_an_order(earlier[-1]) and not says("negation", earlier[-1])
        return is_plain_order or is_acknowledgement(earlier[-1])
    return not (clauses[at].joint == ": " and says("negation", earlier[-1]))


def _stands_whole(text: str, is_announced: bool) -> bool:
    """`pnpm, not npm`, or an order with no comma after its condition, or with a verb that the list lacks."""
    if says("dangling", text) or says("hedge", text):
        return False
    opener = text.lower().partition(" ")[0]
    if is_announced and " " in text and opener not in words("opens_a_statement", "asking_modals"):
        return True
    if says("opens_a_condition", text):
        later_words = text.lower().split()[4:-1] if says("names_an_occasion", text) else []
        has_a_verb = not words("imperatives").isdisjoint(later_words) and "," not in text
        return is_announced or has_a_verb or bool(re.search(f" {any_of('opens_an_order')}", text, re.IGNORECASE))
    return _is_instruction(text)


def _belongs(clause: _Clause) -> bool:
    """Whether a clause goes on with the instruction before it."""
    text = clause.text
    if says("completes_an_order", text) and not _opens_with_an_order(without_openers(text)):
        return True  # without its exception or condition, the rule would say more than the user did
    if is_acknowledgement(text) and clause.joint != " and ":
        return False
    if _opens_with_an_order(_bare(text)):
        is_next_task = says("opens_a_new_task", text)
        return not is_next_task and not says("dangling", _bare(text))
    is_remark = says("preference", text) or says("dangling", text) or says("reproach", text)
    is_list_item = clause.joint == ", " and (len(text.split()) <= _LONGEST_LIST_ITEM or " or " in text)
    return (is_list_item or clause.joint == ": ") and not is_remark


def _is_balanced(text: str) -> bool:
    closes_all = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}", "「」"))
    return closes_all and text.count("`") % 2 == 0 and text.count('"') % 2 == 0
