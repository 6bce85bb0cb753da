"""Opens a transcript that its client may have compressed with Zstandard, as Codex does with old rollouts."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"


@contextmanager
def open_content(path: Path, buffer_size: int) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed as they are read. Damaged data raises `OSError`."""
    with path.open("rb", buffering=buffer_size) as file:
        is_compressed = file.read(len(_ZSTANDARD_MAGIC)) == _ZSTANDARD_MAGIC
        file.seek(0)
        if not is_compressed:
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with zstd.open(file) as content:
                yield cast(BinaryIO, content)
        except (zstd.ZstdError, EOFError):
            raise OSError(errno.EIO, "the compressed data is damaged or cut off", str(path)) from None
