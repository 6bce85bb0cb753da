"""A brief that was made earlier, with all that it rests on, so that a hook can serve it without opening the store.

A brief is served only while the database's revision, the checkout's branch and project, and every file and folder that
went into it are as they were. `preparing.py` makes them. This module is on the hook path.
"""

import os
from binascii import crc32

from consolidator import BUILD_ID
from consolidator.checkout import branch_of
from consolidator.files import quickjson
from consolidator.home.paths import BRIEFS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Audience:
    """Who a brief is for, and where."""

    def __init__(self, client: str, checkout: str, scope: str | None, for_subagent: bool) -> None:
        self.client = client
        self.checkout = checkout
        self.scope = scope
        self.for_subagent = for_subagent

    def file(self, home: str) -> str:
        name = f"{self.client}-{crc32(os.fsencode(self.checkout)):08x}{'-subagent' * self.for_subagent}.json"
        return os.path.join(home, BRIEFS, name)

    def basis(self, home: str, revision: int) -> "list[Any]":
        return [BUILD_ID, home, revision, self.checkout, self.scope, branch_of(self.checkout)]


def stamp(path: str) -> str:
    """Changes with a file's content, or with the names in a folder."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def load(file: str) -> "dict[str, Any]":
    """Empty if it is missing or damaged."""
    try:
        with open(file, "rb") as stream:
            saved = quickjson.loads(stream.read().decode())
    except (OSError, ValueError):
        return {}
    return saved if isinstance(saved, dict) else {}


def still_holds(saved: "dict[str, Any]", basis: "list[Any]") -> bool:
    return (
        saved.get("basis") == basis
        and all(stamp(path) == known for path, known in saved["stamps"].items())
        and all(os.path.isdir(path) == known for path, known in saved["folders"].items())
    )
