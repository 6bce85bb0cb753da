"""Finds and removes a session that has not reached the ledger yet."""

import json
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from consolidator.clients.registry import private_patterns
from consolidator.files.atomic import write_atomically
from consolidator.files.text import decode, encode
from consolidator.ingest.intake import Intake, IntakeReport
from consolidator.ingest.reading import Cursor, Reading, read, read_rows
from consolidator.ingest.sources import READERS, Source, find_sources
from consolidator.privacy.clip import redact_field
from consolidator.privacy.policy import Privacy
from consolidator.store.store import Store


def unread_sessions(store: Store, prefix: str) -> set[str]:
    """The ids that begin with `prefix`, in the spool and in the transcripts that the next run would read."""
    privacy = Privacy(store.home, store.config, private_patterns())
    found: set[str] = set()
    for source in Intake(store, IntakeReport()).changed(find_sources([], store.home)[0]):
        with suppress(OSError):
            if reading := _reading(source, prefix, privacy):
                deque(reading.observations, maxlen=0)  # the sessions are known only once these are read
                found.update(session for session in reading.sessions if session.startswith(prefix))
    return found


def _reading(source: Source, prefix: str, privacy: Privacy) -> Reading | None:
    if source.is_database():
        for reader in READERS.values():
            if reader.recognizes_database(source.path):
                return read_rows(source, Cursor(reader.name), reader.database_records(source.path, {}), privacy)
        return None
    if source.in_spool or prefix in source.path.name:
        return read(source, "{}", privacy)
    with source.path.open("rb") as file:
        is_named = any(prefix.encode(errors="replace") in line for line in file)
    return read(source, "{}", privacy) if is_named else None


def purge_records(folder: Path, is_unwanted: Callable[[Any], bool], unreadable_mark: str = "") -> int:
    """Removes spool records, and returns how many. A line that is not JSON goes if it holds `unreadable_mark`."""

    def goes(line: str) -> bool:
        try:
            return is_unwanted(json.loads(line))
        except (ValueError, RecursionError):
            return bool(unreadable_mark) and unreadable_mark in line

    count = 0
    for file in sorted(folder.glob("*")):
        try:
            data = file.read_bytes()
        except (FileNotFoundError, IsADirectoryError):
            continue
        text = decode(data)
        records = _records_in(text)
        kept = [record for record in records if not goes(record)]
        count += len(records) - len(kept)
        if kept and kept != records:
            write_atomically(file, [encode("".join(f"{record}\n" for record in kept), data)])
        elif kept != records:
            file.unlink(missing_ok=True)
    return count


def _records_in(text: str) -> list[str]:
    """A file is one record, an array of them, or JSON Lines. A line that opens no object continues the one before."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        return [json.dumps(item) for item in whole] if isinstance(whole, list) else [text.rstrip("\n")]
    records: list[str] = []
    for line in text.rstrip("\n").split("\n"):
        if records and not line.lstrip().startswith("{"):
            records[-1] += f"\n{line}"
        else:
            records.append(line)
    return records


def purge_session(store: Store, session: str) -> int:
    """Returns the number of records that were waiting in the spool."""

    def is_its_own(record: Any) -> bool:
        return isinstance(record, dict) and redact_field(str(record.get("session"))) == session

    quoted = json.dumps(session, ensure_ascii=False)
    purge_records(store.home.rejected, is_its_own, quoted)
    return purge_records(store.home.spool, is_its_own, quoted)
