"""The latest writes that the gate refused."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

import msgspec

from consolidator.model import Note, Refusal
from consolidator.privacy.clip import redact_field
from consolidator.redact import drop_blocks
from consolidator.store.db.database import Connection, rows, transaction
from consolidator.store.folders import Folders
from consolidator.text.prose import digest

Writer = Literal["extractor", "model", "agent", "user"]
_KEPT = 300


@dataclass(frozen=True)
class Refused:
    """A refusal as it is stored, with how often it has happened."""

    time: str
    """Of its latest repeat."""
    count: int
    writer: Writer
    rule: str
    message: str
    """Empty, as is `path`, where it could give away words that must not be kept."""
    path: str
    scope: str | None


class Refusals:
    """The table `refusals`, and the folder in which hooks leave theirs."""

    def __init__(self, db: Connection, folders: Folders, inbox: Path, entries: Callable[[], list[Note]]) -> None:
        """Hooks never write to the database, so they leave their refusals in `inbox`."""
        self.inbox = inbox
        self._db = db
        self._folders = folders
        self._entries = entries

    def storable(
        self, refusals: list[Refusal], writer: Writer, time: str, scope: str | None = None, withhold: bool = False
    ) -> list[Refused]:
        """The refusals, without any message or path that could give away a credential or private text."""
        # A message may cut a credential short, and a file's name may respell it, so that redaction misses it.
        with_secret = {refusal.path for refusal in refusals if refusal.rule == "secret"}
        # A reminder is quoted without the `<private>` lines that stand around it.
        private = [e.reminder for e in self._entries() if e.reminder and e.reminder not in _public_text(e)]
        found = []
        for refusal in refusals:
            if refusal.rule == "path" and writer in ("user", "agent"):
                refusal = _without_file_name(refusal)
            folder = self._folders.holding(Path(refusal.path))
            is_safe = not (withhold or refusal.path in with_secret or any(r in refusal.message for r in private))
            message = redact_field(refusal.message) if is_safe or refusal.rule == "secret" else ""
            path = redact_field(self._folders.key(Path(refusal.path))) if is_safe and refusal.path else ""
            found.append(Refused(time, 1, writer, refusal.rule, message, path, folder.scope if folder else scope))
        return found

    def add(self, refused: list[Refused]) -> None:
        """A repeat of a known refusal raises its count, once for each distinct time."""
        sql = """INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                 count = count + (time != excluded.time), time = excluded.time,
                 message = excluded.message, path = excluded.path"""
        values = [(digest(r.writer, r.rule, r.message, r.path, r.scope), *astuple(r)) for r in refused]
        with transaction(self._db):
            self._db.executemany(sql, values)
            older = "SELECT key FROM refusals ORDER BY time DESC, rowid DESC LIMIT -1 OFFSET ?"
            self._db.execute(f"DELETE FROM refusals WHERE key IN ({older})", (_KEPT,))

    def take_in(self) -> None:
        """Empties the inbox. Needs the lock."""
        files = sorted(self.inbox.glob("*.json"))
        refused: list[Refused] = []
        for file in files:
            try:
                refused += msgspec.json.decode(file.read_bytes(), type=list[Refused])
            except (msgspec.DecodeError, UnicodeDecodeError, OSError):
                continue  # a damaged file must not block every later run
        if refused:
            self.add(refused)
        for file in files:
            file.unlink(missing_ok=True)

    def latest(self) -> list[Refused]:
        sql = "SELECT time, count, writer, rule, message, path, scope FROM refusals ORDER BY time DESC, rowid DESC"
        return [Refused(*row) for row in rows(self._db, sql)]

    def forget(self) -> None:
        """Any message or file name may repeat a forgotten session's words, and none says whose they are."""
        self._db.execute("UPDATE refusals SET message = '', path = ''")
        for file in self.inbox.glob("*"):
            file.unlink(missing_ok=True)


def _without_file_name(refusal: Refusal) -> Refusal:
    """A misplaced write is refused before anything looks for a credential in the words that named its file."""
    name = Path(refusal.path).name
    message, path = (text.replace(name, "…") if name else text for text in (refusal.message, refusal.path))
    return Refusal(refusal.rule, message, path)


def _public_text(entry: Note) -> str:
    """What is left of an entry that has private spans. Of any other, its reminder will do."""
    public = drop_blocks(entry.body)
    return entry.reminder if public == entry.body else public
