"""Spells out what a pattern's matches must hold, to prove that a shortcut skips none of them."""

from itertools import product
from re import _parser

ANYTHING = "\0"


def skeletons(pattern):
    """One text for each way through its alternatives. `ANYTHING` stands for each part that is not fixed."""
    return _of_sequence(_parser.parse(pattern))


def _of_sequence(nodes):
    return {"".join(parts) for parts in product(*(_of_node(str(kind), value) for kind, value in nodes))}


def _of_node(kind, value):
    if kind == "LITERAL":
        return {chr(value)}
    if kind == "SUBPATTERN":
        return _of_sequence(value[-1])
    if kind == "BRANCH":
        return set().union(*map(_of_sequence, value[1]))
    return {ANYTHING}


def needs_more_than_ascii(pattern):
    return _any_needs_more(_parser.parse(pattern))


def _any_needs_more(nodes):
    return any(_needs_more(str(kind), value) for kind, value in nodes)


def _needs_more(kind, value):
    if kind in ("LITERAL", "RANGE"):
        return (value if kind == "LITERAL" else value[0]) > 127
    if kind == "IN":
        return all(_needs_more(str(name), item) for name, item in value)
    if kind == "BRANCH":
        return all(map(_any_needs_more, value[1]))
    is_required = kind in ("SUBPATTERN", "ASSERT") or (kind.endswith("_REPEAT") and value[0] > 0)
    return is_required and _any_needs_more(value[-1])
