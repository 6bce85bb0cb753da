"""Reads the plain word lists in `words/`. Hooks use it, so it finds them without a TOML parser or a pattern."""

import os
from functools import cache

FOLDER = os.path.join(os.path.dirname(__file__), "words")


@cache
def language_files() -> dict[str, bytes]:
    """Each language's file, by the language's code. A hook needs few of the lists, so nothing is decoded yet."""
    files = {}
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith(".toml"):
            with open(os.path.join(FOLDER, name), "rb") as file:
                files[name.removesuffix(".toml")] = file.read()
    return files


@cache
def word_list(name: str) -> list[str]:
    """The words of the string `name` in every language, in the order in which they are written."""
    opening = f'\n{name} = "'.encode()
    found: list[str] = []
    for content in language_files().values():
        start = content.find(opening)
        if start < 0:
            continue
        start += len(opening)
        if content.startswith(b'""', start):  # a string of several lines
            start += 2
        found += content[start : content.index(b'"', start)].decode().split()
    return found


@cache
def words(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in word_list(name))
