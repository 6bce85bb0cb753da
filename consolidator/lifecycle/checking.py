"""Compares the files with the index, and gives the gate's advice on what was written by hand."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.gate.batch import judge
from consolidator.gate.subject import Subject
from consolidator.model import Refusal
from consolidator.store.store import Store
from consolidator.text.files import read_text
from consolidator.text.prose import count_of
from consolidator.text.unicode import well_formed


@dataclass(frozen=True)
class Difference:
    path: Path
    problem: str


def differences(store: Store) -> list[Difference]:
    found = [Difference(*difference) for difference in store.index.differences()]
    if missing := store.ledger.unindexed_messages():
        found.append(Difference(store.home.database, f"has {count_of(missing, 'message')} that search cannot find"))
    return found


def advice(store: Store) -> list[Refusal]:
    found = []
    for note in store.index.notes():
        try:
            text = read_text(note.path)
        except OSError:  # reported as a difference
            continue
        folder = store.folder_of(note.path)
        generated = next((item.text for item in store.written.with_id(note.id) if item.scope == note.scope), None)
        if text is None or folder is None or text == generated:
            continue
        if well_formed(text) != text:
            found.append(
                Refusal("format", "The file is not UTF-8, so search misreads it. Save it as UTF-8.", str(note.path))
            )
        # A quote cannot be checked once its session has left the ledger, which is no fault of the note.
        found += [r for r in judge(Subject(note.path, folder, "user", generated, text, store)) if r.rule != "evidence"]
    return found
