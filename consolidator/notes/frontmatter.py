"""Reads frontmatter as people and clients really write it, and writes it as valid YAML.

A YAML parser rejects or silently cuts about one real memory file in nine, and turns text into dates and booleans.
Here a value is the rest of its line, unquoted only when one pair of quotes wraps all of it.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from consolidator.text.patterns import lazy

Value = str | list[str]

_BLOCK = lazy(r"\s*+---[ \t]*\r?\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)")
KEY_LINE = lazy(r"""([ \t]*+)["']?([\w][\w-]*+)["']? ?:(?:[ \t]++(.*))?$""")
_DOUBLE_QUOTED = lazy(r'"((?:[^"\\]++|\\.)*+)"')
_SINGLE_QUOTED = lazy(r"'((?:[^']|'')*+)'")
_LIST_ITEM = lazy(rf"\s*+({_DOUBLE_QUOTED.pattern}|{_SINGLE_QUOTED.pattern}|[^,]++)")
_BLOCK_SCALARS = (">", ">+", ">-", "|", "|+", "|-")
_UNSAFE_IN_YAML = lazy("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Document(NamedTuple):
    """A Markdown file in two parts: `head` is the frontmatter as it was written, and `body` the rest."""

    fields: dict[str, Value]
    """Keys under `metadata` stand beside the top-level ones, since clients move keys between the two."""
    head: str
    body: str

    def text(self, key: str) -> str:
        value = self.fields.get(key, "")
        return value if isinstance(value, str) else ", ".join(value)

    def items(self, key: str) -> list[str]:
        value = self.fields.get(key, [])
        return value if isinstance(value, list) else [item.strip() for item in value.split(",") if item.strip()]


@lru_cache(maxsize=8)
def parse(text: str) -> Document:
    block = _BLOCK.match(text)
    lines = [line.rstrip() for line in block[1].split("\n")] if block else []
    top = _mapping(lines)
    if not block or (block[1].strip() and not top):
        return Document({}, "", text)
    nested = _mapping(top.pop("metadata", ("", []))[1])
    fields = {key: _value(key, *raw) for key, raw in nested.items()}
    for key, raw in top.items():
        value = _value(key, *raw)
        if value or key not in fields:
            fields[key] = value
    return Document(fields, text[: block.end()], text[block.end() :])


def _mapping(lines: list[str]) -> dict[str, tuple[str, list[str]]]:
    """Each key of the outermost level, with the rest of its line and the lines below it."""
    found: dict[str, tuple[str, list[str]]] = {}
    below: list[str] = []
    depth = None
    for line in lines:
        match = KEY_LINE.match(line)
        if match and (depth is None or len(match[1]) <= depth):
            depth, below = len(match[1]), []
            found[match[2]] = (match[3] or "", below)
        elif line.strip() and not line.startswith("#"):
            below.append(line)
    return found


def _value(key: str, first: str, below: list[str]) -> Value:
    rest = [line.strip() for line in below]
    if not first and rest and rest[0].startswith("- "):
        return [unquote(line[2:].strip()) for line in rest if line.startswith("- ")]
    text = " ".join(rest if first in _BLOCK_SCALARS else [first, *rest]).strip()
    if text[:1] == "[" and text[-1:] == "]" and key not in ("name", "title", "description", "reminder"):
        return [unquote(item[1].strip()) for item in _LIST_ITEM.finditer(text[1:-1]) if item[1].strip()]
    return unquote(text)


def unquote(text: str) -> str:
    if not text.startswith(('"', "'")):
        return text
    if double := _DOUBLE_QUOTED.fullmatch(text):
        if "\\" not in text:
            return double[1]
        try:
            return str(json.loads(text, strict=False))
        except ValueError:
            return double[1].replace('\\"', '"')
    single = _SINGLE_QUOTED.fullmatch(text)
    return single[1].replace("''", "'") if single else text


def quote(text: str) -> str:
    return _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def render(fields: Mapping[str, Value]) -> str:
    lines = [
        f"{key}: {quote(value) if isinstance(value, str) else '[' + ', '.join(map(quote, value)) + ']'}"
        for key, value in fields.items()
    ]
    return "\n".join(["---", *lines, "---", ""])


def yaml_would_misread(value: str) -> bool:
    """Whether a YAML parser would reject this value, or read less of it than was written."""
    if not value or _DOUBLE_QUOTED.fullmatch(value) or _SINGLE_QUOTED.fullmatch(value):
        return False
    if re.fullmatch(r"\[.*\]|\{.*\}|[>|][+-]?", value):
        return False
    return value[0] in "\"'[]{}&*!|>%@`#," or ": " in value or " #" in value or value.endswith(":")
