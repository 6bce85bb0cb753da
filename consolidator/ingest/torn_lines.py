"""Finds whole records on a line that is not valid JSON, as when a client was killed in the middle of a write."""

import json
from collections.abc import Callable, Iterator

from consolidator.clients.lines import Record
from consolidator.files.limits import too_many_containers
from consolidator.text.patterns import lazy

_OPENING = lazy(r'\{\s*"')
_DECODER = json.JSONDecoder()
# Each false start may read the whole line.
_MOST_FALSE_STARTS = 100


def whole_records(line: bytes, is_record: Callable[[Record], bool]) -> Iterator[bytes]:
    """`is_record` tells a record from an object inside the torn one, where what stands around it does not."""
    if not line.startswith((b"{", b"\0")) or too_many_containers(line):
        return
    text = line.decode(errors="surrogateescape").rstrip()
    at = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OPENING.search(text, at)):
        start = opening.start()
        try:
            value, at = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            at, false_starts = start + 1, false_starts + 1
            continue
        ends_a_record = text[at : at + 1] in ("", "{", "\0")
        may_be_inside = text[max(0, start - 8) : start].rstrip().endswith((":", "[", ","))
        if ends_a_record and (not may_be_inside or is_record(value)):
            yield text[start:at].encode(errors="surrogateescape")
