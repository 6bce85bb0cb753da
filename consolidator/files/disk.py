"""File operations that fail differently from one system, or file system, to the next."""

import errno
import os
import time
from pathlib import Path

from consolidator.files.text import listing, sync

NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WAITS = (0.02, 0.1, 0.4, 1.5) if os.name == "nt" else ()


def replace(source: Path, target: Path) -> None:
    """Windows refuses while any program has either file open, as a virus scanner or an indexer briefly does."""
    for wait in _WAITS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(wait)
    return os.replace(source, target)


def sync_folder(folder: Path) -> None:
    try:
        sync(folder)
    except OSError as error:
        # Some network and FUSE file systems cannot sync a folder.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EROFS):
            raise


def is_out_of_sight(folder: Path) -> bool:
    """Missing, unreadable, or as empty as the mount point of a disk that is not there."""
    return not any(True for _ in listing(str(folder)))
