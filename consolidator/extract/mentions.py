"""Finds the sentences of a session that say most about an entity."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from consolidator.extract.excerpts import is_announcement, prompt_sentences, statements_in
from consolidator.extract.facts import Entity, Mention
from consolidator.language.lexicon import says, technologies
from consolidator.language.nouns import content_words
from consolidator.language.speech import without_openers
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy
from consolidator.text.prose import weight

_LINES_READ = 20
_FROM_EACH = 2
_SHORTEST = 30
_LONGEST = 300
_SUBJECT_WITHIN = 30
_FULL_STOPS = (".", "。")
# Files that are about everything, so that what is said of them has nothing in common.
_GENERAL_FILE = lazy(
    r"(?i)(?:readme|changelog|release-?notes)\b"
    r"|(?:claude|agents|gemini|skill|memory|todo|index|main)\."
)


class Mentions:
    """The prompts and replies of one session, each joined into one text."""

    def __init__(self, prompts: str, replies: str, project: str) -> None:
        self._prompts, self._replies, self._project = prompts, replies, project
        self._lowered_prompts, self._lowered_replies = prompts.lower(), replies.lower()

    def entity(self, name: str, kind: str) -> Entity:
        """With the sentences that explain it or, if there are none, one in which the user asks for something."""
        if name.lower() == self._project or _is_too_general(name, kind):
            return Entity(name, kind)
        forms = _forms(name, kind)
        asked = [
            sentence.removeprefix("- ")
            for line in _lines_naming(forms, self._prompts, self._lowered_prompts)
            for sentence in prompt_sentences(line)
            if _is_about(forms, sentence) and not says("asks_for_a_chore", without_openers(sentence))
        ]
        told = [
            statement.text
            for line in _lines_naming(forms, self._replies, self._lowered_replies)
            for statement in statements_in(line)
            if _is_about(forms, statement.text) and _explains(forms, statement.text)
        ]
        said = [Mention(sentence, "user") for sentence in dict.fromkeys(asked) if says("explains", sentence)]
        # What the agent says last has survived the session.
        said = said[:_FROM_EACH] + [Mention(sentence, "agent") for sentence in dict.fromkeys(told)][-_FROM_EACH:]
        if kind == "file":
            said = [mention for mention in said if not _names_another_file(name, mention.text)]
        if not said and asked and kind != "term":
            said = [Mention(asked[0], "user")]
        return Entity(name, kind, said=said)


def _is_too_general(name: str, kind: str) -> bool:
    """Whether it is part of so much work that the sentences about it would have nothing in common."""
    if kind == "term" and " " not in name and (name.isascii() or len(name) < 4):
        return True
    if kind in ("term", "technology"):
        return name.lower() in words("general_technologies")
    return _GENERAL_FILE.match(posixpath.basename(name)) is not None


@lru_cache(maxsize=1024)
def _forms(name: str, kind: str) -> tuple[str, ...]:
    """Its spellings, in lower case unless only the case tells it from an everyday word."""
    known = technologies()
    forms = [posixpath.basename(name) if kind == "file" else name]
    if kind == "technology":
        forms += [form for form, canonical in known.spellings.items() if canonical == name]
    return tuple(dict.fromkeys(form if form in known.exact else form.lower() for form in forms))


def _places(forms: tuple[str, ...], text: str, lowered: str = "") -> Iterator[int]:
    """Where the name stands as a word of its own, and not inside a path or a longer name. The last come first."""
    lowered = lowered or text.lower()
    for form in forms:
        # Lower case can change the length of a text, and with it every position.
        haystack = lowered if form == form.lower() and len(lowered) == len(text) else text
        at = len(haystack)
        while (at := haystack.rfind(form, 0, at)) >= 0:
            before, after = haystack[max(at - 1, 0) : at], haystack[at + len(form) : at + len(form) + 2]
            is_joined = re.match(r"[\w.-]" if "." in form else r"[\w./-]", before, re.ASCII)
            if not is_joined and not re.match(r"[^\Ws]|s\w|[./-]\w", after, re.ASCII):
                yield at


def _lines_naming(forms: tuple[str, ...], text: str, lowered: str) -> list[str]:
    starts = sorted({text.rfind("\n", 0, at) + 1 for at in islice(_places(forms, text, lowered), _LINES_READ)})
    return [text[start : start + 3000].partition("\n")[0] for start in starts]


def _is_about(forms: tuple[str, ...], sentence: str) -> bool:
    """Whether it names the entity, says more than the name, and can be read by itself."""
    if not _SHORTEST <= weight(sentence) <= _LONGEST or not sentence.endswith(_FULL_STOPS) or "://" in sentence:
        return False
    if next(_places(forms, sentence), None) is None or says("continues_a_talk", without_openers(sentence)):
        return False
    return len(set(content_words(sentence))) >= 2


def _names_another_file(path: str, sentence: str) -> bool:
    """Whether the file's name stands in the sentence with some other folder."""
    folder, name = posixpath.split(path)
    return f"/{name}" in sentence and f"{posixpath.basename(folder)}/{name}" not in sentence


def _explains(forms: tuple[str, ...], sentence: str) -> bool:
    """Whether the agent says how the entity works, and not how the work on it stands."""
    is_subject = weight(sentence[: min(_places(forms, sentence))]) <= _SUBJECT_WITHIN
    if not is_subject or is_announcement(sentence):
        return False
    return says("explains", sentence) and not says("reports_progress", sentence)
