"""Reads the value of a `when:` line as people write it: `commit, push`, `before deploying`, `コミット前`."""

import unicodedata
from functools import cache

from consolidator.language.lexicon import pattern
from consolidator.language.wordlists import phrase_table
from consolidator.moments.table import general_moments, is_moment
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_SEPARATOR = lazy(r"[,、;|/・&+]")


def read_moments(value: str) -> tuple[list[str], list[str]]:
    """The moments that it names, and its items that name none."""
    value = unicodedata.normalize("NFKC", value).lower().partition(" #")[0]
    moments: list[str] = []
    unknown: list[str] = []
    for item in _SEPARATOR.split(value):
        bare = pattern("around_a_moments_name").sub(" ", item)
        words = [word.strip("[]`\"'.。") for word in bare.split()]
        name = " ".join(filter(None, words))
        found = [_moment(name)] if _moment(name) else list(map(_moment, name.split()))
        if found and all(found):
            moments += found
        elif item.strip("[] "):
            unknown.append(item.strip())
    return list(dict.fromkeys(moments)), unknown


def unknown_moment_message(item: str) -> str:
    return f"“{shorten(item, 40)}” is no moment. Use one or more of: {', '.join(general_moments())}."


def _moment(name: str) -> str:
    return name if is_moment(name) else _other_names().get(name, "")


@cache
def _other_names() -> dict[str, str]:
    return {name: moment for moment, name in phrase_table("moment_names")}
