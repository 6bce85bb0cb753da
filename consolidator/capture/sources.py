"""Finds the files to read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from consolidator.capture.claude_code import ClaudeCodeReader
from consolidator.capture.codex import CodexReader
from consolidator.capture.reader import Reader
from consolidator.capture.spool import SpoolReader
from consolidator.config import Home
from consolidator.model import Problem
from consolidator.text.files import stamp

READERS: dict[str, type[Reader]] = {reader.name: reader for reader in (SpoolReader, ClaudeCodeReader, CodexReader)}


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
                found[path] = Source(path, status.st_size, stamp(status), status.st_mtime, named, in_spool)
        elif named:
            errors.append(Problem(str(path), "not a regular file or a folder"))

    def add_folder(folder: Path, suffix: str = "") -> None:
        for path in _walk(folder.resolve(), skip=home.root):
            if path.name.endswith(suffix) and path not in found:
                try:
                    add(path, named=False)
                except OSError:  # a dangling link, or a file that was just removed
                    continue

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
                add_folder(folder, ".jsonl")
    return list(found.values()), errors


def _walk(folder: Path, skip: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git" and Path(parent, name) != skip)
        yield from (Path(parent, name) for name in sorted(names))
