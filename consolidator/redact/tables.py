"""The cells under a column heading that names a secret, in Markdown, CSV and the tables that programs print."""

import re

from consolidator.redact.names import Name
from consolidator.redact.spans import Span, compiled
from consolidator.redact.values import looks_the_part

_LONGEST_ROW = 1000
_LONGEST_HEADING = 30
_CELLS = {
    "|": r"(?:^|\|)([^|]*)",
    "│": r"(?:^|│)([^│]*)",
    "\t": r"(?:^|\t)([^\t]*)",
    ",": r'(?:^|,)("[^"]*"|[^,]*)',
    "  ": r"(\S+(?: \S+)*)",
}
_PADDING = " \r`*\"'"


def find(text: str, names: list[Name]) -> list[Span]:
    spans: list[Span] = []
    name_ending_at = {name.end: name for name in names}
    done = 0
    for name in names:
        if name.start < done or text[name.end : name.end + 60].lstrip(_PADDING)[:1] in tuple(":=(.)_"):
            continue
        start, done = text.rfind("\n", 0, name.start) + 1, _line_end(text, name.end)
        heading = text[start:done]
        separator = next((separator for separator in _CELLS if separator in heading.strip()), "")
        if not separator or len(heading) > _LONGEST_ROW or any(sign in heading for sign in ("=", "{", ";", ", ")):
            continue
        cells = _cells(heading, separator, start)
        columns = {index: name_ending_at[end] for index, (_, end) in enumerate(cells) if end in name_ending_at}
        lengths = [right - left for left, right in cells if right > left]
        if columns and len(lengths) > 1 and max(lengths) <= _LONGEST_HEADING:
            found, done = _in_rows(text, done, separator, len(cells), columns)
            spans += found
    return spans


def _in_rows(text: str, end: int, separator: str, width: int, columns: dict[int, Name]) -> tuple[list[Span], int]:
    """The secrets in the rows that follow `end`, and where the last of those rows ends."""
    spans = []
    while end < len(text):
        row = text[end + 1 : _line_end(text, end + 1)]
        is_a_rule = bool(row.strip()) and not any(map(str.isalnum, row))
        cells = [] if is_a_rule else _cells(row, separator, end + 1)
        if not is_a_rule and len(cells) != width:
            break
        for index, (left, right) in enumerate(cells):
            if index in columns and looks_the_part(columns[index], text[left:right]):
                spans.append((left, right))
        end += len(row) + 1
    return spans, end


def _cells(row: str, separator: str, offset: int) -> list[Span]:
    def without_padding(cell: re.Match[str]) -> Span:
        start = offset + cell.end(1) - len(cell[1].lstrip(_PADDING))
        return start, start + len(cell[1].strip(_PADDING))

    return [without_padding(cell) for cell in compiled(_CELLS[separator]).finditer(row)]


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
