"""Recognises a file's format by its content, and reads what is new in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import msgspec

from consolidator.clients.lines import Lines, Position, Record, parse_record
from consolidator.clients.reader import Reader
from consolidator.errors import BadRecordError
from consolidator.ingest.sources import READERS, Source
from consolidator.ingest.spool import SpoolReader
from consolidator.ingest.torn_lines import whole_records
from consolidator.model import Session
from consolidator.observations import Observation, Problem
from consolidator.privacy.clip import redact_field
from consolidator.privacy.policy import Privacy
from consolidator.text.times import format_time

_LINES_TO_RECOGNIZE = 2000
_MAX_PROBLEMS = 100
_NOT_UTF_8 = "some of it is not UTF-8, and was read as \ufffd. Save it as UTF-8"


@dataclass
class Cursor:
    """Where reading of one file stopped."""

    format: str = ""
    position: Position = field(default_factory=Position)
    state: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reading:
    """One pass over what is new in a file. The other fields fill as `observations` is consumed."""

    cursor: Cursor
    observations: Iterable[Observation] = ()
    sessions: dict[str, Session] = field(default_factory=dict)
    unknown_types: Counter[str] = field(default_factory=Counter)
    bad_lines: list[int] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """The first of the bad lines, with their causes."""
    remark: str = ""
    """A warning about the file as a whole."""


def read(source: Source, stored_cursor: str, privacy: Privacy) -> Reading:
    """From where the cursor stopped, or from the start if the file no longer begins with what was read."""
    cursor = msgspec.json.decode(stored_cursor, type=Cursor)
    if cursor.position.offset == 0 or not Lines(source.path, cursor.position).is_continuation():
        cursor = Cursor(_format_of(source))
    if not cursor.format:
        return Reading(cursor)
    reader, reading = _begin(source, cursor, privacy)
    reading.observations = _observations(source, reader, reading)
    return reading


def read_rows(source: Source, cursor: Cursor, rows: Iterable[bytes | Record], privacy: Privacy) -> Reading:
    """For a database, which its reader has turned into records."""
    reader, reading = _begin(source, cursor, privacy)
    reading.observations = _from_records(source, reader, reading, ((None, row) for row in rows))
    return reading


def _begin(source: Source, cursor: Cursor, privacy: Privacy) -> tuple[Reader, Reading]:
    # Only for records that name no session or time, and have none before them.
    cursor.state.setdefault("session", redact_field(source.path.stem))
    cursor.state.setdefault("time", format_time(datetime.fromtimestamp(source.modified, UTC)))
    reader = READERS[cursor.format](privacy, cursor.state)
    reader.path = source.path
    return reader, Reading(cursor, (), reader.sessions, reader.unknown_types)


def read_whole(source: Source, stored_cursor: str, privacy: Privacy) -> Reading:
    """For a worker, whose result has to be sent back."""
    reading = read(source, stored_cursor, privacy)
    reading.observations = _Packed(msgspec.json.encode(list(reading.observations)))
    return reading


@dataclass
class _Packed:
    """Many times faster to send between processes than pickled observations."""

    data: bytes

    def __iter__(self) -> Iterator[Observation]:
        return iter(msgspec.json.decode(self.data, type=list[Observation]))


def _format_of(source: Source) -> str:
    lines, seen = Lines(source.path, Position()), False
    for _, line in islice(lines, _LINES_TO_RECOGNIZE):
        seen = True
        try:
            record = parse_record(line)
        except BadRecordError:
            continue
        for reader in READERS.values():
            if reader.recognizes(record):
                return reader.name
    with source.path.open("rb") as file:
        may_become_json = not lines.unfinished or file.read(4).lstrip(b"\xef\xbb\xbf").startswith(b"{")
    # An empty file, or one whose first line is still being written, keeps no position and is recognised next time.
    return SpoolReader.name if source.in_spool or (not seen and may_become_json) else ""


def parse_error_in(source: Source) -> str:
    """For a file of no known format: why its start cannot be parsed, if it looks like JSON."""
    lines = Lines(source.path, Position())
    with suppress(OSError):
        for number, line in islice(lines, 1):
            try:
                parse_record(line)
            except BadRecordError as error:
                is_like_json = line is None or line.lstrip().startswith((b"{", b"[", b"//", b"```"))
                if is_like_json and not lines.document_fault:
                    return f"line {number}: {error}"
    return lines.document_fault


def _note_bad_line(source: Source, reading: Reading, number: int | None, cause: str) -> None:
    reading.bad_lines.append(number or 0)
    if len(reading.problems) < _MAX_PROBLEMS:
        reading.problems.append(Problem(redact_field(str(source.path)), cause, number))


def _from_records(
    source: Source, reader: Reader, reading: Reading, lines: Iterable[tuple[int | None, bytes | Record | None]]
) -> Iterator[Observation]:
    def on_bad_bytes() -> None:
        reading.remark = _NOT_UTF_8

    def records_in(line: bytes | Record | None) -> Iterable[Record]:
        return reader.split(line if isinstance(line, dict) else parse_record(line, reader.decoder, on_bad_bytes))

    for number, line in lines:
        try:
            records = records_in(line)
        except BadRecordError as error:
            _note_bad_line(source, reading, number, str(error))
            records = []
            if isinstance(line, bytes):
                for piece in whole_records(line, reader.recognizes):
                    with suppress(BadRecordError):
                        records = [*records, *records_in(piece)]
        for record in records:
            try:
                for observation in reader.read(record):
                    reader.state["has_turns"] = True
                    if observation.kind in ("prompt", "reply", "tool"):
                        reader.state["has_conversation"] = True
                    yield observation
            except BadRecordError as error:
                _note_bad_line(source, reading, number, str(error))
            except (TypeError, AttributeError, KeyError, ValueError, RecursionError) as error:
                # Transcript formats are the clients' own and change; one odd record must not stop the rest.
                _note_bad_line(source, reading, number, f"the record has an unexpected shape ({type(error).__name__})")
    if reading.bad_lines or reader.unknown_types:
        reader.state["has_skipped"] = True


def _observations(source: Source, reader: Reader, reading: Reading) -> Iterator[Observation]:
    lines = Lines(source.path, reading.cursor.position)
    yield from _from_records(source, reader, reading, lines)
    yield from reader.unfinished()
    if lines.has_bad_bytes:
        reading.remark = _NOT_UTF_8
    elif reader.has_bad_times:
        reading.remark = "some of its times cannot be read, and were taken from the record before or from the file"
    if lines.unfinished and source.in_spool:
        _note_bad_line(source, reading, lines.position.line, "not valid JSON: the file ends in the middle of a record")
    elif lines.unfinished:
        reading.remark = f"line {lines.position.line} is unfinished, and waits for the next run"
    elif not reader.state.get("has_turns") and not reading.bad_lines and not source.in_spool:
        reading.remark = "no turns were found in it" if source.size else "the file is empty"
