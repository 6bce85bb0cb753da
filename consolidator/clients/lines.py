"""Streams the JSON records of a file, and remembers how far it got."""

import codecs
import io
import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from consolidator.clients.compressed import open_content
from consolidator.errors import BadRecordError
from consolidator.files.limits import MAX_CONTAINERS, MAX_LINE_BYTES, too_many_containers
from consolidator.files.text import BYTE_ORDER_MARK, encoding_of

_CHUNK = 1 << 20
_TOO_DEEP = "the JSON is nested too deeply or holds too long a number"
ANY_RECORD = msgspec.json.Decoder(dict[str, Any])

Record = dict[str, Any]


@dataclass(slots=True)
class Position:
    """The end of the last complete line, and a checksum of everything before it."""

    offset: int = 0
    line: int = 1
    checksum: int = 0


class Lines:
    """The numbered lines of a file from `position` on, as UTF-8. An oversize line is None."""

    def __init__(self, path: Path, position: Position) -> None:
        self.path = path
        self.position = position
        self.unfinished = self.has_bad_bytes = False
        self.document_fault = ""
        """Why a file that begins like one JSON document is not one."""

    def is_continuation(self) -> bool:
        """Whether the file still begins with what was read of it."""
        checksum, left = 0, self.position.offset
        with open_content(self.path, _CHUNK) as file:
            while left and (chunk := file.read(min(left, _CHUNK))):
                checksum = zlib.crc32(chunk, checksum)
                left -= len(chunk)
        return not left and checksum == self.position.checksum

    def __iter__(self) -> Iterator[tuple[int, bytes | None]]:
        with open_content(self.path, _CHUNK) as file:
            encoding = encoding_of(file.read(4))
            if document := self._document(file, encoding):
                yield from document
            elif encoding == "utf-8":
                yield from self._from_position(file)
            else:
                yield from _transcoded(file, encoding)

    def _from_position(self, file: BinaryIO) -> Iterator[tuple[int, bytes | None]]:
        position = self.position
        file.seek(position.offset)
        while piece := file.readline(MAX_LINE_BYTES):
            line: bytes | None = piece if position.offset else piece.lstrip(codecs.BOM_UTF8)
            size, checksum = len(piece), zlib.crc32(piece, position.checksum)
            if size == MAX_LINE_BYTES:
                line = None
                while not piece.endswith(b"\n") and (piece := file.readline(_CHUNK)):
                    size, checksum = size + len(piece), zlib.crc32(piece, checksum)
            ended, number = piece.endswith(b"\n"), position.line
            # No prefix of a JSON object is valid JSON, so a last line that parses is complete.
            if not ended and (line is None or (line.strip() and not _parses(line))):
                if not position.offset and line and b"}\r{" in line:  # its lines end in CR alone
                    yield from _transcoded(file, "utf-8")
                else:
                    self.unfinished = True
                return
            position.offset += size
            position.checksum = checksum
            if ended:
                position.line += 1
            if line is None or (line and not line.isspace()):
                yield number, line

    def _document(self, file: BinaryIO, encoding: str) -> list[tuple[int, bytes]]:
        """The records of a file that is one indented JSON object, or an array of them."""
        file.seek(0)
        head = _decoded(file.read(200), encoding).lstrip()
        first = head.partition("\n")[0].partition("\r")[0].strip()
        if not (first == "{" or first.startswith("[") or (first.startswith("{") and first.endswith(","))):
            return []
        file.seek(0)
        data = file.read(MAX_LINE_BYTES)
        try:
            _check_size(None if file.read(1) else data, "document")
            text = _decoded(data, encoding)
            value = _loads(text)
            records = [(1, json.dumps(record).encode()) for record in (value if isinstance(value, list) else [value])]
        except (BadRecordError, RecursionError) as error:
            self.document_fault = str(error) if isinstance(error, BadRecordError) else _TOO_DEEP
            return []
        self.has_bad_bytes = encoding == "utf-8" and _has_bad_bytes(data, text)
        return records


def _decoded(data: bytes, encoding: str) -> str:
    return data.decode(encoding, "replace").lstrip(BYTE_ORDER_MARK)


def _transcoded(file: BinaryIO, encoding: str) -> Iterator[tuple[int, bytes | None]]:
    """No client appends UTF-16 or CR lines, so such a file keeps no position, and is read whole when it changes."""
    file.seek(0)
    with io.TextIOWrapper(file, encoding, "replace") as text:
        number = 0
        while line := text.readline(MAX_LINE_BYTES):
            number += 1
            if len(line) == MAX_LINE_BYTES:
                while line and not line.endswith("\n"):
                    line = text.readline(_CHUNK)
                yield number, None
                continue
            line = line.lstrip(BYTE_ORDER_MARK)
            if line.strip():
                yield number, line.encode()


def _parses(line: bytes) -> bool:
    try:
        parse_record(line)
    except BadRecordError:
        return False
    return True


def _check_size(data: bytes | None, what: str) -> bytes:
    if data is None:
        raise BadRecordError(f"the {what} is over the limit of {MAX_LINE_BYTES >> 20} MiB")
    if too_many_containers(data):
        raise BadRecordError(f"the {what} has over {MAX_CONTAINERS:,} opening brackets")
    return data


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise BadRecordError(f"not valid JSON: {error.msg} ({line}column {error.colno})") from None
    except (ValueError, RecursionError):
        raise BadRecordError(_TOO_DEEP) from None


def _has_bad_bytes(data: bytes, decoded: str) -> bool:
    return decoded.count("\ufffd") > data.count("\ufffd".encode())


def parse_record(
    line: bytes | None,
    decoder: msgspec.json.Decoder[Any] = ANY_RECORD,
    on_bad_bytes: Callable[[], object] | None = None,
) -> Record:
    if line is None or len(line) > MAX_CONTAINERS:
        line = _check_size(line, "line")
    try:
        record: Record = decoder.decode(line)
    except (ValueError, RecursionError):
        # The standard parser also takes lone surrogates, and says more clearly what is wrong.
        text = _decoded(line, "utf-8")
        record = _loads(text)
        if on_bad_bytes and _has_bad_bytes(line, text):
            on_bad_bytes()
        if not isinstance(record, dict):
            raise BadRecordError("the line is JSON, but not an object") from None
    return record
