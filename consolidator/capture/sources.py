"""Finds the files to read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from consolidator.capture.claude_code import ClaudeCodeReader
from consolidator.capture.codex import CodexReader
from consolidator.capture.gemini_cli import GeminiReader
from consolidator.capture.opencode import OpenCodeReader
from consolidator.capture.reader import Reader
from consolidator.capture.spool import SpoolReader
from consolidator.config import Home
from consolidator.model import Problem
from consolidator.text.files import stamp

READERS: dict[str, type[Reader]] = {
    reader.name: reader for reader in (SpoolReader, ClaudeCodeReader, CodexReader, GeminiReader, OpenCodeReader)
}


@dataclass(frozen=True)
class Source:
    path: Path
    size: int
    stamp: str
    modified: float
    named: bool = False
    """The user named this very file, so failing to read it is an error."""
    in_spool: bool = False
    """It is in the home's own spool, and is removed once it has landed."""

    def is_database(self) -> bool:
        if self.in_spool:
            return False
        with self.path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"


def find_sources(paths: Iterable[Path], home: Home) -> tuple[list[Source], list[Problem]]:
    """The files at and under `paths`, or with none given, the spool and the clients' transcripts."""
    found: dict[Path, Source] = {}
    errors: list[Problem] = []
    spool = home.spool.resolve()

    def add(path: Path, named: bool) -> None:
        status = path.stat()
        if path.is_file():
            in_spool = path.parent == spool
            if named or not (in_spool and (path.name.startswith(".") or path.suffix in (".tmp", ".part"))):
                found[path] = Source(
                    path, status.st_size, stamp(status) + _log_stamp(path), status.st_mtime, named, in_spool
                )
        elif named:
            errors.append(Problem(str(path), "not a regular file or a folder"))

    def add_if_there(path: Path) -> None:
        if path not in found:
            with suppress(OSError):  # a dangling link, or a file that was just removed
                add(path, named=False)

    def add_folder(folder: Path, suffixes: tuple[str, ...] = ("",)) -> None:
        for path in _walk(folder.resolve(), skip=home.root):
            if path.name.endswith(suffixes) and not (
                path.name.endswith(("-wal", "-shm")) and _main_file(path) in found
            ):
                add_if_there(path)

    paths = list(paths)
    for path in paths:
        try:
            if path.is_dir():
                os.scandir(path).close()
                add_folder(path)
            else:
                add(path.resolve(), named=True)
        except FileNotFoundError:
            errors.append(Problem(str(path), "no such file or folder"))
        except OSError as error:
            errors.append(Problem(str(path), error.strerror or str(error)))
    if not paths:
        add_folder(home.spool)
        for reader in READERS.values():
            for folder in reader.default_folders(home):
                add_folder(folder, reader.suffixes)
            for file in reader.default_files(home):
                add_if_there(file.resolve())
    return list(found.values()), errors


def _log_stamp(path: Path) -> str:
    """While a database is open, only its log changes."""
    try:
        status = None if path.suffix in (".json", ".jsonl") else os.stat(f"{path}-wal")
    except OSError:
        return ""
    return f"+{status.st_size}:{status.st_mtime_ns}" if status else ""


def _main_file(companion: Path) -> Path:
    return companion.with_name(companion.name[:-4])


def _walk(folder: Path, skip: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git" and Path(parent, name) != skip)
        yield from (Path(parent, name) for name in sorted(names))
