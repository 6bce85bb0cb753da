"""Reads the plain word lists in `words/`. Hooks use it, so it finds them without a TOML parser or a pattern."""

import os
from functools import cache

FOLDER = os.path.join(os.path.dirname(__file__), "words")


@cache
def language_files() -> dict[str, str]:
    """The text of each language's file, by the language's code."""
    files = {}
    for name in sorted(os.listdir(FOLDER)):
        if name.endswith(".toml"):
            with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
                files[name.removesuffix(".toml")] = file.read()
    return files


@cache
def word_list(name: str) -> list[str]:
    """The words of the string `name` in every language, in the order in which they are written."""
    found: list[str] = []
    for text in language_files().values():
        rest = text.partition(f'\n{name} = "')[2]
        found += rest.removeprefix('""').partition('"')[0].split()
    return found


@cache
def words(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in word_list(name))
