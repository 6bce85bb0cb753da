"""Keys that are split by a line break, or by joining strings in code."""

from consolidator.redact.spans import REDACTED, Span, compiled, positions
from consolidator.redact.values import looks_generated, looks_like_a_password

_PIECE = r"[\w+/-]++(?:\.[\w+/-]++)*+"
_NEXT_PIECE = (
    r"""(?:(?P<joined>\\?["'`](?:[ \t]{0,8}(?:\+|\.\.?|\|\||&)?[ \t]{0,8}(?:\\?\r?\n[ \t]{0,40}(?:\+ ?)?)?)\\?["'`])"""
    r"|[ \t]{0,2}\\?\r?\n[ \t>]{0,40})"
    rf"(?P<piece>{_PIECE}={{0,2}}+)(?(joined)(?=\\?[\"'`])|(?![\w(=$]|:\S|=?[\"']\w))"
)
_MAY_JOIN = ("\n", "\r", " \n", " \\", "\\", '"', "'", "`")


def remainders(text: str, spans: list[Span]) -> list[Span]:
    """What goes on after each of `spans`, and after a first half that was redacted before."""
    ends = {end for _, end in spans}.union(at + len(REDACTED) for at in positions(text, REDACTED))
    found: list[Span] = []
    for end in sorted(ends):
        if not found or end > found[-1][1]:
            found += _pieces_after(text, end)
    return found


def tokens(text: str, prefix: str, shape: str) -> list[Span]:
    """The pieces of each token that has the `shape` only once they are put together."""
    found: list[Span] = []
    done = 0
    for start in positions(text, prefix):
        if start >= done and not text[start - 1 : start].isalnum() and (first := compiled(_PIECE).match(text, start)):
            pieces = [first.span(), *_pieces_after(text, first.end())]
            done = pieces[-1][1]
            if len(pieces) > 1 and compiled(shape).match("".join(text[left:right] for left, right in pieces)):
                found += pieces
    return found


def _pieces_after(text: str, end: int) -> list[Span]:
    pieces = []
    while text.startswith(_MAY_JOIN, end) and (match := compiled(_NEXT_PIECE).match(text, end)):
        piece, end = match["piece"], match.end()
        is_short_end = len(piece) < 16 and piece.isalnum() and looks_like_a_password(piece) and not piece.islower()
        is_joined = match["joined"] and (match["joined"].strip("\\\"'` \t\r\n") or looks_like_a_password(piece))
        if not (is_joined or is_short_end or looks_generated(piece, shortest=10)):
            break
        pieces.append(match.span("piece"))
    return pieces
