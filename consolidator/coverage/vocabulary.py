"""Reads `triggers.toml`: the words that say when a skill is loaded, and the subjects that they can name."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Subject:
    """A field of work, such as testing, or a programming language."""

    names: re.Pattern[str]
    signs: re.Pattern[str]
    """Words that belong to it, but do not stand for all of it."""
    is_code: bool

    def is_in(self, text: str) -> bool:
        return bool(self.names.search(text) or self.signs.search(text))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("triggers.toml").read_text("utf-8"))


def _compiled(source: str) -> re.Pattern[str]:
    # Not `\b`, which does not hold between a Latin word and the Japanese that touches it.
    edge = r"(?:(?<![a-z0-9_])|(?![a-z0-9_]))"
    alternatives = "".join(source.split()).replace("_", "[ -]")
    return re.compile(f"{edge}(?:{alternatives}){edge}", re.IGNORECASE | re.ASCII)


@cache
def wording(name: str) -> re.Pattern[str]:
    return _compiled(_table()[name])


@cache
def subjects(section: str) -> list[Subject]:
    """`section` is `subjects` or `languages`."""
    return [
        Subject(_compiled(subject["names"]), _compiled(subject["signs"]), subject.get("is_code", True))
        for subject in _table()[section].values()
    ]
