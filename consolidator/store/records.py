"""The store's own lists, kept as JSON Lines beside the notes so that they outlive the database."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from consolidator.errors import UserError
from consolidator.files.atomic import write_atomically
from consolidator.files.conflict_markers import without_markers
from consolidator.files.text import read_bytes, read_text
from consolidator.home.paths import RECORDS_FOLDER
from consolidator.model import Write
from consolidator.text.prose import digest
from consolidator.text.unicode import well_formed

T = TypeVar("T")

# Without these two, the indexed notes could not be served. The other lists hold the user's words, and get no copy.
_COPIED = ("projects.jsonl", "adopted.jsonl")


@dataclass
class Project:
    """A repository or folder that sessions ran in. Its slug is its scope, and names its memory folder."""

    slug: str
    url: str = ""
    folders: list[str] = field(default_factory=list)
    checkout: bool = False
    """Its folder is known to be under version control, so that folders below it belong to it."""
    on_disk: bool = False
    merged_into: str = ""
    given_name: str = ""
    marks: list[str] = field(default_factory=list)
    """The ids that its checkouts have in their git directories."""
    roots: list[str] = field(default_factory=list)
    """The first commits of its history."""
    former_urls: list[str] = field(default_factory=list)
    former_folders: list[str] = field(default_factory=list)
    """Where it was, and another project is now."""

    def change_url(self, url: str) -> None:
        self.former_urls = [former for former in (*self.former_urls, self.url) if former not in ("", url)]
        self.url = url

    @property
    def id(self) -> str:
        return self.url or (self.folders[0] if self.folders else "") or self.slug

    @property
    def name(self) -> str:
        return self.given_name or self.id.replace("\\", "/").rstrip("/").rpartition("/")[2] or self.slug


@dataclass(frozen=True)
class Suppression:
    """A mined note, or an automatic change, that must not come back."""

    id: str
    scope: str
    how: str
    """`deleted`, `rejected`, `undone`, `forgotten`, or `erased` for a session whose input is refused too."""
    date: str
    rule: str = ""
    """An entry's rule, so that it is not mined again in other words."""
    sessions: list[str] = field(default_factory=list)
    """Where that rule was said."""


@dataclass(frozen=True)
class Adopted:
    """A client's memory folder that the user has adopted for a scope."""

    path: str
    scope: str
    write: bool = False


@dataclass(frozen=True)
class Cover:
    """An entry that a managed rule covers, or that the user retired, with what is needed to restore it."""

    entry: str
    verdict: str
    source: str
    quote: str
    client: str = ""
    """Set if the source reaches only that client, so that the others still need the reminder."""
    index_line: str = ""
    statement: str = ""
    """For a model's verdict, a digest of the rule that it judged."""
    credit: str = ""


def decode_record(line: str, kind: Any) -> Any:
    """Not with msgspec, whose import every search would have to wait for."""
    given, values = json.loads(line), {}
    if not isinstance(given, dict):
        raise ValueError("the line is not a JSON object")
    for known in fields(kind):
        if known.name not in given:
            continue
        value = values[known.name] = given[known.name]
        is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if not (is_list if known.type == list[str] else type(value) is known.type):
            raise ValueError(f"`{known.name}` has the wrong type")
    return kind(**values)


class Records:
    """Reads the lists. A method that changes one only returns a `Write` to propose."""

    def __init__(
        self, memory: Path, read: Callable[[Path], str | None] = read_text, copies: Path | None = None
    ) -> None:
        """`read` is a batch's while one is being planned. A list that is in the folder `copies` is read from there."""
        self._copies = copies
        self.folder = memory / RECORDS_FOLDER
        self.projects_path = self.folder / "projects.jsonl"
        self._read = read
        self._parsed: dict[str, tuple[str, list[object]]] = {}

    def _load(self, name: str, kind: type[T]) -> list[T]:
        path = self.folder / name
        if self._copies and (self._copies / name).exists():
            path = self._copies / name
        text = self._read(path) or ""
        if name not in self._parsed or self._parsed[name][0] != text:
            records: list[object] = []
            for number, line in enumerate(without_markers(well_formed(text), both_sides=True).split("\n"), 1):
                try:
                    if line.strip():
                        records.append(decode_record(line, kind))
                except (ValueError, TypeError, RecursionError) as error:
                    raise UserError(f"{path}:{number}: {error}. Mend the line, or restore the file with git.") from None
            self._parsed[name] = text, records
        return list(self._parsed[name][1])  # type: ignore[arg-type]

    def copy_to(self, copies: Path) -> None:
        """Keeps the lists that are needed while git has put other versions in their place, or none."""
        for name in _COPIED:
            with suppress(OSError):  # an older copy, or the list itself, then has to do
                data = read_bytes(self.folder / name)
                if data is None:
                    (copies / name).unlink(missing_ok=True)
                elif data != read_bytes(copies / name):
                    copies.mkdir(exist_ok=True)
                    write_atomically(copies / name, [data])

    def _saving(self, name: str, records: Iterable[Any]) -> Write:
        lines = (json.dumps(asdict(record), ensure_ascii=False, separators=(",", ":")) for record in records)
        return Write(self.folder / name, "".join(f"{line}\n" for line in lines) or None)

    def projects(self) -> list[Project]:
        return self._load("projects.jsonl", Project)

    def saving_projects(self, projects: Iterable[Project]) -> Write:
        return self._saving("projects.jsonl", projects)

    def forgotten(self) -> list[Suppression]:
        return self._load("forgotten.jsonl", Suppression)

    def saving_forgotten(self, forgotten: Iterable[Suppression]) -> Write:
        return self._saving("forgotten.jsonl", forgotten)

    def adding_forgotten(self, *records: Suppression) -> Write:
        known = self.forgotten()
        return self.saving_forgotten([*known, *(record for record in records if record not in known)])

    def adopted(self) -> list[Adopted]:
        return self._load("adopted.jsonl", Adopted)

    def saving_adopted(self, adopted: Iterable[Adopted]) -> Write:
        return self._saving("adopted.jsonl", adopted)

    def covers(self) -> list[Cover]:
        return self._load("covered.jsonl", Cover)

    def saving_covers(self, covers: Iterable[Cover]) -> Write:
        return self._saving("covered.jsonl", covers)

    def setting_cover(self, cover: Cover) -> Write:
        return self._saving("covered.jsonl", [*(known for known in self.covers() if known.entry != cover.entry), cover])

    def dropping_cover(self, entry: str) -> Write:
        return self._saving("covered.jsonl", [known for known in self.covers() if known.entry != entry])


def veto_of(action: str, entry_key: str, source: str) -> str:
    """The id under which the user's no to one automatic change is remembered."""
    return f"cover:{digest(action, entry_key, source)[:12]}"
