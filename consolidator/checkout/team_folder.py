"""Reads a checkout's `.consolidator/rules/`. Anybody may have written it, so only small, plain files are opened.

Hooks use this. They never serve what they read here, and only learn which of the accepted rules are still there.
"""

import os
import re
import stat

from consolidator.checkout import locate

TEAM_FOLDER = ".consolidator/rules"
MOST_FILES = 200
MOST_BYTES = 16_000
_NAME = r"\w[\w. -]{0,120}\.md"
_ACCEPTED = r"(?s).*[\\/]team[\\/]team_[^\\/]*_([0-9a-f]{12})\.md"
_OPENING = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class TeamFile:
    """One file of the folder: its content, or why it was not read."""

    def __init__(self, path: str, data: bytes = b"", problem: str = "") -> None:
        self.path = path
        self.data = data
        self.problem = problem

    @property
    def version(self) -> str:
        return version_of(self.data)


def version_of(data: bytes) -> str:
    """Changes with the text, and not with the line ends that git gives it on one machine or another."""
    from hashlib import sha256

    return sha256(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip()).hexdigest()[:12]


def accepted_version(path: str) -> str:
    """If `path` is the user's copy of a team rule, the version that they accepted."""
    found = re.fullmatch(_ACCEPTED, path) if "team_" in path else None
    return found[1] if found else ""


def is_team_rule(path: "str | os.PathLike[str]") -> bool:
    """Whether it is a file of a team's folder, or the user's copy of one."""
    path = os.fspath(path).replace(os.sep, "/")
    return bool(accepted_version(path)) or path.rpartition("/")[0].endswith(f"/{TEAM_FOLDER}")


def from_top(text: str, checkout: str) -> str:
    """With each path in the checkout, or in its main one, given from the top, as it holds for a teammate too."""
    if os.sep in text:
        for folder in sorted({checkout, locate(checkout)[1]}, key=len, reverse=True):
            text = text.replace(folder + os.sep, "")
    return text


def folder_problem(checkout: str) -> str:
    """Why the folder is neither read nor written. It may well not exist."""
    for name in (os.path.dirname(TEAM_FOLDER), TEAM_FOLDER):
        path = os.path.join(checkout, name)
        if os.path.islink(path) or (os.path.exists(path) and not os.path.isdir(path)):
            return f"`{name}` is a link or a file. Make it a plain folder."
    return ""


def team_files(checkout: str) -> list[TeamFile]:
    """In the order of their names. A `README.md` and hidden files are no rules, and are left out."""
    folder = os.path.join(checkout, *TEAM_FOLDER.split("/"))
    if not os.path.isabs(checkout) or not os.path.lexists(folder):
        return []
    if problem := folder_problem(checkout):
        return [TeamFile(folder, problem=problem)]
    try:
        names = sorted(name for name in os.listdir(folder) if name[0] != "." and name.lower() != "readme.md")
    except OSError as error:
        return [TeamFile(folder, problem=f"It cannot be read: {error.strerror}.")]
    files = [_read(os.path.join(folder, name)) for name in names[:MOST_FILES]]
    if names[MOST_FILES:]:
        files.append(TeamFile(folder, problem=f"It holds {len(names)} files. Only the first {MOST_FILES} are read."))
    return files


def versions_in(checkout: str) -> set[str]:
    return {file.version for file in team_files(checkout) if not file.problem}


def _read(path: str) -> TeamFile:
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            return TeamFile(path, problem="It is a link, a folder or a device. Put each rule in a plain file.")
        if not re.fullmatch(_NAME, os.path.basename(path)):
            return TeamFile(path, problem="Name it with letters, digits and hyphens, and end the name in `.md`.")
        with open(os.open(path, _OPENING), "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        return TeamFile(path, problem=f"It cannot be read: {error.strerror}.")
    if len(data) > MOST_BYTES:
        return TeamFile(path, problem=f"It is over {MOST_BYTES:,} bytes. Keep one rule in each file, and shorten it.")
    return TeamFile(path, data)
