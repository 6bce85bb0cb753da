"""Cuts a Markdown file into the pieces that merge as one: a line, a fenced block, or a quote with its source."""

from dataclasses import dataclass

from consolidator.language.pasted import FENCE, TEXT, line_kinds
from consolidator.notes import frontmatter
from consolidator.text.patterns import lazy

_HEADING = lazy(r"#{2,6} ")
_ROW = lazy(r"\s*+(?:[-*+] |\d{1,4}[.)] |\|)")


@dataclass
class Piece:
    """Some lines, with their place in the file."""

    text: str
    gap: int = 0
    """The blank lines before it."""
    is_heading: bool = False
    """What follows belongs to it. In frontmatter, that is so for each key of the top level."""

    @property
    def is_row(self) -> bool:
        """Of a list or a table."""
        return bool(_ROW.match(self.text))


def body_pieces(body: str) -> list[Piece]:
    lines = body.split("\n")
    pieces: list[Piece] = []
    gap, is_in_fence = 0, False
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        if is_in_fence or (pieces and not gap and kind == TEXT and _continues(pieces[-1].text, line)):
            pieces[-1].text += f"\n{line}"
        elif line.strip():
            pieces.append(Piece(line, gap, bool(_HEADING.match(line))))
            gap = 0
        else:
            gap += 1
        if kind == FENCE:
            is_in_fence = not is_in_fence
    if is_in_fence:
        pieces[-1].text = pieces[-1].text.rstrip("\n")
    return pieces


def _continues(text: str, line: str) -> bool:
    is_in_quote = text.rpartition("\n")[2].startswith(">")
    if line.startswith(">"):
        return is_in_quote or text.endswith((":", "："))
    return is_in_quote and line.startswith("<!-- session: ")


def head_pieces(head: str) -> list[Piece]:
    """Each key of the frontmatter, with the lines of its value."""
    pieces: list[Piece] = []
    for line in head.strip().split("\n")[1:-1]:
        if pieces and not frontmatter.KEY_LINE.match(line.rstrip()):
            pieces[-1].text += f"\n{line}"
        else:
            pieces.append(Piece(line, is_heading=not line[:1].isspace()))
    return pieces


def joined(pieces: list[Piece]) -> str:
    return "".join("\n" * piece.gap + piece.text + "\n" for piece in pieces)
