"""Reads JSON settings, with comments where their owner allows them, and changes them without touching the rest."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from consolidator.text.patterns import lazy

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_TOKEN = lazy(rf"{_STRING}|{_COMMENT}|[][{{}},:]|[^][{{}},:\s/\"]+")


def comments_in(text: str) -> list[str]:
    return [found for found in re.findall(rf"{_STRING}|({_COMMENT})", text) if found]


def parse(text: str, comments: bool = False, trailing_commas: bool = False) -> Any:
    """A text that says nothing is an empty object. Raises `ValueError`, with the place in `text`."""

    def blanked(pattern: str, text: str) -> str:
        return re.sub(f"{_STRING}|({pattern})", lambda at: re.sub(r".", " ", at[0]) if at[1] else at[0], text)

    if comments:
        last = "".join(comments_in(text)[-1:])
        is_unclosed = last.startswith("/*") and not last[2:].endswith("*/")
        if not is_unclosed:  # an unclosed comment is left for the parser to refuse
            text = blanked(_COMMENT, text)
    if trailing_commas:
        text = blanked(r",(?=\s*[]}])", text)
    return json.loads(text) if text.strip() else {}


@dataclass
class _Member:
    """An array's item, or an object's key and value, with the spaces and comments on each side."""

    before: str
    key: str
    """As written, up to the value. Empty in an array."""
    value: str
    after: str = ""

    @property
    def name(self) -> str:
        return str(json.JSONDecoder().raw_decode(self.key)[0])


@dataclass
class _Container:
    members: list[_Member] = field(default_factory=list)
    closing: str = ""
    """What stands between the last member, or its comma, and the bracket."""
    has_trailing_comma: bool = False


def _split(text: str) -> _Container:
    """Cuts the text of one array or object into its members, losing no character."""
    container, depth, start = _Container(), 0, 1
    first = value = end = 0  # where the current member begins, where its value begins, and where it ends
    for token in _TOKEN.finditer(text, 1):
        mark = token[0][0]
        if mark == "/":
            continue
        if not depth and mark in ",]}":
            if first:
                rest = text[end : token.start()]
                container.members.append(_Member(text[start:first], text[first:value], text[value:end]))
                if mark == ",":
                    container.members[-1].after = rest
                else:
                    container.closing = rest
            else:
                container.closing, container.has_trailing_comma = text[start:-1], bool(container.members)
            start, first, value = token.end(), 0, 0
            continue
        first, end = first or token.start(), token.end()
        if not depth:  # of a key, a colon and a value, the value is the last to begin
            value = token.start()
        if mark in "[{":
            depth += 1
        elif mark in "]}":
            depth -= 1
    return container


def rewritten(text: str, old: Any, new: Any) -> str:
    """`text`, which reads as `old`, changed just enough to read as `new`."""
    tokens = [token for token in _TOKEN.finditer(text) if token[0][0] != "/"]
    if not tokens:
        return f"{text.rstrip()}\n{json.dumps(new, indent=2, ensure_ascii=False)}\n".lstrip()
    start, end = tokens[0].start(), tokens[-1].end()
    indent = re.search(r'(?m)^[ \t]+(?=")', text)
    return text[:start] + _Writer(indent[0] if indent else "  ").changed(text[start:end], old, new, 0) + text[end:]


class _Writer:
    def __init__(self, indent: str) -> None:
        self._indent = indent

    def _line(self, depth: int) -> str:
        return "\n" + self._indent * depth

    def _fresh(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", self._line(depth))

    def changed(self, text: str, old: Any, new: Any, depth: int) -> str:
        if old == new:
            return text
        if type(old) is not type(new) or not isinstance(old, dict | list):
            return self._fresh(new, depth)
        container = _split(text)
        match = self._match_keys if isinstance(old, dict) else self._match_items
        values, added = match(container.members, old, new, depth + 1)
        kept, comments = list[_Member](), ""
        for member, value in zip(container.members, values, strict=True):
            if value is None:
                comments = _joined(comments, member.before + member.after).rstrip()
            else:
                kept.append(_Member(_joined(comments, member.before), member.key, value, member.after))
                comments = ""
        closing = _joined(comments, container.closing)
        for key, value in added:
            # A comment at the end of the last line stays on that line.
            comments = closing.rstrip()
            closing = closing[len(comments) :] if kept else self._line(depth)
            kept.append(_Member(comments + self._line(depth + 1), key, self._fresh(value, depth + 1)))
        body = ",".join(member.before + member.key + member.value + member.after for member in kept)
        if container.has_trailing_comma and kept:
            body += ","
        body += closing
        return text[0] + (body if body.strip() else "") + text[-1]

    def _match_keys(
        self, members: list[_Member], old: Any, new: Any, depth: int
    ) -> tuple[list[str | None], list[tuple[str, Any]]]:
        """The new text of each member's value, or None to drop it, and the members to add."""
        counting = {member.name: member for member in members}  # of a key given twice, the last counts
        values: list[str | None] = []
        for member in members:
            name = member.name
            if name in new and counting[name] is member:
                values.append(self.changed(member.value, old[name], new[name], depth))
            else:
                values.append(member.value if name in new else None)
        return values, [(f"{json.dumps(name, ensure_ascii=False)}: ", new[name]) for name in new if name not in old]

    def _match_items(
        self, members: list[_Member], old: Any, new: Any, depth: int
    ) -> tuple[list[str | None], list[tuple[str, Any]]]:
        values: list[str | None] = []
        waiting = list(new)
        for index, (member, item) in enumerate(zip(members, old, strict=True)):
            is_dropped = waiting[:1] != [item] and len(old) - index > len(waiting)
            values.append(None if is_dropped else self.changed(member.value, item, waiting.pop(0), depth))
        return values, [("", item) for item in waiting]


def _joined(comments: str, rest: str) -> str:
    """Nothing may follow a line comment on its line."""
    needs_break = bool(comments) and not rest.lstrip(" \t\r").startswith("\n")
    return f"{comments}\n{rest}" if needs_break else comments + rest
