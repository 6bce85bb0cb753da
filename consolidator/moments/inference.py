"""Infers from a rule's words when it is needed, which is not every moment that it mentions."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from consolidator.language.keywords import stems_of, words_of
from consolidator.language.lexicon import pattern, says, technologies
from consolidator.language.wordlists import word_list
from consolidator.moments import table
from consolidator.moments.actions import moments_of_command, moments_of_path
from consolidator.moments.phrases import moments_in
from consolidator.text.patterns import lazy

_OPENERS = stems_of("before_a_rules_verb")
_BEFORE_AN_ACT = stems_of("leads_to_an_act")
_SHELL_PROGRAMS = frozenset(word_list("shell_programs"))
_IN_THE_BRIEF = (table.ALWAYS, table.STYLE)
_CLAUSE_END = lazy(r"[,，、。!?]|\.(?!\w)")
_SECOND_THOUGHT = lazy(r"[;；]|: | [—–-] ")
_ASIDE = lazy(r"\([^()]*\)|（[^（）]*）")
_FILE = lazy(r"(?<![\w/.*-])(?:[\w.*-]++/)*+(?:[\w.*-]{0,80}\.[a-z]{2,7}(?![\w/(])|(?<=/)\**(?![\w.]))", re.ASCII)
_CODE = lazy(r"`([^`]{2,60})`")
_NAME = lazy(r"[A-Za-z][\w+#.-]*", re.ASCII)
_MOST_TRIGGERS = 6


class Inferred(NamedTuple):
    """Rows of the table of moments, and commands and paths that the rule itself names."""

    moments: tuple[str, ...]
    triggers: tuple[str, ...]


@lru_cache(maxsize=2048)
def infer(rule: str, keywords: tuple[str, ...] = ()) -> Inferred:
    """A condition or a time that the rule states comes first, then its subject, then what its keywords agree on."""
    rule = _ASIDE.sub(" ", rule[:600])
    if condition := _condition(rule):
        # `When CI fails, reproduce it before pushing` is not needed at every push.
        moments = _moments_of_clause(condition) or [m for m in _subject(rule) if _is_narrow(m) or m in _IN_THE_BRIEF]
        moments = list(dict.fromkeys(_acts_restricted(rule.replace(condition, " ")) + moments))
    elif moments := _stated_time(rule):
        return Inferred(tuple(moments), ())
    else:
        moments = _subject(rule) or _agreed_by(keywords)
    if any(moment != table.STYLE and not _is_narrow(moment) for moment in moments):
        return Inferred(tuple(moments), ())
    if banned := _commands_ruled_out(rule):
        return Inferred((), tuple(banned[:_MOST_TRIGGERS]))
    triggers = _commands_among([*_CODE.findall(rule), *keywords]) + _files_named(rule, keywords)
    if not triggers and moments in ([], [table.STYLE]):
        triggers = _files_of_its_language(rule)
    triggers = list(dict.fromkeys(triggers))[:_MOST_TRIGGERS]
    if not (moments or triggers):
        moments = [table.ALWAYS if says("about_the_conversation", rule.replace(condition, "")) else table.TOPIC]
    return Inferred(tuple(moments), tuple(triggers))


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


def _order(clause: str, openers: frozenset[str] = _OPENERS) -> list[str]:
    """The clause's stems from its verb on."""
    words = words_of(clause)
    while words and words[0] in openers:
        del words[0]
    return words


def _condition(rule: str) -> str:
    """The clause that limits the rule to one situation, unless that is a situation of every day."""
    found = pattern("limits_a_rule").search(rule)
    return found[0] if found and not says("everyday_condition", found[0]) else ""


def _acts_restricted(order: str) -> list[str]:
    """`Only push when I ask` is needed at every push, since that is when its condition has to be checked."""
    return [moment for moment in _subject(order) if moment in table.acts()] if says("restricts_an_act", order) else []


def _stated_time(rule: str) -> list[str]:
    """As in `before you push` and `コミットする前に`."""
    lists = [name for name in ("sets_a_deadline", "sets_a_time") if says(name, rule)]
    clauses = [clause for name in lists for clause in pattern(name).findall(rule)]
    return next(filter(None, map(_moments_of_clause, clauses)), [])


def _moments_of_clause(clause: str) -> list[str]:
    words = _order(clause, _OPENERS | _BEFORE_AN_ACT)
    narrow = list(filter(_is_narrow, moments_in("moment_subjects", words)))
    # `before committing a migration` is about the migration, and `before committing or pushing` about both acts.
    return narrow[:1] or moments_in("moment_acts", words)


def _subject(rule: str) -> list[str]:
    """The first moment that the rule names, and every narrow case. A second thought counts only in their absence."""
    for part in _SECOND_THOUGHT.split(rule):
        clauses = _CLAUSE_END.split(part)
        named = [moment for clause in clauses if clause for moment in moments_in("moment_subjects", _order(clause))]
        if not named:
            continue
        narrow = list(filter(_is_narrow, named))
        first = [moment for moment in named if moment != table.STYLE][:1] or named[:1]
        if first and first[0] in table.acts():  # as in `never commit or push`
            first += [moment for moment in named if moment in table.acts() and not _is_narrow(moment)]
        if narrow and first[0] in (table.ALWAYS, *table.general(narrow)):
            first = [moment for moment in first[1:] if moment not in table.general(narrow)]
        if first or narrow:
            return list(dict.fromkeys(first + narrow))
    return []


def _is_narrow(moment: str) -> bool:
    return "." in moment and moment != table.STYLE


def _agreed_by(keywords: tuple[str, ...]) -> list[str]:
    votes = [moment for keyword in keywords for moment in moments_in("moment_subjects", words_of(keyword))]
    return [moment for moment, count in Counter(votes).most_common(1) if count >= 2] if votes else []


def _commands_among(texts: list[str]) -> list[str]:
    return [text for text in texts if len(text.split()) > 1 and text.split()[0] in technologies().programs]


def _commands_ruled_out(rule: str) -> list[str]:
    """Of two tools, it is the forbidden one that needs the warning. Git is never forbidden as a whole."""
    names, programs = dict.fromkeys(_names_in(rule)), technologies().programs
    tools = [name for name in names if name in programs and name not in ("git", "gh", "pre-commit")]
    plain = [name for name in names if name in _SHELL_PROGRAMS]
    if not (tools or plain):
        return []
    from consolidator.language.stance import as_term, stance_of  # slow to import, and few rules name a program

    unwanted = stance_of(rule).unwanted
    banned = [tool for tool in tools if as_term(tool) in unwanted and stance_of(tool).names_a_tool]
    banned += [name for name in plain if as_term(name) in unwanted and name not in banned]
    return [text for text in _commands_among(_CODE.findall(rule)) if text.split()[0] in banned] or banned


def _names_in(rule: str) -> list[str]:
    return [name.rstrip(".") for name in _NAME.findall(rule)]


def _files_named(rule: str, keywords: tuple[str, ...]) -> list[str]:
    known = technologies().spellings
    paths = _FILE.findall(rule) + list(filter(_FILE.fullmatch, keywords))
    return [path for path in paths if path.lower() not in known]


def _files_of_its_language(rule: str) -> list[str]:
    known = technologies()
    names = _names_in(rule)[1:]  # a first word may be the verb `Go`
    languages = {known.exact.get(name) or known.spellings.get(name.lower()) for name in names} - {None}
    return [f"*.{ending}" for ending, language in known.endings.items() if language in languages] if languages else []
