"""Infers from a rule's words when it is needed, which is not every moment that it mentions."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from consolidator.language.keywords import stems_of, words_of
from consolidator.language.lexicon import any_of, pattern, technologies
from consolidator.language.stance import as_term, stance_of
from consolidator.moments import table
from consolidator.moments.actions import moments_of_command, moments_of_path
from consolidator.moments.phrases import moments_in
from consolidator.text.patterns import lazy

_OPENERS = stems_of("opens_an_order")
_CLAUSE_END = lazy(rf"[,，、.。!?](?!(?<=\.)\w)|{any_of('joins_orders')}")
_SECOND_THOUGHT = lazy(r"[;；]|: | [—–-] ")
_ASIDE = lazy(r"\([^()]*\)|（[^（）]*）")
_FILE = lazy(
    r"(?<![\w/.*-])(?:[\w.*-]++/)*+(?:[\w.*-]{0,80}\.[a-z]{2,5}(?![\w/(])|(?<=/)\**(?![\w.]))", re.ASCII
)
_CODE = lazy(r"`([^`]{2,60})`")
_NAME = lazy(r"[A-Za-z][\w+#.-]*", re.ASCII)
_MOST_TRIGGERS = 6


class Inferred(NamedTuple):
    """Rows of the table of moments, and commands and paths that the rule itself names."""

    moments: tuple[str, ...]
    triggers: tuple[str, ...]


@lru_cache(maxsize=2048)
def infer(rule: str, keywords: tuple[str, ...] = ()) -> Inferred:
    """A time that the rule states comes first, then its subject, then what its keywords agree on."""
    rule = rule[:600]
    if moments := _stated_time(rule):
        return Inferred(tuple(moments), ())
    moments = _subject(rule) or _agreed_by(keywords)
    if any(moment != table.STYLE and not _is_narrow(moment) for moment in moments):
        return Inferred(tuple(moments), ())
    triggers = _commands_named(rule, keywords) + _files_named(rule, keywords)
    if not triggers and moments in ([], [table.STYLE]):
        triggers = _files_of_its_language(rule)
    triggers = list(dict.fromkeys(triggers))[:_MOST_TRIGGERS]
    return Inferred(tuple(moments or ([] if triggers else [table.TOPIC])), tuple(triggers))


def moments_of_trigger(trigger: str) -> list[str]:
    """The narrowest moments that a trigger's command or path is."""
    words = trigger.split()
    if is_path(trigger):
        found = moments_of_path(trigger.replace("**", "x").replace("*", "x") + ("x" if trigger.endswith("/") else ""))
        return _narrowest(sorted(found - {"edit"})) or ["edit"]
    return _narrowest(sorted(moments_of_command(words))) or ["command"]


def is_path(trigger: str) -> bool:
    is_one_word = " " not in trigger and trigger not in technologies().programs
    return is_one_word and (trigger[0].isupper() or any(mark in trigger for mark in "./*"))


def _narrowest(moments: list[str]) -> list[str]:
    return [moment for moment in moments if "." in moment] or moments


def _order(clause: str) -> list[str]:
    """The clause's stems from its verb on."""
    words = words_of(clause)
    while words and words[0] in _OPENERS:
        del words[0]
    return words


def _stated_time(rule: str) -> list[str]:
    """As in `before you push` and `コミットする前に`."""
    for clause in [*pattern("deadline_clause").findall(rule), *pattern("time_clause").findall(rule)]:
        words = _order(clause)
        narrow = list(filter(_is_narrow, moments_in("moment_subjects", words)))
        acts = moments_in("moment_acts", words)
        # `before committing a migration` is about the migration, and `before committing or pushing` about both.
        if moments := narrow[:1] or acts:
            return moments
    return []


def _subject(rule: str) -> list[str]:
    """The first moment that the rule names, and every narrow case. A second thought counts only in their absence."""
    for part in _SECOND_THOUGHT.split(_ASIDE.sub(" ", rule)):
        clauses = _CLAUSE_END.split(part)
        named = [moment for clause in clauses for moment in moments_in("moment_subjects", _order(clause))]
        narrow = list(filter(_is_narrow, named))
        first = [moment for moment in named if moment != table.STYLE][:1] or named[:1]
        if narrow and first[0] in (table.ALWAYS, *table.general(narrow)):
            first = []
        if first or narrow:
            return list(dict.fromkeys(first + narrow))
    return []


def _is_narrow(moment: str) -> bool:
    return "." in moment and moment != table.STYLE


def _agreed_by(keywords: tuple[str, ...]) -> list[str]:
    votes = Counter(moment for keyword in keywords for moment in moments_in("moment_subjects", words_of(keyword)))
    return [moment for moment, count in votes.most_common(1) if count >= 2]


def _commands_named(rule: str, keywords: tuple[str, ...]) -> list[str]:
    """What the rule rules out, and keywords that are commands. What it recommends needs no warning."""
    programs = technologies().programs
    named = [text for text in (*_CODE.findall(rule), *keywords) if " " in text and text.split()[0] in programs]
    tools = [name.rstrip(".") for name in _NAME.findall(rule) if name.rstrip(".") in programs]
    if not (named or tools):
        return []
    stance = stance_of(rule)
    banned = [tool for tool in tools if as_term(tool) in stance.unwanted and stance_of(tool).names_a_tool]
    if banned:
        return [text for text in named if text.split()[0] in banned and f"`{text}`" in rule] or banned
    return named


def _files_named(rule: str, keywords: tuple[str, ...]) -> list[str]:
    known = technologies().spellings
    paths = _FILE.findall(rule) + [keyword for keyword in keywords if _FILE.fullmatch(keyword)]
    return [path for path in paths if path.lower() not in known]


def _files_of_its_language(rule: str) -> list[str]:
    known = technologies()
    names = [name.rstrip(".") for name in _NAME.findall(rule)[1:]]  # a first word may be the verb `Go`
    languages = {known.exact.get(name) or known.spellings.get(name.lower()) for name in names}
    return [f"*.{ending}" for ending, language in known.endings.items() if language in languages]
