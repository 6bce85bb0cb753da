"""Finds the folder that a Cursor chat ran in."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from consolidator.clients.databases import json_value
from consolidator.clients.reader import mapping, string

_LARGEST_FILE = 1 << 20
_MOST_UNSEEN_FOLDERS = 2
"""A name such as `仕事` leaves nothing in the slug, so every folder of that kind has to be tried."""


def field_of(file: Path, name: str) -> str:
    """A text in a small JSON file, or nothing."""
    try:
        with file.open("rb") as opened:
            return string(mapping(json_value(opened.read(_LARGEST_FILE))).get(name))
    except OSError:
        return ""


def path_of_uri(uri: str) -> str:
    """Also of a folder on another machine, as in `vscode-remote://ssh-remote+box/srv/shop`."""
    try:
        path = unquote(urlsplit(uri).path)
    except ValueError:
        return ""
    return path[1:] if path[2:3] == ":" else path


def folder_of_project(project: Path, excluded: Iterable[str]) -> str:
    """`project` is named after the folder's path, with a dash for each run of other signs than a to z and digits.

    Several folders can have that name, such as `a_b`, `a-b` and `仕事/a-b`. In doubt it is one of the `excluded`.
    """
    if trusted := field_of(project / ".workspace-trusted", "workspacePath"):
        return trusted
    top = f"{project.name[:1]}:{os.sep}" if os.name == "nt" else os.sep
    guesses = []
    for start in (*excluded, top):
        if (rest := _after(start, project.name)) is not None:
            guesses.append(_deepest(start, rest))
    found, rest = min(guesses, key=lambda guess: len(guess[1]), default=(top, ""))
    # Of a folder that is gone, the part of its path that is left is the best guess.
    return "" if found == top else os.path.join(found, rest).rstrip(os.sep)


def _after(path: str, slug: str) -> str | None:
    """What is left of `slug` after the words of `path`, if it begins with them."""
    words = re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")
    if not words:
        return slug
    begins_so = os.path.normcase(f"{slug}-").startswith(os.path.normcase(f"{words}-"))
    return slug[len(words) + 1 :] if begins_so else None


def _deepest(folder: str, slug: str, unseen_left: int = _MOST_UNSEEN_FOLDERS) -> tuple[str, str]:
    """The folder under `folder` that accounts for the most of `slug`, and the rest of the slug."""
    best = folder, slug
    try:
        names = sorted(os.listdir(folder)) if slug else []
    except OSError:
        return best
    for name in names:
        rest, path = _after(name, slug), os.path.join(folder, name)
        is_unseen = rest == slug
        if rest is None or (is_unseen and not unseen_left) or not os.path.isdir(path):
            continue
        deeper = _deepest(path, rest, unseen_left - 1 if is_unseen else unseen_left)
        if len(deeper[1]) < len(best[1]):
            best = deeper
        if not best[1]:
            break
    return best
