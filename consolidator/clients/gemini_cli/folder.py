"""Finds the folder that a Gemini CLI chat ran in. The chat's file records only the SHA-256 of its path."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from consolidator.files.text import decode
from consolidator.text.patterns import lazy

_HEAD_BYTES = 1 << 20
_MOST_NEIGHBOURS = 20
_ABSOLUTE_PATH = lazy(r'(?:"|- |: )((?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,400})')


def project_folder(chat: Path, path_hash: str) -> str:
    """Empty if nothing around the file says."""
    data_folder = next((folder.parent for folder in chat.parents[:2] if folder.name == "chats"), None)
    recorded = list(_recorded(data_folder)) if data_folder else []
    # A chat that was copied away from those records still names files of its project, or its neighbours do.
    files = chain([chat], islice(sorted(chat.parent.glob("*.json*")), _MOST_NEIGHBOURS))
    for folder in chain([folder for folder, _ in recorded], chain.from_iterable(map(_named_folders, files))):
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == path_hash:
            return folder
    return next((folder for folder, slug in recorded if data_folder and slug == data_folder.name), "")


def _recorded(data_folder: Path) -> Iterator[tuple[str, str]]:
    """Project folders, each with the name of the folder in which the client keeps its chats."""
    if root := _head(data_folder / ".project_root").strip():
        yield root, data_folder.name
    try:
        yield from json.loads(_head(data_folder.parent.parent / "projects.json"))["projects"].items()
    except (ValueError, LookupError, TypeError, AttributeError):
        return


def _named_folders(file: Path) -> Iterator[str]:
    for path in dict.fromkeys(_ABSOLUTE_PATH.findall(_head(file))):
        path = path.replace("\\\\", "\\")
        yield from (path[: end.start()] for end in re.finditer(r"[/\\]|$", path) if end.start())


def _head(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return decode(opened.read(_HEAD_BYTES))
    except OSError:
        return ""
