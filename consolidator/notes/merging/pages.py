"""A page that the ledgers of several machines feed. Each machine adds and removes only its own lines."""

from itertools import groupby

from consolidator.notes import frontmatter
from consolidator.notes.merging.pieces import Piece, body_pieces, joined
from consolidator.notes.merging.three_way import Merger
from consolidator.notes.pages.base import is_as_generated
from consolidator.notes.pages.kinds import KINDS
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_SHARED = 'machines: "several"\n'
_CHECKSUM_LINE = lazy(r"(?m)^checksum: .*\n")
_DATED_ROW = lazy(r"- \d{4}-\d\d-\d\d")
_LINKED_CODE = lazy(r"\[(`[^`\n]{1,300}`)\]\([^()\n]{1,300}\)")
_COUNT = lazy(r"(`[^`\n]{0,300}`|\]\([^()\n]{0,300}\)|“[^“”\n]{0,300}”)|\b\d[\d,]{0,12}\b(?: [a-z]{1,20})?")
_WORD = lazy(r"\w+")
_NUMBER = lazy(r"\d{1,12}")


def placeholder(kind: str, note_id: str) -> str:
    """Stands in the record of generated notes for a page that another machine drew."""
    return frontmatter.render({"type": kind, "id": note_id})


def is_placeholder(text: str) -> bool:
    document = frontmatter.parse(text)
    return document.fields.keys() == {"type", "id"} and not document.body


def is_shared(text: str) -> bool:
    return _SHARED in frontmatter.parse(text).head


def merge_pages(base: str | None, ours: str, theirs: str, generated: str) -> str:
    """`generated` is what this machine's ledger makes of the page, which tells its lines from the user's."""
    if ours in (base, theirs) or theirs == base:
        return ours if theirs == base else theirs
    text = _in_date_order(_PageMerger(ours, theirs, generated).merge(base, ours, theirs), ours, theirs)
    return as_shared(_described_truly(text, ours, theirs), is_as_generated(ours) and is_as_generated(theirs))


def _described_truly(text: str, *versions: str) -> str:
    """A description that speaks of lines which the page has lost gives way to the other version's."""
    document = frontmatter.parse(text)
    lost = set(_WORD.findall(" ".join(frontmatter.parse(version).body for version in versions)))
    lost -= set(_WORD.findall(document.body))
    descriptions = [frontmatter.parse(version).text("description") for version in (text, *versions)]
    true = next((words for words in descriptions if lost.isdisjoint(_WORD.findall(words))), document.text("title"))
    return text if true == descriptions[0] else _with_field(text, "description", true)


def without_lost_words(text: str, before: str) -> str:
    """For a page that lines were taken from: its frontmatter must not go on repeating them."""
    document = frontmatter.parse(text)
    old_body, entities = frontmatter.parse(before).body, document.items("entities")
    kept = [name for name in entities if name in document.body or name not in old_body]
    return _described_truly(text if kept == entities else _with_field(text, "entities", kept), before)


def _with_field(text: str, key: str, value: frontmatter.Value) -> str:
    document, new = frontmatter.parse(text), frontmatter.render({key: value}).split("\n")[1]
    return "\n".join(new if line.startswith(f"{key}: ") else line for line in document.head.split("\n")) + document.body


def as_shared(text: str, is_unedited: bool) -> str:
    """The checksum goes on saying whether a person has edited the page."""
    document = frontmatter.parse(text)
    checksum = _CHECKSUM_LINE.search(document.head)
    if not checksum:  # the user saved it, and no ledger draws it
        return text
    before, after = text[: checksum.start()] + ("" if is_shared(text) else _SHARED), text[checksum.end() :]
    return before + (f'checksum: "{digest(before + after)[:8]}"\n' if is_unedited else checksum[0]) + after


class _PageMerger(Merger):
    has_fixed_headings = True

    def __init__(self, ours: str, theirs: str, generated: str) -> None:
        self._ours = frontmatter.parse(ours)
        self._drawn = set((ours if is_as_generated(ours) else generated).split("\n"))
        self._they_edited = not is_as_generated(theirs)

    def _is_by_hand(self, ours: str) -> bool:
        return not self._drawn.issuperset(ours.split("\n"))

    def likeness(self, text: str) -> str:
        """A row that only counts differently, or has a later date at its end, is the same row."""
        if not text.startswith("- ") or _DATED_ROW.match(text):
            return text
        return _COUNT.sub(lambda found: found[1] or "#", _LINKED_CODE.sub(r"\1", text))

    def settle(self, base: str, ours: str, theirs: str) -> str | None:
        if self._is_by_hand(ours):
            return None if self._they_edited else ours
        return theirs if self._they_edited else max(theirs, ours, key=_numbers_in)

    def settle_field(self, key: str, base: str, ours: str, theirs: str) -> str | None:
        if key == "checksum" or (key == "description" and self._body_says(ours) and self._is_by_hand(ours)):
            return theirs
        if key == "date":
            kind = KINDS.get(self._ours.text("type"))
            return max(ours, theirs) if kind and kind.is_hub else min(ours, theirs)
        return super().settle_field(key, base, ours, theirs) or self.settle(base, ours, theirs)

    def _body_says(self, line: str) -> bool:
        return frontmatter.unquote(line.partition(":")[2].strip()) in self._ours.body

    def is_clash(self, ours: str) -> bool:
        return self._they_edited and self._is_by_hand(ours)


def _numbers_in(text: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(_LINKED_CODE.sub(r"\1", text).replace(",", ""))]


def _dated_lists(pieces: list[Piece]) -> list[list[Piece]]:
    runs = groupby(pieces, lambda piece: bool(_DATED_ROW.match(piece.text)))
    return [list(rows) for is_dated, rows in runs if is_dated]


def _newest_first(rows: list[Piece]) -> list[str]:
    return sorted((row.text for row in rows), key=lambda text: text[: len("- YYYY-MM-DD")], reverse=True)


def _in_date_order(text: str, *versions: str) -> str:
    """Sorts the lists whose rows begin with a date, unless a version has those rows in some other order."""
    lists = [rows for version in versions for rows in _dated_lists(body_pieces(frontmatter.parse(version).body))]
    unsorted = {row.text for rows in lists if [row.text for row in rows] != _newest_first(rows) for row in rows}
    document = frontmatter.parse(text)
    pieces = body_pieces(document.body)
    for rows in _dated_lists(pieces):
        if unsorted.isdisjoint(row.text for row in rows):
            for row, line in zip(rows, _newest_first(rows), strict=True):
                row.text = line
    return document.head + joined(pieces)
