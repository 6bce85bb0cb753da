"""Reads text files as people save them, and writes them back in the same style."""

import codecs
import errno
import json
import os
from pathlib import Path

from consolidator.files.atomic import write_atomically
from consolidator.files.limits import MAX_FILE_BYTES

BYTE_ORDER_MARK = "\ufeff"
_SMALLEST_LIMIT = min(MAX_FILE_BYTES.values())


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. The zeros that a crash can leave at the start of a file say nothing of its encoding."""
    return json.detect_encoding(data[:4].removeprefix(b"\0\0\0\0")).removesuffix("-sig")


def decode(data: bytes) -> str:
    """Text with LF line ends. Bytes that are not UTF-8 survive as surrogates, so `encode` restores them."""
    encoding = encoding_of(data)
    text = data.decode(encoding, _error_handler(encoding)).lstrip(BYTE_ORDER_MARK)
    return text.replace(_line_end(text), "\n") if "\r" in text else text


def encode(text: str, like: bytes | None = None) -> bytes:
    """`text` with the encoding, byte-order mark and line ends of the file content `like`."""
    like = like or b""
    encoding = encoding_of(like)
    if encoding in ("utf-16", "utf-32"):  # these two would write this machine's byte order, and not the file's
        encoding += "-le" if like.startswith(codecs.BOM_LE) else "-be"
    old = like.decode(encoding, "replace")
    marks = old.removesuffix(old.lstrip(BYTE_ORDER_MARK))
    return (marks + text.replace("\n", _line_end(old))).encode(encoding, _error_handler(encoding))


def _error_handler(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "replace"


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
            if size > _SMALLEST_LIMIT:  # most files are not, which saves the look-up
                limit = MAX_FILE_BYTES.get(Path(path).suffix.lower())
                if limit is not None and size > limit:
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
