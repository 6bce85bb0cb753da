"""The record of the checks that are on. It, and not an entry's `enforce:` line, is what the hook applies.

Anybody can write that line: an agent's shell, a teammate, a sync. So the record lies outside `memory/`, and follows an
entry only through landings that the user asked for.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from consolidator.enforcement.checks import Check, Enforced
from consolidator.enforcement.holds import held_at
from consolidator.enforcement.lines import problem_with, stated_checks
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.files.text import decode, read_text
from consolidator.gate.change import Change
from consolidator.home import paths
from consolidator.model import Note
from consolidator.notes import frontmatter
from consolidator.notes.entry import stated_wording
from consolidator.notes.merged import merged_marks
from consolidator.notes.retirement import RETIRED_FOOTER, is_covered
from consolidator.redact import drop_blocks, redact
from consolidator.store.folders import Folders
from consolidator.store.index.reader import IndexReader
from consolidator.text.prose import digest


@dataclass(frozen=True)
class Denials:
    """How often an entry's checks have stopped an agent."""

    count: int = 0
    last: str | None = None


class EnforcedChecks:
    """Reads and changes the record. A change needs the store's lock."""

    def __init__(self, home: Path, folders: Folders, index: IndexReader, notices: list[str]) -> None:
        self._file = home / paths.ENFORCED
        self._denials = home / paths.DENIALS
        self._folders = folders
        self._index = index
        self._notices = notices

    def _load(self) -> list[Enforced]:
        records = []
        for number, line in enumerate((read_text(self._file) or "").split("\n"), 1):
            try:
                if line.strip():
                    records.append(_decode(line))
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                self._notices.append(
                    f"{self._file}:{number} is damaged, so its checks are off. `consolidator enforce` switches them on."
                )
        return records

    def _save(self, records: list[Enforced]) -> None:
        text = "".join(f"{json.dumps(record.as_json(), ensure_ascii=False)}\n" for record in records)
        if text != (read_text(self._file) or ""):
            write_atomically(self._file, [text.encode(errors="replace")], OWNER_ONLY)

    def switched_on(self) -> list[Enforced]:
        return [record for record in self._load() if record.checks]

    def of(self, entry: Note) -> list[Check]:
        record = self._find(self._load(), entry.path, entry)
        return record.checks if record else []

    def _identity(self, entry: Note) -> str:
        return digest(entry.id or self._folders.key(entry.path))[:16]

    def _find(self, records: list[Enforced], path: Path, entry: Note | None) -> Enforced | None:
        """A copy of an entry has its id too, so an id finds only a record that is off."""
        key, identity = self._folders.key(path), self._identity(entry) if entry else None
        at_path = [record for record in records if record.path == key]
        return next(iter(at_path or [r for r in records if not r.checks and r.entry == identity]), None)

    def switch(self, entry: Note, checks: list[Check]) -> None:
        """Records the user's yes to exactly these checks."""
        records = self._load()
        record = self._find(records, entry.path, entry)
        if record is None:
            record = Enforced({"id": os.urandom(6).hex()})
            records.append(record)
        record.approved = sorted({*record.approved, *map(_digest_of, checks)})
        self._set(record, entry, checks)
        self._save(records)

    def switch_off(self, keys: Iterable[str]) -> None:
        """For entries that are no longer there."""
        records, wanted = self._load(), set(keys)
        for record in records:
            if record.path in wanted:
                self._set(record, None, [])
        self._save(records)

    def _set(self, record: Enforced, entry: Note | None, checks: list[Check]) -> None:
        record.checks = checks
        if entry:
            record.entry = self._identity(entry)
        if entry and checks:
            record.scope = entry.scope
            record.moments, record.triggers = held_at(entry)
            self._point_at(record, entry)
        else:
            record.path, record.scope, record.reminder, record.moments, record.triggers = "", "", "", [], []

    def _point_at(self, record: Enforced, entry: Note) -> None:
        record.path, record.entry = self._folders.key(entry.path), self._identity(entry)
        record.reminder = redact(drop_blocks(entry.reminder))

    def follow_landing(self, changes: tuple[Change, ...], by_user: set[Path]) -> None:
        """Once the changes are indexed. `by_user` are the files that the user's own command, or its undoing, wrote."""
        records = self._load()
        for change in changes if records else ():
            if change.path.suffix.lower() != ".md":
                continue
            entry = self._index.at(change.path)
            record = self._find(records, change.moved_from or change.path, entry)
            if record and change.path in by_user:
                self._follow_user(record, change, entry)
            elif record and record.checks and entry:
                self._point_at(record, entry)
        if records:
            self._save(records)

    def _follow_user(self, record: Enforced, change: Change, entry: Note | None) -> None:
        before, after = decode(change.before or b""), decode(change.after or b"")
        has_left = _is_retired_by_user(after) and not _is_retired_by_user(before)
        has_returned = _is_retired_by_user(before) and not _is_retired_by_user(after)
        if entry is None or has_left or entry.state == "proposed":
            self._set(record, entry, [])
        elif has_returned or stated_checks(before) != stated_checks(after):
            stated = [] if _is_retired_by_user(after) else stated_checks(after)
            self._set(record, entry, [check for check in stated if _digest_of(check) in record.approved])
        elif record.checks:
            if change.moved_from:
                record.scope = entry.scope
            if stated_wording(frontmatter.parse(before)) != stated_wording(frontmatter.parse(after)):
                record.moments, record.triggers = held_at(entry)
            self._point_at(record, entry)

    def follow_hand_edits(self) -> None:
        """An entry's new name and reminder are taken over. Neither changes what is denied."""
        records = self._load()
        lost = {}
        for record in (record for record in records if record.checks):
            if entry := self._index.at(self._folders.path(record.path)):
                self._point_at(record, entry)
            else:
                lost[record.entry] = record
        for entry in self._index.notes("feedback") if lost else ():
            if self._identity(entry) in lost:
                self._point_at(lost[self._identity(entry)], entry)
        if records:
            self._save(records)

    def follow_sync(self, slugs: dict[str, str]) -> None:
        """Each check stays in its project, whose slug may have changed, and with its entry, which may have moved."""
        records = self._load()
        entries = self._index.notes("feedback") if records else []
        merged_into = {mark: entry for entry in entries for mark in merged_marks(entry.body)}
        for record in records:
            record.scope = slugs.get(record.scope, record.scope)
            for mark, entry in merged_into.items():
                if record.checks and record.entry.startswith(mark):
                    self._point_at(record, entry)
        if records:
            self._save(records)
            self.follow_hand_edits()

    def denials(self) -> dict[str, Denials]:
        """By `Enforced.id`, also of checks that are off by now."""
        lines = [line.split() for line in (read_text(self._denials) or "").split("\n")]
        events = sorted((words[0], words[1]) for words in lines if len(words) == 2)
        last = {name: time for time, name in events}
        return {name: Denials(count, last[name]) for name, count in Counter(name for _, name in events).items()}


def _decode(line: str) -> Enforced:
    record = Enforced(json.loads(line))
    texts = [record.id, record.entry, record.path, record.scope, record.reminder, *record.approved, *record.triggers]
    if not all(isinstance(text, str) for text in texts) or any(map(problem_with, record.checks)):
        raise ValueError("not a record of checks")
    return record


def _digest_of(check: Check) -> str:
    return digest(*check.fields)[:16]


def _is_retired_by_user(text: str) -> bool:
    """A managed rule that covers an entry is only words, so the entry's checks stay on."""
    return RETIRED_FOOTER.search(text) is not None and not is_covered(text)
