"""Judges whether a skill is loaded on every occasion that an entry is for.

The ways to narrow a trigger cannot be listed, so the harmless words are: any other word narrows it, unless the
reminder has that word too.
"""

import re
import unicodedata
from dataclasses import dataclass

from consolidator.coverage.vocabulary import Subject, subjects, wording
from consolidator.language.stance import terms_in
from consolidator.model import Note
from consolidator.notes import frontmatter
from consolidator.text.patterns import HAN, KATAKANA, lazy
from consolidator.text.prose import flatten, sentences

_PROSE_KEYS = ("description", "when_to_use", "when-to-use", "whenToUse", "trigger", "triggers", "scope", "applies_to")
_PATH_KEYS = ("paths", "globs", "applyTo")
_LONGEST_TRIGGER = 4000
"""A longer one is not judged, and counts as narrower."""
_EVERY_FILE = ("*", "**", "**/*", "**/*.*")
_ASIDE = lazy(r"[:;()\[\]【】]|\s[—–-]\s|—")
_CONJUNCTION = lazy(
    rf"(?i)\b(?:and/or|or|and)\b|&|または|又は|もしくは|および|及び|・|たり|(?<=[{HAN}{KATAKANA}a-z]) ?[やと](?!き|し)"
)
_SEPARATOR = lazy(rf"{_CONJUNCTION.pattern}|[,、]")
_LISTED_WORD = rf"(?:[A-Za-z][\w-]{{0,40}}+|[{HAN}{KATAKANA}]{{1,40}}+)"
_LAST_JOINT = r"(?:,? (?:or|and) (?:the |an? |in )?|や|と|または|・)"
_LIST = lazy(rf"{_LISTED_WORD}(?:(?:, |、){_LISTED_WORD}){{0,9}}{_LAST_JOINT}{_LISTED_WORD}")
_LAST_WORD = lazy(rf"[{HAN}{KATAKANA}A-Za-z0-9 ]{{1,40}}$")
_OBJECT_BEFORE_ALL = lazy(r"(?i)^((?:always |never |do not )?\w+) [^,;]{1,80}(?=\b(?:every|each|all|any) )")
_NAME_OR_PATH = lazy(r"(?<=\w )[A-Z]|\w/|\*\.|\.\w")


@dataclass(frozen=True)
class Trigger:
    """When a skill is loaded. An empty one limits nothing."""

    prose: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([*self.prose, ", ".join(self.paths)]).strip()


def trigger_of(skill: str) -> Trigger:
    document = frontmatter.parse(skill)
    prose = [flatten(document.text(key)) for key in _PROSE_KEYS] + _stated_scope(document.body)
    paths = [frontmatter.unquote(path) for key in _PATH_KEYS for path in document.items(key)]
    return Trigger(tuple(filter(None, prose)), () if set(paths) & set(_EVERY_FILE) else tuple(paths))


def _stated_scope(body: str) -> list[str]:
    """An agent that has loaded the skill still follows it only where it says that it applies."""
    said = [sentence for paragraph in body.split("\n\n") for sentence in sentences(flatten(paragraph))]
    return [sentence for sentence in said if wording("states_its_scope").search(sentence)]


def narrowing(trigger: Trigger, entry: Note) -> str:
    """The part of the trigger that leaves out some of the entry's occasions, or nothing if none does."""
    if trigger.paths and not _stays_within(entry, trigger.paths):
        return ", ".join(trigger.paths)
    if len(str(trigger)) > _LONGEST_TRIGGER:
        return str(trigger)
    occasions = _occasions(entry)
    for text in trigger.prose:
        for sentence in sentences(text.replace(entry.reminder, "")):
            for part in _parts(sentence):
                if not (_lists_the_keywords(part, entry) or all(_includes(part, one) for one in occasions)):
                    return sentence
    return ""


def _parts(sentence: str) -> list[str]:
    """Each must take in the entry: also what stands in brackets, or follows a finished list after a comma."""
    parts = []
    for part in _ASIDE.split(wording("examples").sub("", _normalised(sentence))):
        joints = list(_CONJUNCTION.finditer(part))
        comma = part.find(",", joints[-1].end()) if joints else -1
        parts += [part] if comma < 0 else [part[:comma], part[comma + 1 :]]
    return parts


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").strip()


def _stays_within(entry: Note, globs: tuple[str, ...]) -> bool:
    """Whether the reminder speaks of paths, and only of those that one of the globs stands for."""
    named = re.findall(r"[\w.*-]{0,100}+/[\w./*-]*|\*\.\w+", entry.reminder, re.ASCII)
    allowed = {_plain_path(glob) for glob in globs}
    return bool(named) and all(_plain_path(path) in allowed for path in named)


def _plain_path(glob: str) -> str:
    return re.sub(r"^(?:\./|\*\*/)|(?:/\*\*)?(?:/\*)?/?\.?$", "", glob)


def _lists_the_keywords(part: str, entry: Note) -> bool:
    """As the skill that `promote` writes does: it is then loaded whenever the reminder would be shown."""
    listed = {_normalised(item).strip(" .。") for item in part.split(",")}
    return len(listed) > 1 and listed >= {_normalised(cue) for cue in entry.keywords + entry.triggers} != set()


@dataclass(frozen=True)
class _Occasion:
    """One situation that an entry is for."""

    text: str
    terms: frozenset[str]
    subjects: list[Subject]

    @property
    def is_about_code(self) -> bool:
        return all(subject.is_code for subject in self.subjects)

    def foreign_terms(self, text: str) -> set[str]:
        """The terms of a trigger that neither the reminder nor its subjects account for."""
        for subject in self.subjects:
            text = subject.names.sub(" ", text)
        terms = _content(text) - self.terms
        return {term for term in terms if term.isascii() or len(term) < 2 or term not in self.text}


