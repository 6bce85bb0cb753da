"""The store's own lists, kept as JSON Lines beside the notes so that they outlive the database."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec

from consolidator.errors import UserError
from consolidator.model import Write
from consolidator.text.files import read_text
from consolidator.text.unicode import well_formed

RECORDS_FOLDER = ".consolidator"
T = TypeVar("T")


@dataclass
class Project:
    slug: str
    url: str = ""
    folders: list[str] = field(default_factory=list)
    checkout: bool = False
    """Its folder is known to be under version control, so that folders below it belong to it."""
    on_disk: bool = False
    merged_into: str = ""

    @property
    def id(self) -> str:
        return self.url or next(iter(self.folders), "") or self.slug

    @property
    def name(self) -> str:
        return self.id.replace("\\", "/").rstrip("/").rpartition("/")[2] or self.slug


@dataclass(frozen=True)
class Forgotten:
    """A mined note that must not come back."""

    id: str
    scope: str
    how: str
    """`deleted`, `rejected`, `undone`, `forgotten`, or `erased` for a session whose input is refused too."""
    date: str


class Records:
    def __init__(self, memory: Path, read: Callable[[Path], str | None] = read_text) -> None:
        """`read` is a batch's while one is being planned, so that its changes are seen."""
        self.folder = memory / RECORDS_FOLDER
        self._read = read
        self._parsed: dict[str, tuple[str, list[object]]] = {}

    def _load(self, name: str, kind: type[T]) -> list[T]:
        path = self.folder / name
        text = self._read(path) or ""
        if name not in self._parsed or self._parsed[name][0] != text:
            records: list[object] = []
            for number, line in enumerate(well_formed(text).split("\n"), 1):
                try:
                    records += [msgspec.json.decode(line, type=kind)] if line.strip() else []
                except msgspec.DecodeError as error:
                    raise UserError(f"{path}:{number}: {error}. Mend the line, or restore the file with git.") from None
            self._parsed[name] = text, records
        return list(self._parsed[name][1])  # type: ignore[arg-type]

    def _saving(self, name: str, records: Iterable[object]) -> Write:
        return Write(self.folder / name, "".join(msgspec.json.encode(record).decode() + "\n" for record in records))

    def projects(self) -> list[Project]:
        return self._load("projects.jsonl", Project)

    def saving_projects(self, projects: Iterable[Project]) -> Write:
        return self._saving("projects.jsonl", projects)

    def forgotten(self) -> list[Forgotten]:
        return self._load("forgotten.jsonl", Forgotten)

    def saving_forgotten(self, forgotten: Iterable[Forgotten]) -> Write:
        return self._saving("forgotten.jsonl", dict.fromkeys(forgotten))
