"""Reads the plain word lists in `words/`. Hooks use it, so it finds them without a TOML parser or a pattern."""

import os

from consolidator.lightweight import cached

FOLDER = os.path.join(os.path.dirname(__file__), "words")


@cached()
def language_files() -> dict[str, bytes]:
    """Each language's file, by the language's code. A hook needs few of the lists, so nothing is decoded yet."""
    files = {}
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith(".toml"):
            with open(os.path.join(FOLDER, name), "rb") as file:
                files[name.removesuffix(".toml")] = file.read()
    return files


def _strings(name: str) -> list[str]:
    """The string `name` of every language that has it."""
    opening = f'\n{name} = "'.encode()
    found = []
    for content in language_files().values():
        start = content.find(opening)
        if start < 0:
            continue
        start += len(opening)
        if content.startswith(b'""', start):  # a string of several lines
            start += 2
        found.append(content[start : content.index(b'"', start)].decode())
    return found


@cached()
def word_list(name: str) -> list[str]:
    """The words of the string `name` in every language, in the order in which they are written."""
    return [word for text in _strings(name) for word in text.split()]


def phrase_table(name: str) -> list[tuple[str, str]]:
    """Each label and phrase of a string whose lines read `label: phrase, phrase`."""
    lines = (line.partition(": ") for text in _strings(name) for line in text.splitlines() if line)
    return [(label, phrase) for label, _, phrases in lines for phrase in phrases.split(", ")]


@cached()
def words(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in word_list(name))
