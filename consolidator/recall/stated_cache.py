"""Which reminders a checkout's instruction files state, kept so that a prompt's hook need not read those files."""

import marshal
import os
from binascii import crc32

from consolidator import BUILD_ID
from consolidator.home.paths import STATED

TYPE_CHECKING = False
if TYPE_CHECKING:
    Stamps = dict[str, tuple[int, ...]]
    """For each file, by its path in the checkout, what changes with it."""
    Verdicts = dict[int, bool]
    """For the checksum of each reminder, whether the files state it."""


def checksum(text: str) -> int:
    """Stands for a reminder or a path, so that the cache holds nothing that may have to be forgotten."""
    return crc32(text.encode(errors="replace"))


def stamp(checkout: str, name: str) -> tuple[int, ...]:
    try:
        status = os.stat(os.path.join(checkout, name))
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cache_file(home: str, checkout: str, client: str) -> str:
    return os.path.join(home, STATED, f"{client}-{checksum(os.path.realpath(checkout)):08x}")


def encode(stamps: "Stamps", verdicts: "Verdicts") -> bytes:
    return marshal.dumps((BUILD_ID, stamps, verdicts))


def load(home: str, checkout: str, client: str) -> "tuple[Stamps, Verdicts]":
    """Nothing once one of the files has changed, so that a rule that was taken out is shown again at once."""
    try:
        with open(cache_file(home, checkout, client), "rb") as file:
            build, stamps, verdicts = marshal.loads(file.read())
        if build == BUILD_ID and all(stamp(checkout, name) == known for name, known in stamps.items()):
            return stamps, dict(verdicts)
    except (OSError, ValueError, EOFError, TypeError, AttributeError):
        pass
    return {}, {}
