"""What this machine has to send: the difference between its memory and the remote's, if that holds no secret."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from consolidator.check.leaks import Scanner
from consolidator.errors import RefusedError
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.model import Refusal
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.store.records import Cover, Project, Suppression
from consolidator.store.store import Store
from consolidator.sync.arrival import Arrival
from consolidator.sync.forgetting import fingerprints_in, fingerprints_text
from consolidator.sync.pairing import Version, is_index
from consolidator.sync.projects import travelling_projects
from consolidator.sync.records import as_text, records_in, travelling_covers
from consolidator.sync.snapshot import (
    COVERED,
    FINGERPRINTS,
    FORGOTTEN,
    FORMAT,
    FORMAT_FILE,
    PROJECTS,
    Snapshot,
    from_store,
    is_note_path,
    scope_of,
)

Changes = dict[str, str | None]
"""The new text of each file. None removes one."""


@dataclass
class FirstPush:
    """What is about to leave the machine for the first time."""

    notes: dict[str, int]
    """By kind."""
    projects: list[str]
    bytes: int
    scanners: list[str]


def changes_to_send(store: Store, theirs: Snapshot, arrival: Arrival) -> Changes:
    """Adds to `arrival.skipped` what has become unreadable since the merge."""
    ours = from_store(store, read_text, theirs.files)
    arrival.skipped |= ours.skipped
    notes = filter(is_note_path, ours.files.keys() | theirs.files.keys())
    changes: Changes = {
        path: ours.files.get(path)
        for path in notes
        if ours.files.get(path) != theirs.files.get(path) and path not in arrival.skipped
    }
    for path, kind, records in (
        (PROJECTS, Project, travelling_projects(store.records.projects())),
        (FORGOTTEN, Suppression, store.records.forgotten()),
        (COVERED, Cover, travelling_covers(store.records.covers())),
    ):
        if as_text(records) != as_text(records_in(theirs.files, path, kind)):
            changes[path] = as_text(records) or None
    fingerprints = fingerprints_in(theirs.files)
    if not set(fingerprints).issuperset(arrival.forgotten_on_remote):
        changes[FINGERPRINTS] = fingerprints_text([*fingerprints, *arrival.forgotten_on_remote])
    if FORMAT_FILE not in theirs.files:
        changes[FORMAT_FILE] = json.dumps({"format": FORMAT}) + "\n"
    return changes


def refuse_secrets(home: Home, changes: Changes) -> list[str]:
    """The search of `check --deep`, on all that would leave. Returns the scanners' names."""
    scanner, forgotten = Scanner(home.root / paths.KINGFISHER), ForgottenValues(home.root)
    found: list[tuple[Path, str]] = []
    for key, text in sorted(changes.items()):
        if text is None or key == FINGERPRINTS:
            continue
        path = home.memory / key
        if scanner.lines(key):
            found.append((path, "holds what looks like a credential in its name"))
        if lines := scanner.lines(text):
            where = f" on line {', '.join(map(str, lines))}" if is_note_path(key) else ""
            found.append((path, f"holds what looks like a credential{where}"))
        if forgotten.redact(f"{key}\n{text}") != f"{key}\n{text}":
            found.append((path, "holds a value that you have forgotten"))
    mend = "Nothing was pushed. Take it out, by hand or with `consolidator forget --text`, and sync again."
    shown = [(forgotten.redact(scanner.masked(str(path))), problem) for path, problem in found]
    if shown:
        raise RefusedError([Refusal("secret", f"{path} {problem}. {mend}", path) for path, problem in shown])
    return scanner.names


def describe(changes: Changes, scanners: list[str]) -> FirstPush:
    files = {path: text for path, text in changes.items() if text is not None}
    notes = [Version(path, text).note for path, text in files.items() if is_note_path(path) and not is_index(path)]
    projects = sorted({scope_of(path) for path in files} - {""})
    size = sum(len(text.encode(errors="replace")) for text in files.values())
    return FirstPush(dict(Counter(note.kind for note in notes).most_common()), projects, size, scanners)
