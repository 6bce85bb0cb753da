"""A small file in a checkout's git directory, by which it is known after a move or a change of its URL.

Its first line is a random id. The others are the folders in which the checkout was seen, the latest last.
"""

import os

from consolidator.checkout import git_directory, read_git_file

_FILE = "consolidator-checkout"
_FOLDERS_KEPT = 10


def _lines(folder: str) -> list[str]:
    git_dir = git_directory(folder)
    lines = read_git_file(os.path.join(git_dir, _FILE)).splitlines() if git_dir else []
    return lines if len(lines) > 1 and lines[0].isalnum() else []


def _own_lines(folder: str) -> list[str]:
    """Nothing for a copy of a checkout: the mark belongs to the original for as long as that is there."""
    lines = _lines(folder)
    if lines and lines[-1] != folder and _lines(lines[-1])[:1] == lines[:1]:
        return lines if os.path.samefile(git_directory(lines[-1]), git_directory(folder)) else []
    return lines


def mark_of(folder: str) -> str:
    """The id of the main checkout `folder`, if it has one."""
    return "".join(_own_lines(folder)[:1])


def earlier_folders(folder: str) -> list[str]:
    """Where the checkout lay before it was moved."""
    return [earlier for earlier in _own_lines(folder)[1:] if earlier != folder]


def set_mark(folder: str, without: list[str] | None = None) -> str:
    """Marks a checkout, or notes its new folder. The id, or nothing if the git directory cannot be written.

    `without` are earlier folders that the mark is to list no longer.
    """
    git_dir, known = git_directory(folder), _own_lines(folder)
    if not git_dir or len(folder.splitlines()) != 1:
        return ""
    earlier = [former for former in earlier_folders(folder) if former not in (without or [])][-_FOLDERS_KEPT:]
    lines = [known[0] if known else os.urandom(6).hex(), *earlier, folder]
    if lines != known:
        partial = os.path.join(git_dir, f"{_FILE}.{os.urandom(4).hex()}")
        try:
            with open(partial, "x", encoding="utf-8", errors="replace") as file:
                file.write("".join(f"{line}\n" for line in lines))
            os.replace(partial, os.path.join(git_dir, _FILE))
        except OSError:
            if os.path.exists(partial):
                os.unlink(partial)
            return "".join(known[:1])
    return lines[0]
