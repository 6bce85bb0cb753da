"""The item about a line that the user changed on two machines before they synced."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from consolidator.entries.changes import ActionResult, raise_if_refused
from consolidator.entries.moves import Entries
from consolidator.gate.batch import Batch
from consolidator.model import Note, Write
from consolidator.notes import frontmatter
from consolidator.notes.entry import Wording, stated_wording, with_wording
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.merging.other_version import (
    LABEL,
    Clash,
    clashes_in,
    with_other_version_chosen,
    without_other_version,
)
from consolidator.review.items import Item
from consolidator.store.store import Store


@dataclass(kw_only=True)
class TwoVersions(Item):
    """The note holds both versions. Accepting takes the other one, and rejecting keeps the one in force."""

    type = "conflict"

    clash: Clash

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        for note in [*store.index.notes_holding(LABEL), *_indexes(store)]:
            for shown, clash in clashes_in(Batch(store).listing(note.path) or "").items():
                why = ["was changed on two machines, and both versions are kept"]
                yield cls(entry=note, date=store.today, why=why, rank=12.0, key=shown, clash=clash)

    def _accept(self, store: Store, wording: Wording) -> ActionResult:
        with self._changing(store) as batch:
            text = batch.read(self.entry.path) or ""
            if self.entry.kind != "feedback":
                chosen = with_other_version_chosen(text, self.key)
                raise_if_refused(batch.propose(Write(self.entry.path, chosen, "undo")))
            else:
                raise_if_refused(Entries(store, batch, "user").update(self.entry, self._in_an_entry(text)))
        return ActionResult("accepted", self.entry.path)

    def _in_an_entry(self, text: str) -> str:
        if reminder := stated_wording(frontmatter.parse(self.clash.other)).reminder:  # the description follows it
            return with_wording(without_other_version(text, self.key), Wording(reminder))
        return with_other_version_chosen(text, self.key)

    def reject(self, store: Store, batch: Batch) -> None:
        text = without_other_version(batch.read(self.entry.path) or "", self.key)
        raise_if_refused(batch.propose(Write(self.entry.path, text, "user")))

    def json_fields(self) -> dict[str, Any]:
        return {"kept": self.clash.kept, "other": self.clash.other}

    def details(self) -> list[tuple[str, str]]:
        choice = "takes the other version; reject keeps the one in force"
        return [("in force", self.clash.kept), ("other", self.clash.other), ("accept", choice)]


def _indexes(store: Store) -> list[Note]:
    paths: list[Path] = store.index.files_named(INDEX, RETIRED_INDEX)
    folders = map(store.folder_of, paths)
    return [
        Note(path, folder.scope, "index", title=path.name)
        for path, folder in zip(paths, folders, strict=True)
        if folder
    ]
