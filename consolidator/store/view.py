"""The store for reading only. It imports nothing that parses, judges or lands, so a search starts quickly."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from consolidator.files.disk import is_missing_or_empty
from consolidator.files.git_state import unfinished_operation
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.config import Config, Home
from consolidator.model import Folder, Note
from consolidator.store.db import database
from consolidator.store.folders import Folders
from consolidator.store.index.reader import IndexReader
from consolidator.store.ledger.stale import StaleFlags
from consolidator.store.projects import Projects
from consolidator.store.records import Records

_UNFINISHED = "SELECT 1 FROM changes WHERE pending UNION SELECT 1 FROM uncommitted UNION SELECT 1 FROM hand_edits"


class View:
    """The parts of the store that a command needs to read it."""

    def __init__(
        self, home: Home, config: Config, db: database.Connection, read: Callable[[Path], str | None] = read_text
    ) -> None:
        self.home = home
        self.config = config
        self.db = db
        self.cwd = ""
        """Where the user is, if anywhere. The team rules that hold depend on the branch that is checked out there."""
        self.notices: list[str] = []
        self.pause = unfinished_operation(str(home.memory))
        """While the user's git is at work in `memory/`: what to tell them. The index then stays as it was."""
        self.records = Records(home.memory, read, home.root / paths.KNOWN_RECORDS if self.pause else None)
        self.folders = Folders(home.memory)
        self.index = IndexReader(db, self.folders)
        self.stale_flags = StaleFlags(db, self.folders)
        self._load_adopted()

    def _load_adopted(self) -> bool:
        """Reads the list of adopted folders, and returns whether it has changed."""
        known = self.folders.adopted
        self.folders.adopted = [
            Folder(Path(r.path), r.scope, True, r.write and self._takes_writes(Path(r.path)))
            for r in self.records.adopted()
        ]
        return known != self.folders.adopted

    def _takes_writes(self, folder: Path) -> bool:
        """Not while it is read-only, nor while it is a bare mount point: empty, though we have written to it."""
        if not os.access(folder, os.W_OK):
            return False
        sql = "SELECT 1 FROM written WHERE instr(path, ?) = 1 LIMIT 1"
        return not (is_missing_or_empty(folder) and database.rows(self.db, sql, self.folders.key(folder) + "/"))

    def projects(self) -> Projects:
        return Projects(self.records.projects(), dict(self.home.variables))

    def scopes_of(self, scope: str) -> list[str]:
        projects = self.records.projects()
        return Projects(projects).scopes_of(scope) if any(project.merged_into for project in projects) else [scope]

    def folder_of(self, path: Path) -> Folder | None:
        return self.folders.holding(path)

    def is_there(self, note: Note) -> bool:
        """False once a note is deleted, but not while git has taken it away for a while."""
        return note.path.exists() or (bool(self.pause) and note.path.is_relative_to(self.home.memory))

    def text_of(self, note: Note) -> str:
        """The note's file or, where git has put a conflict or another version in its place, what is known of it."""
        text = read_text(note.path) or ""
        if not self.pause or (note.body in text and "\n<<<<<<< " not in text):
            return text
        return note.body

    def entries(self) -> list[Note]:
        return self.index.notes("feedback")

    def release_lock(self) -> None:
        """Gives up the lock before slow work. A view holds none."""


@contextmanager
def view_if_settled(home: Home, config: Config) -> Iterator[View | None]:
    """None unless the index agrees with the disk, and there is nothing to finish or to report."""
    db = database.open_if_current(home)
    if db is None:
        yield None
        return
    with closing(db):
        view = View(home, config, db)
        is_unfinished = database.rows(db, _UNFINISHED)
        is_missing = not all(folder.path.is_dir() for folder in view.folders.adopted)
        db.execute("BEGIN")  # one view of the store, whatever lands meanwhile
        yield None if view.pause or is_unfinished or is_missing or view.index.changed_files() else view
