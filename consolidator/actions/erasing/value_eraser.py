"""Takes a value out of a note's text and name, with the pieces of it that keywords and names were made of."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from consolidator.notes.markdown import LINK_TARGET
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.privacy.json_strings import change_text_or_json
from consolidator.privacy.known_value import KnownValue
from consolidator.text.prose import fold

_IN_A_NAME = "redacted"
_FIXED_NAMES = (INDEX, RETIRED_INDEX, "README.md")
_NAME_PREFIX = re.compile(r"\d{4}-\d\d-\d\d-|feedback_|")
_NAME_WORD = re.compile(r"[^\W_]+")
_WORD_LIST = re.compile(r"(?m)^([ \t]*(?:keywords|triggers|entities): *\[?)(.*?)(\]?)$")
_NAME_LINE = re.compile(r"(?m)^(name: )(.*)$")
_SHORTEST_CUT_WORD = 3


class ValueEraser:
    """Gives the same result for a file now and for its versions in git, so that the two stay in step."""

    def __init__(self, value: KnownValue) -> None:
        self._value = value
        self._new_names: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._pieces: dict[str, set[str]] = {}
        """The words that were taken out of each new name."""
        self._any_old_name = re.compile("(?!)")

    def learn_names(self, files: Iterable[tuple[str, str]]) -> None:
        """Chooses the new names. A name that was cut short is known by the text of its file, which holds the value."""
        files = list(files)
        taken = {fold(name) for name, _ in files}
        for name, text in files:
            if name in self._new_names or name in _FIXED_NAMES:
                continue
            stem, suffix = os.path.splitext(name) if name.lower().endswith(".md") else (name, "")
            new_stem = self._value.redact(stem, _IN_A_NAME)
            if suffix and self._value.is_in(text):
                new_stem = _without_words(new_stem, self._pieces_in(new_stem, text))
            if new_stem != stem:
                new, number = new_stem + suffix, 1
                while fold(new) in taken:
                    number += 1
                    new = f"{new_stem}-{number}{suffix}"
                taken.add(fold(new))
                self._new_names[name] = new
                self._pieces[new] = set(_NAME_WORD.findall(fold(name))) - set(_NAME_WORD.findall(fold(new)))
        self._links = {quote(old): quote(new) for old, new in self._new_names.items()} | self._new_names
        old_names = sorted((name for name in self._links if name.lower().endswith(".md")), key=len, reverse=True)
        self._any_old_name = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, old_names)) or '(?!)'})")

    def is_in(self, text: str) -> bool:
        return self._value.is_in(text) or (".md" in text and bool(self._any_old_name.search(text)))

    def new_name(self, name: str) -> str:
        if name not in self._new_names and self._value.is_in(name):
            return self._value.redact(name, _IN_A_NAME)
        return self._new_names.get(name, name)

    def new_text(self, text: str) -> str:
        """For the content of a file, which may be JSON."""
        return change_text_or_json(text, self.new_string)

    def new_string(self, text: str) -> str:
        if ".md" in text and self._any_old_name.search(text):
            text = self._with_new_links(text)
        if not self._value.is_in(text):
            return text
        if text.startswith("---"):
            text = self._without_pieces(text)
        return self._value.redact(text)

    def _with_new_links(self, text: str) -> str:
        text = self._any_old_name.sub(lambda old: self._links[old[0]], text)

        def relabelled(link: re.Match[str]) -> str:
            # The label of an entry's line in `MEMORY.md` is made from its name.
            pieces = self._pieces.get(link[2].rpartition("/")[2], set())
            return (
                f"[{_without_words(self._value.redact(link[1], _IN_A_NAME), pieces)}]({link[2]})" if pieces else link[0]
            )

        return re.sub(r"\[([^\[\]\n]*)\]\(([^()\n]*)\)", relabelled, text)

    def _without_pieces(self, note: str) -> str:
        def shorter_list(line: re.Match[str]) -> str:
            items = [item for item in line[2].split(", ") if not self._value.is_in(item)]
            kept = [item for item in items if not self._pieces_in(item, note)]
            return line[1] + ", ".join(kept) + line[3]

        def new_name(line: re.Match[str]) -> str:
            name = self._value.redact(line[2], _IN_A_NAME)
            return line[1] + _without_words(name, self._pieces_in(name, note))

        return _NAME_LINE.sub(new_name, _WORD_LIST.sub(shorter_list, note))

    def _pieces_in(self, name: str, note: str) -> set[str]:
        """The words of a name that can only have come from the value, since the rest of the note lacks them."""
        words = _NAME_WORD.findall(fold(_NAME_PREFIX.sub("", name, count=1)))
        pieces = {word for word in words if self._is_piece(word)}
        if not pieces:
            return pieces
        prose = LINK_TARGET.sub("", _NAME_LINE.sub("", _WORD_LIST.sub("", note)))
        return pieces - set(_NAME_WORD.findall(fold(self._value.redact(prose))))

    def _is_piece(self, word: str) -> bool:
        if word in self._value.words:
            return True
        # Japanese has no spaces, so a word may run into the value before it is cut.
        endings = (word, re.split(r"[^\x00-\x7f]", word)[-1])
        return any(
            len(ending) >= _SHORTEST_CUT_WORD and ending in whole for ending in endings for whole in self._value.words
        )


def _without_words(name: str, words: set[str]) -> str:
    if not words:
        return name
    start = len(name) - len(_NAME_PREFIX.sub("", name, count=1))
    rest = _NAME_WORD.sub(lambda word: _IN_A_NAME if fold(word[0]) in words else word[0], name[start:])
    return name[:start] + re.sub(f"{_IN_A_NAME}(?:[-_ ]{_IN_A_NAME})+", _IN_A_NAME, rest)
