"""What a rule is given to judge: one write, and a view of the store."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from consolidator.model import Author, Folder, Note, State
from consolidator.notes import frontmatter
from consolidator.notes.parse import is_note, parse_note


class StoreQueries(Protocol):
    """What the rules may ask of the store."""

    def folder_of(self, path: Path) -> Folder | None: ...

    def was_said(self, session: str, pieces: list[str], by_user: bool) -> bool:
        """Whether one message of the session holds all the pieces, white space aside."""

    def is_forgotten(self, scope: str, note_id: str) -> bool: ...

    def is_managed(self, source: Path) -> bool: ...

    def scopes_of(self, scope: str) -> list[str]: ...

    def entries(self) -> list[Note]:
        """The feedback entries as they were before the batch."""


@dataclass
class Subject:
    """One write to be judged, with the file as it was before."""

    path: Path
    folder: Folder
    author: Author
    before: str | None
    text: str
    context: StoreQueries
    state: State = "active"
    state_before: State | None = None
    moved: bool = False
    entries: Callable[[], Iterable[Note]] = list
    """The feedback entries as they are with this write and those that go with it."""

    @cached_property
    def added(self) -> list[str]:
        """A change to an existing file is judged for what it adds."""
        existing = set((self.before or "").split("\n"))
        return [line for line in self.text.split("\n") if line not in existing]

    @cached_property
    def document(self) -> frontmatter.Document:
        return frontmatter.parse(self.text)

    @cached_property
    def note(self) -> Note | None:
        return parse_note(self.path, self.folder.scope, self.text) if is_note(self.path) else None

    @property
    def is_entry(self) -> bool:
        return self.note is not None and self.note.kind == "feedback"

    @property
    def is_page(self) -> bool:
        return self.note is not None and self.note.is_page


Rule = Callable[[Subject], str | None]
"""Returns what is wrong and how to mend it, or None."""
