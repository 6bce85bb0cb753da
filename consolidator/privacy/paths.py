"""Compares paths as the file system does: by its rules for case and separators, and through symbolic links."""

import os
import posixpath
import sys
from itertools import islice

_MOST_ENTRIES = 2000


def is_windows_path(path: str) -> bool:
    return path[1:3] in (":\\", ":/") or path.startswith("\\\\") or (sys.platform == "win32" and os.path.isabs(path))


def normalized(path: str) -> str:
    """With `/` between its parts, and without `.` and `..`. Outside Windows, a backslash is a part of a name."""
    if is_windows_path(path):
        path = path.replace("\\", "/").removeprefix("//?/")
    return posixpath.normpath(path) if path else ""


def resolved(path: str) -> str:
    """Where an absolute path leads on this machine. Any other is returned as it is."""
    try:
        return normalized(os.path.realpath(path)) if os.path.isabs(path) else path
    except (OSError, ValueError):  # a null character, or a name that cannot be encoded
        return path


def links_in(folder: str) -> list[str]:
    """The symbolic links that lie directly in a folder."""
    if not os.path.isabs(folder):
        return []
    try:
        with os.scandir(folder) as entries:
            return [normalized(entry.path) for entry in islice(entries, _MOST_ENTRIES) if entry.is_symlink()]
    except (OSError, ValueError):
        return []


def ignores_case(path: str) -> bool:
    """Whether the file system that holds `path`, or did hold it, takes `a` and `A` for the same name."""
    if is_windows_path(path):
        return True
    folder, name = os.path.split(path)
    while name:
        here = os.path.join(folder, name)
        if name != name.swapcase() and os.path.exists(here):
            other = os.path.join(folder, name.swapcase())
            return os.path.exists(other) and not os.path.islink(other) and os.path.samefile(here, other)
        folder, name = os.path.split(folder)
    return sys.platform == "darwin"
