"""Loads the word lists in `words/`. Each name is the union over all languages."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).with_name("words")


@cache
def _sources() -> dict[str, list[str]]:
    """The TOML of each list in each language. Parsing the files whole would slow every command down."""
    found: dict[str, list[str]] = {}
    for path in sorted(_FOLDER.glob("*.toml")):
        for source in re.split(r"\n(?=[a-z_]+ = )", path.read_text("utf-8"))[1:]:
            found.setdefault(source.partition(" ")[0], []).append(source)
    return found


@cache
def _values(name: str) -> list[Any]:
    return [tomllib.loads(source)[name] for source in _sources().get(name, [])]


@cache
def words(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for listed in _values(name) for word in listed.split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    alternatives = phrases(name)
    if not alternatives:
        raise KeyError(name)
    # ASCII, so that `\b` holds between a Latin word and the Japanese that touches it.
    return re.compile("|".join(f"(?:{alternative})" for alternative in alternatives), re.IGNORECASE | re.ASCII)


@cache
def groups(name: str) -> list[frozenset[str]]:
    return [frozenset(line.split()) for line in phrases(name)]


def phrases(name: str) -> list[str]:
    return [phrase for listed in _values(name) for phrase in listed]


def says(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


@dataclass(frozen=True)
class Technologies:
    """Each maps a way of naming a technology to its canonical name."""

    spellings: dict[str, str] = field(default_factory=dict)
    exact: dict[str, str] = field(default_factory=dict)
    programs: dict[str, str] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)

    def canonical(self, name: str) -> str:
        """For a name that is known to be a package or a query term, where case decides nothing."""
        return self.spellings.get(name.lower()) or self.exact.get(name.title()) or self.exact.get(name.upper()) or name


@cache
def technologies() -> Technologies:
    known = Technologies()
    for line in (_FOLDER / "technologies.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        forms = line.split(" | ")
        name = forms[0].lstrip("=")
        for form in forms:
            if form.startswith("="):
                known.exact[form[1:]] = name
            elif form.startswith("$"):
                known.programs[form[1:]] = name
            elif form.startswith("*."):
                known.endings[form[2:]] = name
            else:
                known.spellings[form.lower()] = name
    return known
