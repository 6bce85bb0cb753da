"""The one lock that writers take. The kernel releases it when its holder dies.

Not `filelock`, which is slow to import: search by meaning takes this lock, and so does any search after a hand edit.
"""

import os
import sys
import time
from pathlib import Path


class Lock:
    """An exclusive lock on a file. It lasts until this process, and each child that was given it, closes it."""

    def __init__(self, path: Path) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def try_acquire(self) -> bool:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self.descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def acquire(self) -> None:
        while not self.try_acquire():
            time.sleep(0.05)

    def close(self) -> None:
        os.close(self.descriptor)
