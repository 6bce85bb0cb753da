"""Zstandard, for the packs and the backup. It is imported late, since a search needs neither."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

_LEVEL = 3
_BYTES_AT_ONCE = 1 << 20


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _options() -> dict[int, int]:
    parameter = _zstd().CompressionParameter
    return {parameter.compression_level: _LEVEL, parameter.checksum_flag: 1}


@contextmanager
def _reporting_damage() -> Iterator[None]:
    """As SQLite reports its own, so that the same repair follows."""
    try:
        yield
    except (_zstd().ZstdError, EOFError, TypeError):
        raise apsw.CorruptError("compressed data is garbled or cut off") from None


def compress(data: bytes) -> bytes:
    return bytes(_zstd().compress(data, options=_options()))


def decompress(data: bytes) -> bytes:
    with _reporting_damage():
        return bytes(_zstd().decompress(data))


def compress_file(source: Path, target: Path) -> None:
    with source.open("rb") as plain, _zstd().open(target, "wb", options=_options()) as compressed:
        while data := plain.read(_BYTES_AT_ONCE):
            compressed.write(data)


def decompress_file(source: Path, target: Path) -> None:
    with _reporting_damage(), _zstd().open(source) as compressed, target.open("wb") as plain:
        while data := compressed.read(_BYTES_AT_ONCE):
            plain.write(data)
