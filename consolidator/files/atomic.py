"""Writes a file whole or not at all. Notes go through `store/landing/` instead, which changes several files at once."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from consolidator.files.disk import replace

OWNER_ONLY = 0o600


def write_atomically(path: Path, chunks: Iterable[bytes], mode: int | None = None) -> None:
    """Without a `mode`, a file keeps the one it has, and a new file gets the default. A link's target is written."""
    target = Path(os.path.realpath(path))
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")
    partial.touch(0o666 if mode is None else OWNER_ONLY, exist_ok=False)
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None and mode != OWNER_ONLY:
            partial.chmod(mode)
        replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)
