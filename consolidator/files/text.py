"""Reads text files as people save them, and writes them back in the same style."""

import codecs
import errno
import os
from pathlib import Path

from consolidator.files.atomic import write_atomically
from consolidator.files.disk import listing as listing  # TEMPORARY: use files.disk.listing
from consolidator.files.disk import stamp as stamp  # TEMPORARY: use files.disk.stamp
from consolidator.files.disk import sync as sync  # TEMPORARY: use files.disk.sync
from consolidator.files.limits import MAX_FILE_BYTES

_MARKS = (
    (codecs.BOM_UTF8 * 2, "utf-8"),  # a program read the first as text, and saved the file with another
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SMALLEST_LIMIT = min(MAX_FILE_BYTES.values())


def detect_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that `data` starts with, and its encoding."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    if len(data) >= 4 and (data[0] == data[2] == 0) != (data[1] == data[3] == 0):
        return b"", "utf-16-le" if data[0] else "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """Text with LF line ends. Bytes that are not UTF-8 survive as surrogates, so `encode` restores them."""
    text = _raw_text(data)
    return text.replace(_line_end(text), "\n") if "\r" in text else text


def encode(text: str, like: bytes | None = None) -> bytes:
    """`text` in the encoding and line ends of the file content `like`."""
    mark, encoding = detect_encoding(like or b"")
    if like:
        text = text.replace("\n", _line_end(_raw_text(like)))
    return mark + text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def _raw_text(data: bytes) -> str:
    mark, encoding = detect_encoding(data)
    return data[len(mark) :].decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def _line_end(text: str) -> str:
    if "\r" not in text:
        return "\n"
    if "\n" not in text:
        return "\r"
    # A file of mixed line ends is left as it is, so that no line of it changes on writing.
    return "\r\n" if text.count("\r\n") == text.count("\n") else "\n"


def read_bytes(path: Path) -> bytes | None:
    """None if there is no such file. One over the limit for its kind fails like any file that cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > _SMALLEST_LIMIT and size > (limit := MAX_FILE_BYTES.get(Path(path).suffix.lower(), size)):
                raise OSError(errno.EOVERFLOW, f"it is over the limit of {limit >> 20} MiB", str(path))
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_text(path: Path) -> str | None:
    data = read_bytes(path)
    return None if data is None else decode(data)


def replace_text(path: Path, text: str) -> None:
    """Rewrites one of the user's files in one step, keeping its link, mode, encoding and line ends."""
    data = encode(text, like=read_bytes(path))
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, [data])
