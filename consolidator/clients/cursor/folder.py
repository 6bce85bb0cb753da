"""Finds the folder that a Cursor chat ran in."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from consolidator.clients.databases import json_value
from consolidator.clients.reader import mapping, string

_LARGEST_FILE = 1 << 20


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


def folder_of_project(project: Path) -> str:
    """`project` is named after the folder's path, with a dash for each run of other signs than letters and digits."""
    if trusted := field_of(project / ".workspace-trusted", "workspacePath"):
        return trusted
    top, slug = os.sep, project.name
    if os.name == "nt":
        drive, _, slug = slug.partition("-")
        top = f"{drive}:{os.sep}"
    found, rest = _deepest(top, slug)
    # Of a folder that is gone, the part of its path that is left is the best guess.
    return "" if found == top else os.path.join(found, rest).rstrip(os.sep)


def _deepest(folder: str, slug: str) -> tuple[str, str]:
    """The folder under `folder` that accounts for the most of `slug`, and the rest of the slug."""
    best = folder, slug
    try:
        names = sorted(os.listdir(folder)) if slug else []
    except OSError:
        return best
    for name in names:
        words, path = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-"), os.path.join(folder, name)
        if words and f"{slug}-".startswith(f"{words}-") and os.path.isdir(path):
            deeper = _deepest(path, slug[len(words) + 1 :])
            if len(deeper[1]) < len(best[1]):
                best = deeper
    return best
