"""When a person changed one line on two machines, the note keeps both versions until they choose."""

from typing import NamedTuple

from consolidator.notes import frontmatter
from consolidator.notes.entry import with_block
from consolidator.notes.merging.pieces import Piece, body_pieces, head_pieces, joined
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

LABEL = "**Other version:** "
_MARK = lazy(r" <!-- instead of: ([0-9a-f]{8}) -->$")


class Clash(NamedTuple):
    """The lines that are in force, and the other machine's."""

    kept: str
    other: str


def _mark_of(text: str) -> str:
    return digest(text.strip())[:8]


def with_other_version(text: str, clash: Clash) -> str:
    """Below the lines that are in force or, if those are frontmatter, at the end."""
    block = (
        "\n".join(LABEL + line for line in clash.other.split("\n")) + f" <!-- instead of: {_mark_of(clash.kept)} -->"
    )
    document = frontmatter.parse(text)
    pieces = body_pieces(document.body)
    for at, piece in enumerate(pieces):
        if piece.text == clash.kept:
            return document.head + joined([*pieces[: at + 1], Piece(block), *pieces[at + 1 :]])
    return with_block(text, block)


def clashes_in(text: str) -> dict[str, Clash]:
    """By the lines that show each. `kept` is empty once those lines have been changed again."""
    if LABEL not in text:
        return {}
    document = frontmatter.parse(text)
    pieces = body_pieces(document.body)
    by_mark = {_mark_of(piece.text): piece.text for piece in (*head_pieces(document.head), *pieces)}
    found: dict[str, Clash] = {}
    lines: list[str] = []
    for piece in pieces:
        lines = [*lines, piece.text] if piece.text.startswith(LABEL) else []
        if lines and (mark := _MARK.search(piece.text)):
            other = "\n".join(line.removeprefix(LABEL) for line in lines).removesuffix(mark[0])
            found["\n".join(lines)] = Clash(by_mark.get(mark[1], ""), other)
            lines = []
    return found


def without_other_version(text: str, shown: str) -> str:
    return _with_lines_replaced(text, shown, "")


def with_other_version_chosen(text: str, shown: str) -> str:
    kept, other = clashes_in(text)[shown]
    if not kept:
        return _with_lines_replaced(text, shown, other)
    return _with_lines_replaced(without_other_version(text, shown), kept, other)


def _with_lines_replaced(text: str, old: str, new: str) -> str:
    padded = "\n" + text.removesuffix("\n") + "\n"
    before, found, after = padded.partition(f"\n{old}\n")
    if not found:
        return text
    if new:
        return f"{before}\n{new}\n{after}"[1:]
    if before.endswith("\n") and after[:1] in ("", "\n"):
        before = before[:-1]
    return f"{before}\n{after}"[1:]
