"""Reads the patterns, tables and texts in `words/`. Unless a language is named, all of them count together."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from consolidator.language.phrase_search import FLAGS, PhraseSearch
from consolidator.language.wordlists import FOLDER, language_files

DEFAULT_LANGUAGE = "en"


@cache
def _sources() -> dict[str, dict[str, str]]:
    """The TOML of each name in each language. Parsing the files whole would slow every command down."""
    found: dict[str, dict[str, str]] = {}
    for language, content in language_files().items():
        for source in re.split(r"\r?\n(?=[a-z_]+ = )", content.decode())[1:]:
            found.setdefault(source.partition(" ")[0], {})[language] = source
    return found


@cache
def _by_language(name: str) -> dict[str, Any]:
    return {language: tomllib.loads(source)[name] for language, source in _sources()[name].items()}


def phrases(name: str) -> list[str]:
    return [phrase for listed in _by_language(name).values() for phrase in listed]


def pairs(name: str) -> list[tuple[str, str]]:
    return [(first, second) for listed in _by_language(name).values() for first, second in listed]


def any_of(name: str) -> str:
    """A regular expression for any of the list's phrases, to be made part of a larger one."""
    return f"(?:{'|'.join(phrases(name))})"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(any_of(name), FLAGS)


@cache
def _search(name: str) -> PhraseSearch:
    return PhraseSearch(phrases(name))


@lru_cache(maxsize=512)  # several finders ask the same of one sentence
def says(name: str, text: str) -> bool:
    """Whether `pattern(name)` is found in the text."""
    return _search(name).finds(text)


def language_of(text: str) -> str:
    for language, signs in _by_language("recognised_by").items():
        if any(re.search(sign, text) for sign in signs):
            return language
    return DEFAULT_LANGUAGE


def text_in(language: str, name: str) -> str:
    """Words that the product writes into a note: in the default language, if `language` lacks them."""
    texts: dict[str, list[str]] = _by_language(name)
    return texts.get(language, texts[DEFAULT_LANGUAGE])[0]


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
    for line in Path(FOLDER, "technologies.txt").read_text("utf-8").splitlines():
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
