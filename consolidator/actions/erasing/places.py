"""The files in which forgotten text can stand, apart from the database."""

import os
from collections.abc import Iterator
from pathlib import Path

from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.store.store import Store

_OF_THE_USER = (paths.CONFIG, paths.PROMPTS)
_DOWNLOADS = (paths.MODELS, paths.TIKTOKEN_CACHE.partition("/")[0], paths.KINGFISHER)


def files_under(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from (path for name in sorted(names) if (path := Path(folder, name)).is_file())


def memory_files(store: Store) -> list[Path]:
    """Also those that are not indexed, such as a copy in an archive folder."""
    found = dict.fromkeys(map(store.folders.path, sorted(store.folders.scan())))
    for top in (store.home.memory, *(folder.path for folder in store.folders.adopted)):
        found |= dict.fromkeys(files_under(top))
    return list(found)


def working_files(store: Store) -> Iterator[Path]:
    """The spool, rejected input, conflicts, logs, hook state, and whatever else the product keeps beside them."""
    skipped = (*_OF_THE_USER, *_DOWNLOADS, paths.MEMORY, paths.FORGOTTEN_VALUES, store.home.backup.parent.name)
    for top in sorted(store.home.root.iterdir()):
        if top.name not in skipped and not top.name.startswith(f"{store.home.database.stem}."):
            yield from files_under(top)


def settings_files(store: Store) -> Iterator[Path]:
    for name in _OF_THE_USER:
        yield from files_under(store.home.root / name)


def text_of(path: Path) -> str | None:
    """None if the file cannot be read."""
    try:
        return read_text(path) or ""
    except OSError:
        return None
