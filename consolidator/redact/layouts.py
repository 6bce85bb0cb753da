"""Values that stand apart from their name: on the next line, in the next cell, or in a `value` field beside it."""

from consolidator.redact.names import ACCOUNT_WORDS, PASSWORD, Name
from consolidator.redact.spans import UNQUOTED, Span, compiled
from consolidator.redact.values import is_code, is_placeholder, is_unmistakable, looks_the_part, value_at

_QUOTE = r"""\\?["']?"""
_ENDING = r"(?:_(?:prod|dev|test|live|staging|production|base|\d))?"
NEXT_LINE = (
    r"(?P<rest>[^\n]{0,60}+)\n(?:[ \t>]{0,40}(?:```\w{0,12}|[-=]{3,80}+)?\r?\n){0,3}"
    rf"""[ \t>]{{0,40}}(?:- )?["'`“「]?(?P<value>{UNQUOTED}{{4,4000}}+)"""
    r"""["'`”」]?[,;]?[ \t]{0,40}(?:\r?\n|$|です)"""
)
BLOCK = r"""["']?: [|>][+-]?[ \t]*\r?\n(?P<indent>[+-]?[ \t]{1,40})"""
NEXT_CELL = rf"{_ENDING}[`*]{{0,3}}[ \t]{{0,60}}(?:[|│┃]|</t[dh]>\s{{0,40}}<td>)[ \t]{{0,60}}"
_LABEL = rf"""(?:name|key|variable){_QUOTE}[ \t]{{0,20}}[:=> ][ \t]{{0,20}}{_QUOTE}[\w./: -]{{0,100}}$"""
_FIELD = rf"(?:value|\bdefault){_QUOTE}[ \t]{{0,20}}[:=> ][ \t]{{0,20}}"
VALUE_AFTER = rf"""{_ENDING}(?=[\s"'\\,<])(?:(?!name\b|key\b|\n\n|/>|- )[^}}]){{1,160}}?{_FIELD}"""
VALUE_BEFORE = rf"""{_FIELD}(?=[^\s,]{{1,200}}+,?\s{{1,40}}{_QUOTE}(?:name|key)\b|"[^"\n]{{1,200}}+","(?:name|key)")"""


def find(text: str, lowered: str, name: Name) -> list[Span]:
    if name.word in ACCOUNT_WORDS:
        return []
    return (
        _block(text, name) or _field(text, lowered, name) or _next_cell(text, lowered, name) or _next_line(text, name)
    )


def _block(text: str, name: Name) -> list[Span]:
    """The lines of a block scalar in YAML."""
    opens_one = name.is_certain and text[name.end : name.end + 4].lstrip("\"'").startswith((": |", ": >"))
    match = compiled(BLOCK).match(text, name.end) if opens_one else None
    if match is None:
        return []
    spans, start = [], match.start("indent")
    while text.startswith(match["indent"], start):
        line = compiled(r"[^\s]+(?=[ \t]*\r?(?:\n|$))").match(text, start + len(match["indent"]))
        if line is None or is_placeholder(line[0]) or line[0].endswith(":"):
            break
        spans.append(line.span())
        start = text.find("\n", line.end()) + 1 or len(text)
    return spans


def _field(text: str, lowered: str, name: Name) -> list[Span]:
    """As in `{"name": "DB_PASSWORD", "value": ...}`, in either order, and its kin in YAML, XML and HCL."""
    start = max(0, name.start - 300)
    around = lowered[start : name.end + 200]
    if not name.is_certain or ("value" not in around and "default" not in around):
        return []
    if not compiled(_LABEL).search(lowered, max(0, name.start - 130), name.start):
        return []
    field = compiled(VALUE_AFTER).match(lowered, name.end)
    if field is None and compiled(rf"""{_ENDING}(?:[\s"'\\]|$)""").match(lowered, name.end):
        start = max(start, lowered.rfind("{", start, name.start), lowered.rfind("- ", start, name.start))
        field = compiled(VALUE_BEFORE).search(lowered, start, name.start)
    value = value_at(text, field.end(), len(text)) if field else None
    if value is None:
        return []
    word = value.text if value.is_quoted else value.text.partition("</")[0].rstrip(",}]")
    is_a_word = len(word) >= 4 and not is_placeholder(word) and (value.is_quoted or not is_code(word))
    is_secret = is_a_word and (name.kind == PASSWORD or " " not in word)
    return [(value.start, value.start + len(word))] if is_secret else []


def _next_cell(text: str, lowered: str, name: Name) -> list[Span]:
    if not any(border in text[name.end : name.end + 80] for border in ("|", "│", "┃", "</t")):
        return []
    border = compiled(NEXT_CELL).match(lowered, name.end)
    cell = border and compiled(r"`?([^\s`|<]{4,4000}+)`?[ \t]{0,200}(?:[|│┃\r\n]|</td>|$)").match(text, border.end())
    return [cell.span(1)] if cell and looks_the_part(name, cell[1]) else []


def _next_line(text: str, name: Name) -> list[Span]:
    lines = text[name.end : name.end + 300].split("\n", 5)[1:5]
    has_a_lone_word = any(len(line.lstrip("> -").split()) == 1 for line in lines)
    match = compiled(NEXT_LINE).match(text, name.end) if has_a_lone_word else None
    if match is None or match["value"].endswith(":"):
        return []
    rest, word = match["rest"].strip(), match["value"].rstrip(",;")
    ending = rest.strip("\"'`*\\ ")
    if ending in (":", "：", "=", "is", "is:", "は") and name.is_certain:
        is_secret = looks_the_part(name, word)
    else:
        announces = rest[:1] != "_" and ending.endswith(
            (":", "：", "below", "below.", "です", "です。", "ました", "ました。", "通り", "これ", "↓")
        )
        is_secret = (not ending or announces) and is_unmistakable(name, word)
    return [(match.start("value"), match.start("value") + len(word))] if is_secret else []
