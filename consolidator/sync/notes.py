"""Merges the notes of two machines. Nothing here reads or writes a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from consolidator.entries.moves import rule_of
from consolidator.notes import frontmatter
from consolidator.notes.entry import was_reviewed
from consolidator.notes.markdown import literal
from consolidator.notes.merging.entries import merge_entry_texts
from consolidator.notes.merging.indexes import IndexMerger
from consolidator.notes.merging.pages import as_shared, merge_pages
from consolidator.notes.merging.three_way import Merger
from consolidator.notes.pages.base import is_as_generated
from consolidator.notes.retirement import PROPOSED
from consolidator.sync.listings import keep_in_step
from consolidator.sync.pairing import Pair, Places, Version, is_index, pair_up, relinked, wanted_path
from consolidator.sync.removals import Removals
from consolidator.sync.snapshot import Files, Sides
from consolidator.text.prose import shorten


@dataclass
class Merged:
    """The notes of both machines, and what became of each one that had changed."""

    files: Files
    placed: dict[str, Pair] = field(default_factory=dict)
    """By its path in `files`."""
    removed: list[Pair] = field(default_factory=list)
    moves: Sides[dict[str, str]] = field(default_factory=lambda: Sides({}, {}, {}))
    """For each side, the notes that now lie elsewhere."""


def merge_notes(
    sides: Sides[Files],
    reserved: set[str],
    removals: Removals,
    project_of: Callable[[str], str],
    generated: Callable[[Version], str],
) -> Merged:
    """No note is put at a `reserved` path. `generated` gives one of our notes as this machine last wrote it."""
    changed = {path for files in sides for path in files if len({side.get(path) for side in sides}) > 1}
    merged = Merged({path: text for path, text in sides.ours.items() if path not in changed})
    _place(merged, pair_up(sides, changed, project_of), Places({*merged.files, *reserved}), removals)
    rules = _rules_in(merged)
    for path, pair in merged.placed.items():
        texts = [
            with_links_followed(version, path, moves) if version else None
            for version, moves in zip(pair, merged.moves, strict=True)
        ]
        merged.files[path] = _merged_text(path, pair, Sides(*texts), rules, generated)
    keep_in_step(merged.files, merged.placed, merged.removed, sides)
    return merged


def _place(merged: Merged, pairs: list[Pair], places: Places, removals: Removals) -> None:
    kept: list[Pair] = []
    for pair in pairs:
        (merged.removed if removals.applies_to(pair) else kept).append(pair)
    # What is on the remote keeps its name, since other machines may have it too.
    for pair in sorted(kept, key=lambda pair: not pair.theirs or pair.theirs.path != wanted_path(pair)):
        version = pair.theirs or pair.ours
        assert version is not None
        path = places.claim(wanted_path(pair), version.note.id or version.path)
        merged.placed[path] = pair
        for version, moves in zip(pair, merged.moves, strict=True):
            if version and version.path != path:
                moves[version.path] = path


def _rules_in(merged: Merged) -> tuple[str, ...]:
    """As the lines of an index repeat them."""
    versions = [version for pair in merged.placed.values() for version in pair if version]
    notes = [version.note for version in versions if "feedback" in version.text]
    return tuple(literal(shorten(rule_of(note), 150)) for note in notes if note.kind == "feedback")


def with_links_followed(version: Version, path: str, moves: dict[str, str]) -> str:
    """Its text as it must read at `path`. A page does not come to look edited by that."""
    text = relinked(version.text, version.path, path, moves)
    return as_shared(text, True) if text != version.text and is_as_generated(version.text) else text


def _merged_text(
    path: str, pair: Pair, texts: Sides[str | None], rules: tuple[str, ...], generated: Callable[[Version], str]
) -> str:
    base, ours, theirs = texts
    if is_index(path):  # a missing one lists nothing
        return IndexMerger(Path("/", path), rules).merge(base, ours or "", theirs or "")
    if ours is None or theirs is None or pair.ours is None:
        return ours or theirs or ""
    if ours in (base, theirs) or theirs == base:
        return ours if theirs == base else theirs
    note = pair.ours.note
    if note.kind == "feedback":
        is_mined = f"/{PROPOSED}/" in pair.ours.path and not was_reviewed(ours)
        return merge_entry_texts(base, ours, theirs, is_mined and generated(pair.ours).rstrip() == ours.rstrip())
    if note.kind == "session" and is_as_generated(ours) and is_as_generated(theirs):
        return max(theirs, ours, key=_events_in)  # both ledgers have the session, and one has more of it
    if note.is_page:
        return merge_pages(base, ours, theirs, generated(pair.ours))
    return Merger().merge(base, ours, theirs)


def _events_in(page: str) -> int:
    events = frontmatter.parse(page).text("events")
    return int(events) if events.isdecimal() else 0
