"""Finds the files to read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from consolidator.clients import all_clients
from consolidator.clients.reader import Reader
from consolidator.files.disk import stamp
from consolidator.home.config import Home
from consolidator.ingest.spool import SpoolReader
from consolidator.observations import Problem


def _readers() -> dict[str, type[Reader]]:
    readers: dict[str, type[Reader]] = {SpoolReader.name: SpoolReader}
    for client in all_clients():
        if reader := client.reader():
            readers[reader.name] = reader
    return readers


READERS = _readers()
"""By name, in the order in which they are asked whether they recognise a file."""


def unknown_format_message() -> str:
    """Names each format that a file could have been in."""
    titles: dict[str, list[str]] = {}
    for client in all_clients():
        if reader := client.reader():
            titles.setdefault(reader.noun, []).append(client.title)
    return ", nor ".join(["not a spool file", *(f"a {' or '.join(names)} {noun}" for noun, names in titles.items())])


class Source(NamedTuple):
    """A file that may hold sessions."""

    name: str
    """Its path. Most sources are unchanged, and making a `Path` for each would take longer than finding them."""
    size: int
    stamp: str
    modified: float
    named: bool = False
    """The user named this very file, so failing to read it is an error."""
    in_spool: bool = False
    """It is in the home's own spool, and is removed once it has landed."""

    @property
    def path(self) -> Path:
        return Path(self.name)

    def is_database(self) -> bool:
        if self.in_spool:
            return False
        with self.path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"


def find_sources(paths: Iterable[Path], home: Home) -> tuple[list[Source], list[Problem]]:
    """The files at and under `paths`, or with none given, the spool and the clients' transcripts."""
    found: dict[str, Source] = {}
    errors: list[Problem] = []
    spool = str(home.spool.resolve())

    def add(folder: str, name: str, named: bool) -> None:
        path, in_spool = f"{folder.rstrip(os.sep)}{os.sep}{name}", folder == spool
        status = os.stat(path)
        is_being_written = in_spool and (name.startswith(".") or name.endswith((".tmp", ".part")))
        if not S_ISREG(status.st_mode):
            if named:
                errors.append(Problem(path, "not a regular file or a folder"))
        elif named or not (path in found or is_being_written):
            found[path] = Source(
                path, status.st_size, stamp(status) + _log_stamp(path), status.st_mtime, named, in_spool
            )

    def add_if_there(folder: str, name: str) -> None:
        try:
            add(folder, name, named=False)
        except OSError:  # a dangling link, or a file that was just removed
            return

    def add_folder(top: Path, suffixes: tuple[str, ...] = ("",)) -> None:
        for folder, name in _walk(str(top.resolve()), skip=str(home.root)):
            is_database_log = name.endswith(("-wal", "-shm")) and os.path.join(folder, name[:-4]) in found
            if name.endswith(suffixes) and not is_database_log:
                add_if_there(folder, name)

    paths = list(paths)
    for path in paths:
        try:
            if path.is_dir():
                os.scandir(path).close()  # raises if it cannot be read, which the walk would pass over
                add_folder(path)
            else:
                add(*os.path.split(path.resolve()), named=True)
        except FileNotFoundError:
            errors.append(Problem(str(path), "no such file or folder"))
        except OSError as error:
            errors.append(Problem(str(path), error.strerror or str(error)))
    if not paths:
        add_folder(home.spool)
        for client in all_clients():
            for folder in client.transcript_folders(home):
                if folder.name.endswith(client.transcript_suffixes):
                    add_if_there(*os.path.split(folder.resolve()))
                else:
                    add_folder(folder, client.transcript_suffixes)
            for file in client.transcript_files(home):
                add_if_there(*os.path.split(file.resolve()))
    return list(found.values()), errors


def _log_stamp(path: str) -> str:
    """While a database is open, only its write-ahead log changes."""
    if path.endswith((".json", ".jsonl")):
        return ""
    try:
        status = os.stat(f"{path}-wal")
    except OSError:
        return ""
    return f"+{status.st_size}:{status.st_mtime_ns}"


def _walk(top: str, skip: str) -> Iterator[tuple[str, str]]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name != ".git" and os.path.join(folder, name) != skip)
        yield from ((folder, name) for name in sorted(names))
