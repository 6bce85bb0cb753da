"""Finds input files, recognises their format by content, and reads what is new in them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from consolidator.capture.claude_code import ClaudeCodeReader
from consolidator.capture.clip import label
from consolidator.capture.codex import CodexReader
from consolidator.capture.lines import Lines, Position, parse_record
from consolidator.capture.privacy import Privacy
from consolidator.capture.reader import Reader
from consolidator.capture.spool import SpoolReader
from consolidator.config import Home
from consolidator.errors import BadRecordError
from consolidator.model import Observation, Problem, Session
from consolidator.text.files import stamp
from consolidator.text.times import format_time

READERS: dict[str, type[Reader]] = {reader.name: reader for reader in (SpoolReader, ClaudeCodeReader, CodexReader)}
_LINES_TO_RECOGNIZE = 2000
_MAX_PROBLEMS = 100


@dataclass(frozen=True)
class Source:
    path: Path
    size: int
    stamp: str
    modified: float
    named: bool = False
    """The user named this very file, so failing to read it is an error."""
    in_spool: bool = False
    """It is in the home's own spool, and is removed once it has landed."""


@dataclass
class Cursor:
    """Where reading of one file stopped."""

    stamp: str = ""
    format: str = ""
    position: Position = field(default_factory=Position)
    state: dict[str, Any] = field(default_factory=dict)


def find_sources(paths: Iterable[Path], home: Home) -> tuple[list[Source], list[Problem]]:
    """The files at and under `paths`, or with none given, the spool and the clients' transcripts."""
    found: dict[Path, Source] = {}
    errors: list[Problem] = []
    spool = home.spool.resolve()

    def add(path: Path, named: bool) -> None:
        status = path.stat()
        if path.is_file():
            in_spool = path.parent == spool
            if named or not (in_spool and (path.name.startswith(".") or path.suffix in (".tmp", ".part"))):
                found[path] = Source(path, status.st_size, stamp(status), status.st_mtime, named, in_spool)
        elif named:
            errors.append(Problem(str(path), "not a regular file or a folder"))

    def add_folder(folder: Path, suffix: str = "") -> None:
        for path in _walk(folder.resolve(), skip=home.root):
            if path.name.endswith(suffix) and path not in found:
                try:
                    add(path, named=False)
                except OSError:  # a dangling link, or a file that was just removed
                    continue

    paths = list(paths)
    for path in paths:
        try:
            if path.is_dir():
                os.scandir(path).close()
                add_folder(path)
            else:
                add(path.resolve(), named=True)
        except FileNotFoundError:
            errors.append(Problem(str(path), "no such file or folder"))
        except OSError as error:
            errors.append(Problem(str(path), error.strerror or str(error)))
    if not paths:
        add_folder(home.spool)
        for reader in READERS.values():
            for folder in reader.default_folders(home):
                add_folder(folder, ".jsonl")
    return list(found.values()), errors


def _walk(folder: Path, skip: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git" and Path(parent, name) != skip)
        yield from (Path(parent, name) for name in sorted(names))


class Reading:
    """One pass over what is new in a file. `cursor` follows it, and is ready to store once it ends."""

    def __init__(self, source: Source, cursor: Cursor, privacy: Privacy) -> None:
        self.source = source
        self.problems: list[Problem] = []
        self.bad_lines: list[int] = []
        if cursor.position.offset == 0 or not Lines(source.path, cursor.position).is_continuation():
            cursor = Cursor()
        self.cursor = cursor
        self._lines = Lines(source.path, cursor.position)
        cursor.stamp = source.stamp
        cursor.format = cursor.format or self._recognize()
        # Only for records that name no session or time, and have none before them.
        cursor.state.setdefault("session", label(source.path.stem))
        cursor.state.setdefault("time", format_time(datetime.fromtimestamp(source.modified, UTC)))
        self._reader = READERS[cursor.format](privacy, cursor.state) if cursor.format else None

    def _recognize(self) -> str:
        lines, seen = Lines(self.source.path, Position()), False
        for _, line in islice(lines, _LINES_TO_RECOGNIZE):
            seen = True
            try:
                record = parse_record(line)
            except BadRecordError:
                continue
            for reader in READERS.values():
                if reader.recognizes(record):
                    return reader.name
        if self.source.in_spool or (not seen and (not lines.unfinished or self._opens_an_object())):
            # An empty file, or one whose first line is still being written, keeps no position and is tried again.
            return SpoolReader.name
        return ""

    def _opens_an_object(self) -> bool:
        with self.source.path.open("rb") as file:
            return file.read(4).lstrip(b"\xef\xbb\xbf").startswith(b"{")

    @property
    def sessions(self) -> dict[str, Session]:
        return self._reader.sessions if self._reader else {}

    @property
    def unknown_types(self) -> Counter[str]:
        return self._reader.unknown_types if self._reader else Counter()

    def __iter__(self) -> Iterator[Observation]:
        reader = self._reader
        if reader is None:
            return
        for number, line in self._lines:
            try:
                for observation in reader.read(parse_record(line, reader.decoder)):
                    reader.state["has_turns"] = True
                    yield observation
            except BadRecordError as error:
                self._bad_line(number, str(error))
            except (TypeError, AttributeError, KeyError, ValueError, RecursionError) as error:
                # Transcript formats are the clients' own and change; one odd record must not stop the rest.
                self._bad_line(number, f"the record has an unexpected shape ({type(error).__name__})")
        yield from reader.unfinished()
        if self._lines.unfinished and self.source.in_spool:
            self._bad_line(self.cursor.position.line, "not valid JSON: the file ends in the middle of a record")

    @property
    def remark(self) -> str:
        """What the user may want to know about a file that was read without a bad line."""
        if self._lines.unfinished and not self.source.in_spool:
            return f"line {self.cursor.position.line} is unfinished, and waits for the next run"
        if not self.cursor.state.get("has_turns") and not self.bad_lines:
            return "no turns were found in it" if self.source.size else "the file is empty"
        return ""

    def _bad_line(self, number: int, cause: str) -> None:
        self.bad_lines.append(number)
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(label(str(self.source.path)), cause, number))
