"""Makes long texts that keep a pattern's loops busy and then let it fail, from the pattern's own parse tree."""

import re
from collections.abc import Iterator
from re import _compiler, _parser
from typing import Any, NamedTuple

_LETTERS = "a 1A.-_/\n\"'`\\[(<:=*,\t#あア港>])"
_LOOPS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")
_ONE_LETTER = ("IN", "ANY", "NOT_LITERAL")
_LONG_LOOP = 20
_SAMPLES = 6


class Pump(NamedTuple):
    lead: str
    unit: str
    tail: str = ""

    def text(self, length: int) -> str:
        return self.lead + self.unit * (length // len(self.unit)) + self.tail


def pumps_for(pattern: re.Pattern[str]) -> list[Pump]:
    """Each loop is fed after the text that leads to it, which is repeated too, for a search that starts anew."""
    found = [Pump("", unit) for unit in ("a", " ", "\n", "a ", "あ")]
    for lead, unit in _loops(_parser.parse(pattern.pattern, pattern.flags), ""):
        found += [Pump(lead, unit), Pump("", lead + unit), Pump("", lead)]
    return [pump._replace(tail=tail) for pump in dict.fromkeys(found) if pump.unit for tail in ("\0", "\n\0x")]


def _loops(tree: Any, lead: str) -> Iterator[tuple[str, str]]:
    for node in tree:
        for child in _children(node):
            yield from _loops(child, lead)
        if str(node[0]) in _LOOPS and node[1][1] > _LONG_LOOP:
            yield from ((lead, unit) for unit in _samples(node[1][2]))
        lead += _node_samples(node, tree.state)[0]


def _children(node: Any) -> list[Any]:
    kind, value = str(node[0]), node[1]
    if kind in (*_LOOPS, "SUBPATTERN", "ASSERT", "ASSERT_NOT"):
        return [value[-1]]
    return value[1] if kind == "BRANCH" else [value] if kind == "ATOMIC_GROUP" else []


def _samples(tree: Any) -> list[str]:
    choices = [_node_samples(node, tree.state) for node in tree]
    return list(dict.fromkeys("".join(texts[at % len(texts)] for texts in choices) for at in range(_SAMPLES)))


def _node_samples(node: Any, state: Any) -> list[str]:
    kind, value = str(node[0]), node[1]
    if kind == "LITERAL":
        return [chr(value)]
    if kind in _ONE_LETTER:
        letter = _compiler.compile(_parser.SubPattern(state, [node]))
        own = [chr(item) for name, item in value if str(name) == "LITERAL"] if kind == "IN" else []
        return list(filter(letter.match, [*_LETTERS, *own])) or ["a"]
    if kind in _LOOPS:
        return [text * value[0] for text in _samples(value[2])]
    if kind.startswith("ASSERT"):
        return [""]
    return [text for child in _children(node) for text in _samples(child)] or [""]
