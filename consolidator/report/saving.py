"""Puts the report on disk: whole or not at all, and for its owner's eyes only."""

import os
from collections.abc import Iterable
from pathlib import Path

from consolidator.errors import UserError
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.store.store import Store


def destination(store: Store, named: Path | None) -> Path:
    if named is None:
        store.home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    given = (named or store.home.report).absolute()
    path = Path(os.path.realpath(given))  # a link is kept, and its target written
    if path.is_dir():
        raise UserError(f"{given} is a folder. Name a file, such as {given / 'report.html'}.")
    if given.exists() and not given.is_file():
        raise UserError(f"{given} is not a regular file. The report cannot go to a device or a pipe.")
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent}. Create it, or name another file.")
    if store.folder_of(given) or store.folder_of(path):
        raise UserError(f"{given} is in a memory folder, which holds only notes. Name a file outside it.")
    if path.is_relative_to(store.home.root) and path != store.home.report:
        raise UserError(f"{given} is among the store's own files. Omit `--out`, or name a file outside them.")
    return path


def save(path: Path, pieces: Iterable[str]) -> None:
    try:
        write_atomically(path, (piece.encode() for piece in pieces), OWNER_ONLY)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
