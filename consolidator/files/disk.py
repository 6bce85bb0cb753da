"""File operations that fail differently from one system, or file system, to the next."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WAITS = (0.02, 0.1, 0.4, 1.5) if os.name == "nt" else ()


def replace(source: Path, target: Path) -> None:
    """`os.replace`, retried on Windows, which refuses while a virus scanner or an indexer has either file open."""
    for wait in _WAITS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(wait)
    return os.replace(source, target)


def listing(folder: str) -> Iterator[os.DirEntry[str]]:
    """A folder's entries, or none if it cannot be read. Listing by descriptor makes each entry's `stat` quicker."""
    with suppress(OSError), ExitStack() as stack:
        where: str | int = folder
        if os.scandir in os.supports_fd:
            where = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
            stack.callback(os.close, where)
        yield from stack.enter_context(os.scandir(where))


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def stamp(status: os.stat_result) -> str:
    """Changes whenever the file does, even if an editor restores its modification time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def sync_folder(folder: Path) -> None:
    try:
        sync(folder)
    except OSError as error:
        # Some network and FUSE file systems cannot sync a folder.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EROFS):
            raise


def is_missing_or_empty(folder: Path) -> bool:
    """Also true of a folder that cannot be read. The mount point of a disk that is not attached looks empty."""
    return not any(True for _ in listing(str(folder)))
