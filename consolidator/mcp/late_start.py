"""Lets a client connect that gave up on its first request while the server was starting.

Copilot CLI opens with `server/discover`, and falls back to `initialize` if no answer comes in time. The SDK would
settle on the newer protocol because of the first request, and refuse the second.
"""

import io
import json
import os
import sys
from typing import Any

_PIPE_BYTES = 1 << 16


def skip_abandoned_discovery() -> None:
    """Takes over standard input. As under the SDK alone, child processes then read nothing from it."""
    if sys.platform == "win32":  # there, only the SDK knows how to keep it from children
        return
    requests = _Requests(os.dup(0))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(requests, _PIPE_BYTES), "utf-8")


class _Requests(io.RawIOBase):
    """The client's bytes. The first read gets all that it sent while the server was starting."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._is_first_read = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = os.read(self._descriptor, len(buffer))
        if self._is_first_read:
            self._is_first_read = False
            first, *later = data.split(b"\n")
            if _method(first) == "server/discover" and b'"_meta"' in first and "initialize" in map(_method, later):
                data = b"\n".join(later)
        buffer[: len(data)] = data
        return len(data)


def _method(line: bytes) -> object:
    try:
        return json.loads(line)["method"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
