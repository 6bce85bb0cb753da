"""Takes a note's Markdown apart into plain text with roles. Nothing in a note becomes a link, an image or a tag."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from consolidator.language.pasted import CODE, FENCE, line_kinds
from consolidator.notes.markdown import CODE_SPAN, LINK_TARGET, unescape

_MOST_LINES = 150
_LONGEST_LINE = 2000
_MARK = re.compile(r"(?P<heading>#{1,6} )|(?P<quote>> ?)|(?P<item>[-*] )|(?P<subitem> {2,8}[-*] )")
_LINK = re.compile(rf"{CODE_SPAN.pattern}|\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){{1,300}})\]{LINK_TARGET.pattern}")
_INLINE = re.compile(rf"{CODE_SPAN.pattern}|\*\*(?P<strong>[^*]{{1,200}})\*\*")


class Span(NamedTuple):
    """A stretch of a line, in one style."""

    role: Literal["text", "code", "strong"]
    text: str


class Block(NamedTuple):
    """A line of a note, without its Markdown marker."""

    role: str
    """`heading`, `quote`, `item`, `subitem`, `listing` or `text`."""
    text: str


def blocks(body: str) -> list[Block]:
    """One block for each line, without comments, and without the title, which the page shows already."""
    found: list[Block] = []
    lines = [line[:_LONGEST_LINE].rstrip() for line in body.split("\n")]
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        is_comment = line.startswith("<!--") and line.endswith("-->")
        is_title = not found and line.startswith("# ")
        if kind == CODE:
            found.append(Block("listing", line))
        elif kind == FENCE or not line or is_comment or is_title:
            continue
        elif mark := _MARK.match(line):
            found.append(Block(str(mark.lastgroup), line[mark.end() :]))
        else:
            found.append(Block("text", line))
    if len(found) > _MOST_LINES:
        return [*found[:_MOST_LINES], Block("text", "… The file has the rest.")]
    return found


def spans(line: str) -> Iterator[Span]:
    """A link is reduced to its label."""
    if "](" in line:
        line = _LINK.sub(lambda match: match["label"] or match[0], line)
    position = 0
    for match in _INLINE.finditer(line):
        yield Span("text", unescape(line[position : match.start()]))
        yield Span("strong", match["strong"]) if match["strong"] else Span("code", match[0].strip("`").strip())
        position = match.end()
    yield Span("text", unescape(line[position:]))