def _occasions(entry: Note) -> list[_Occasion]:
    """`Lint before committing or pushing` has two, and a skill must be loaded for both."""
    reminder = _normalised(entry.reminder)
    found = []
    for listing in _LIST.finditer(reminder):
        for member in filter(str.strip, _SEPARATOR.split(listing[0])):
            text = f"{reminder[: listing.start()]} {member} {reminder[listing.end() :]}"
            left_out = terms_in(reminder) - terms_in(text)
            found.append(_occasion(text, [word for word in entry.keywords if not terms_in(word) & left_out]))
    return found or [_occasion(reminder, entry.keywords)]


def _occasion(text: str, keywords: list[str]) -> _Occasion:
    """Keywords tell the subject of a reminder that does not, but they never confine it to one language."""
    about = [subject for subject in subjects("subjects") if subject.is_in(text)]
    if not about and not wording("everywhere").search(text):
        about = [subject for subject in subjects("subjects") if 2 * sum(map(subject.is_in, keywords)) > len(keywords)]
    languages = [language for language in subjects("languages") if language.is_in(text)]
    # In `Put the request id in every log line`, the request id is what is asked for, and limits nothing.
    terms = terms_in(_OBJECT_BEFORE_ALL.sub(r"\1 ", text))
    return _Occasion(text, terms, about + languages if len(languages) == 1 else about)


def _without(text: str, *names: str) -> str:
    for name in names:
        text = wording(name).sub(" ", text)
    return text


def _content(text: str) -> set[str]:
    # `Go` and `IT` are also words that say nothing.
    names = re.findall(r"(?<![A-Za-z])(?:Go|IT|US)(?![A-Za-z])", text)
    return {*terms_in(_without(text, "everywhere", "about_the_skill", "making", "code")), *names}


def _includes(part: str, occasion: _Occasion) -> bool:
    """Whether one of the alternatives that a part of a trigger lists takes in the whole occasion."""
    if wording("excluding").search(part):
        return False
    part = _without(part, "everywhere")
    if any(language.names.search(part) for language in subjects("languages")) and not _has_language(part, occasion):
        return False
    alternatives = _alternatives(part)
    if not alternatives or _lists_contents(alternatives, occasion):
        return True
    for index, alternative in enumerate(alternatives):
        if _takes_in(alternative, occasion) and not any(
            _limits_its_neighbours(other, at < index, occasion) for at, other in enumerate(alternatives) if at != index
        ):
            return True
    return False


def _lists_contents(alternatives: list[str], occasion: _Occasion) -> bool:
    """`levels, formats and redaction` tells what a skill on logging holds, and not when it is loaded."""
    is_about_a_subject = any(subject not in subjects("languages") for subject in occasion.subjects)
    return (
        is_about_a_subject and len(alternatives) > 2 and not any(_content(_without(a, "aspects")) for a in alternatives)
    )


def _has_language(part: str, occasion: _Occasion) -> bool:
    return any(language in occasion.subjects and language.names.search(part) for language in subjects("languages"))


def _alternatives(part: str) -> list[str]:
    """Those that name something. In `writing or reviewing tests`, the first verb shares the object of the second."""
    is_list = _CONJUNCTION.search(part) or part.count(",") > 1 or "、" in part
    found, shares_a_verb = [], False
    pieces = _SEPARATOR.split(part) if is_list else [part]
    for piece in pieces:
        if not _content(piece) and not wording("code").search(piece):
            shares_a_verb = shares_a_verb or wording("making").search(piece) is not None
            continue
        rest = _without_verb(piece) if shares_a_verb else piece
        found.append(rest if _content(rest) or wording("code").search(rest) else piece)
    return found


def _without_verb(text: str) -> str:
    return re.sub(rf"(?i)^\W*(?:(?:use )?when(?:ever)? (?:you )?)?{wording('other_tasks').pattern}", "", text)


def _is_known(text: str) -> bool:
    """Whether it names nothing but subjects."""
    for subject in subjects("subjects"):
        text = subject.signs.sub(" ", subject.names.sub(" ", text))
    return not _content(text)


def _takes_in(alternative: str, occasion: _Occasion) -> bool:
    if not _content(alternative):  # it names all code
        return occasion.is_about_code
    return not occasion.foreign_terms(_without(alternative, "only"))


def _limits_its_neighbours(alternative: str, comes_first: bool, occasion: _Occasion) -> bool:
    """As `in checkout` does in `logs or metrics in checkout`, and `billing` in `billing metrics and logs`."""
    if not occasion.foreign_terms(alternative):
        return False
    if any(occasion.foreign_terms(word) for word in wording("one_part").findall(alternative)):
        return True
    if wording("only").search(alternative) or _NAME_OR_PATH.search(_without_known(alternative)):
        return True
    if any(map(occasion.foreign_terms, _qualifiers(alternative, comes_first))):
        return True
    return comes_first and len(_content(alternative)) > 1 and not _is_known(_without_verb(alternative))


def _qualifiers(alternative: str, comes_first: bool) -> list[str]:
    """What follows each preposition, and what precedes each particle."""
    found = []
    for link in wording("qualifying").finditer(alternative):
        before, after = alternative[: link.start()], alternative[link.end() :]
        if link[0].isascii():
            found.append(after)
        elif word := _LAST_WORD.search(before):
            # In `ログやメトリクスの規約`, the word before the particle is only the next in the list.
            is_listed = not comes_first and not _content(before[: word.start()])
            if not is_listed or link[0] == "で":
                found.append(word[0])
            elif link[0] == "の":
                found.append(after)
    return found


def _without_known(text: str) -> str:
    for subject in subjects("subjects") + subjects("languages"):
        text = subject.names.sub("x", text)
    return text
