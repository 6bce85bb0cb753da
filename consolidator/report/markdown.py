"""Takes a note's Markdown apart into plain text with roles. Nothing in a note becomes a link, an image or a tag."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from consolidator.notes.markdown import CODE_SPAN, LINK_TARGET, unescape

_MOST_LINES = 150
_LONGEST_LINE = 2000
_FENCE = re.compile(r" {0,8}(```+(?=[^`]*$)|~~~+)")
_MARK = re.compile(r"(?P<heading>#{1,6} )|(?P<quote>> ?)|(?P<item>[-*] )|(?P<subitem> {2,8}[-*] )")
_LINK = re.compile(rf"{CODE_SPAN.pattern}|\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){{1,300}})\]{LINK_TARGET.pattern}")
_INLINE = re.compile(rf"{CODE_SPAN.pattern}|\*\*(?P<strong>[^*]{{1,200}})\*\*")


class Span(NamedTuple):
    role: Literal["text", "code", "strong"]
    text: str


class Block(NamedTuple):
    role: str
    """`heading`, `quote`, `item`, `subitem`, `listing` or `text`."""
    text: str


def blocks(body: str) -> list[Block]:
    """Less the title, which stands above them already."""
    found, fence = [], ""
    for line in (line[:_LONGEST_LINE].rstrip() for line in body.split("\n")):
        if (marker := _FENCE.match(line)) and marker[1].startswith(fence):
            fence = "" if fence else marker[1]
        elif fence:
            found.append(Block("listing", line))
        elif line and not (line.startswith("<!--") and line.endswith("-->")) and (found or not line.startswith("# ")):
            mark = _MARK.match(line)
            found.append(Block(str(mark.lastgroup), line[mark.end() :]) if mark else Block("text", line))
    return found[:_MOST_LINES] + [Block("text", "… The file has the rest.")] * (len(found) > _MOST_LINES)


def spans(line: str) -> Iterator[Span]:
    if "](" in line:
        line = _LINK.sub(lambda match: match["label"] or match[0], line)
    position = 0
    for match in _INLINE.finditer(line):
        yield Span("text", unescape(line[position : match.start()]))
        yield Span("strong", match["strong"]) if match["strong"] else Span("code", match[0].strip("`").strip())
        position = match.end()
    yield Span("text", unescape(line[position:]))
