"""Compares the files with the index, and gives the gate's advice on what was written by hand."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.files.text import read_text
from consolidator.gate.batch import judge
from consolidator.gate.subject import Subject
from consolidator.language.stance import stance_of
from consolidator.model import Note, Refusal
from consolidator.moments.names import read_moments, unknown_moment_message
from consolidator.notes import frontmatter
from consolidator.notes.conflicts import has_conflict
from consolidator.notes.markdown import outside_code
from consolidator.notes.memory_index import INDEX, listed, overflow_warning
from consolidator.store.store import Store
from consolidator.text.prose import count_of
from consolidator.text.unicode import well_formed

_NEAREST = 12
_CONFLICT = "It holds git's conflict markers. Keep the lines that you want, and remove the markers."


@dataclass(frozen=True)
class Difference:
    """A file on which the disk and the index disagree."""

    path: Path
    problem: str


@dataclass(frozen=True)
class Fault:
    """What `check --deep` finds."""

    check: str
    path: str
    problem: str
    mend: str


def differences(store: Store) -> list[Difference]:
    found = [Difference(*difference) for difference in store.index.differences()]
    if store.pause:  # the index is meant to stay as it was
        found = [difference for difference in found if not difference.path.is_relative_to(store.home.memory)]
    if missing := store.ledger.unindexed_messages():
        found.append(Difference(store.home.database, f"has {count_of(missing, 'message')} that search cannot find"))
    return found


def advice(store: Store, folder: Path | None = None) -> list[Refusal]:
    """What the gate would say about the hand-written notes in `folder`, or in all folders."""
    notes = [note for note in store.index.notes() if folder is None or note.path.is_relative_to(folder)]
    by_term: dict[str, list[Note]] = {}
    for entry in store.entries():
        for term in stance_of(entry.reminder).terms:
            by_term.setdefault(term, []).append(entry)

    def nearest(note: Note) -> list[Note]:
        """Comparing all pairs would take minutes in a large folder, and a rule's duplicate shares its rarest terms."""
        holders = sorted((by_term.get(term, []) for term in sorted(stance_of(note.reminder).terms)), key=len)
        return next((entries[:_NEAREST] for entries in holders if len(entries) > 1), [])

    found = [hint for note in notes for hint in _on_note(store, note, nearest(note))]
    indexes = [path for path in map(store.folders.path, sorted(store.folders.scan())) if path.name == INDEX]
    indexes = [index for index in indexes if folder is None or index.is_relative_to(folder)]
    return found + _on_indexes(indexes, notes) + _on_strays(store, folder)


def _on_strays(store: Store, folder: Path | None) -> list[Refusal]:
    strays = [(path, why) for path, why in store.index.strays.items() if folder is None or path.is_relative_to(folder)]
    return [Refusal("stray", f"This file is not used. {why}", str(path)) for path, why in sorted(strays)]


def _on_note(store: Store, note: Note, entries: list[Note]) -> list[Refusal]:
    try:
        text = read_text(note.path)
    except OSError:  # reported as a difference
        return []
    folder = store.folder_of(note.path)
    generated = next((item.text for item in store.generated.with_id(note.id) if item.scope == note.scope), None)
    if text is None or folder is None or text == generated or note.state == "retired":
        return []
    subject = Subject(note.path, folder, "user", generated, text, store, note.state, entries=lambda: entries)
    # A quote cannot be checked once its session has left the ledger, which is no fault of the note.
    found = [refusal for refusal in judge(subject) if refusal.rule != "evidence"]
    if has_conflict(text):
        found.append(Refusal("format", _CONFLICT, str(note.path)))
    if unknown := _unknown_moments(text) if note.kind == "feedback" else []:
        found.append(Refusal("when", unknown_moment_message(unknown[0]), str(note.path)))
    if well_formed(text) != text:
        found.append(
            Refusal("format", "The file is not UTF-8, so search misreads it. Save it as UTF-8.", str(note.path))
        )
    return found


def _unknown_moments(text: str) -> list[str]:
    """Only of a plain `when:`, since `**When:**` often begins a sentence."""
    document = frontmatter.parse(text)
    values = [line.removeprefix("when:") for line in outside_code(document.body) if line.startswith("when:")]
    stated = document.fields.get("when", "")
    values += stated if isinstance(stated, list) else [stated]
    return read_moments(", ".join(values))[1]


def _on_indexes(indexes: list[Path], notes: list[Note]) -> list[Refusal]:
    found = []
    listed_somewhere: set[Path] = set()
    for index in indexes:
        try:
            text = read_text(index) or ""
        except OSError:  # reported as a difference
            continue
        listed_somewhere |= listed(text, index)
        missing = sorted(p.name for p in listed(text, index) if p.is_relative_to(index.parent) and not p.exists())
        if warning := overflow_warning(text, index):
            found.append(Refusal("index", warning, str(index)))
        if has_conflict(text):
            found.append(Refusal("format", _CONFLICT, str(index)))
        if missing:
            found.append(Refusal("index", f"It lists files that are gone: {', '.join(missing)}.", str(index)))
    for note in notes:
        if note.kind == "feedback" and note.state == "active" and note.path not in listed_somewhere:
            found.append(
                Refusal("index", "No MEMORY.md lists this entry, so Claude Code does not load it.", str(note.path))
            )
    return found
