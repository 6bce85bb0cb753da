"""Cuts notes and messages into passages short enough to be about one thing. It needs no model."""

from collections.abc import Iterator
from itertools import islice
from math import ceil

from consolidator.model import Note
from consolidator.notes.markdown import LINK_TARGET, outside_code, unescape
from consolidator.notes.pages.kinds import KINDS
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, sentences, weight

_LENGTH = 240
# For each author of a message: the length under which it says nothing by itself, and how many passages are taken.
_MESSAGE_LIMITS = {"prompt": (16, 8), "reply": (80, 4)}
_SHORTEST_ON_A_PAGE = 16
_MOST_ON_A_PAGE = 200
_LINE_MARKS = lazy(r"^[\s>#*+-]*(?:\d{1,3}[.)] )?")
_MARKUP = lazy(r"<!--(?:(?!<!--).)*?-->|https?://\S+|\*\*|[`|\[\]]|[-=:─]{3,}")
# What every entry says in the same words.
_LABEL = lazy(
    r"^(?:reminder|keywords|triggers|when):.*|^\*\*(?:Needs words|Scope):.*|^.* said:$"
    r"|^\*\*[^*]{1,24}:\*\*(?: On [\d-]{10} the user saved this \w+(?: again)?[.:]?)?"
)
# What a generated page says in the same words as every other: headings, bylines, links and lists of files.
_BOILERPLATE = lazy(
    r"^(?:#|- (?:Files|Edited after the last commit):|- (?:`|[\d-]{10} )|And \d+ more|[\d-]{10} \d\d:\d\d )"
    r"|^- The record ends |.*\]\((?!http)|.*none was given in that message\.$"
)


def of_note(note: Note) -> list[str]:
    """The first is its headline, which for an entry is the reminder."""
    lines = outside_code(note.body)
    if note.id and note.is_page:
        heads = [] if KINDS[note.kind].is_hub else [note.title]
        lines = [line for line in lines if not _BOILERPLATE.match(line)]
    else:
        heads = [note.headline, note.description]
    body = _passages([_LABEL.sub("", LINK_TARGET.sub("", line)) for line in lines], _SHORTEST_ON_A_PAGE)
    found = [*map(of_headline, heads), *islice(body, _MOST_ON_A_PAGE)]
    return [passage for passage in dict.fromkeys(found) if passage]


def of_headline(text: str) -> str:
    return cleaned(text)[: _LENGTH * 2]


def of_message(kind: str, text: str) -> list[str]:
    shortest, most = _MESSAGE_LIMITS[kind]
    lines = [LINK_TARGET.sub("", line) for line in outside_code(text)]
    return list(islice(_passages([line for line in lines if line.strip()], shortest), most))


def cleaned(line: str) -> str:
    return flatten(_MARKUP.sub(" ", unescape(_LINE_MARKS.sub("", line))))


def _passages(lines: list[str], shortest: int) -> Iterator[str]:
    """Runs of whole sentences. A blank line ends one, so an edit changes only the passages of its paragraph."""
    passage = ""
    for line in [*lines, ""]:
        pieces = list(_pieces(cleaned(line))) if line.strip() else [""]
        for piece in pieces:
            if not piece or weight(passage) + weight(piece) > _LENGTH:
                if weight(passage) >= shortest:
                    yield passage
                passage = ""
            passage = f"{passage} {piece}".strip()


def _pieces(line: str) -> Iterator[str]:
    """Its sentences, with a very long one cut into equal parts."""
    for sentence in sentences(line):
        parts = ceil(weight(sentence) / (_LENGTH * 3 // 2))
        size = ceil(len(sentence) / parts)
        yield from (sentence[start : start + size] for start in range(0, len(sentence), size))
