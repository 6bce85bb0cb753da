"""The store's lists as they travel, and their merge by line."""

import json
import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, replace
from typing import Any, TypeVar

from consolidator.errors import UserError
from consolidator.files.conflict_markers import without_markers
from consolidator.store.records import Cover, Suppression, decode_record
from consolidator.sync.snapshot import Files, Sides, is_note_path
from consolidator.text.unicode import well_formed

T = TypeVar("T")


def records_in(files: Files, path: str, kind: type[T]) -> list[T]:
    """A line that cannot be read stops the sync: leaving it out would count as a wish to remove it."""
    found = []
    for number, line in enumerate(without_markers(well_formed(files.get(path, "")), both_sides=True).split("\n"), 1):
        try:
            if line.strip():
                found.append(decode_record(line, kind))
        except (ValueError, TypeError, RecursionError) as error:
            raise UserError(f"Line {number} of {path} on the remote is damaged ({error}). Mend it there.") from None
    return found


def as_text(records: Iterable[Any]) -> str:
    """Sorted, so that two machines with the same records have nothing to exchange."""
    lines = {json.dumps(asdict(record), ensure_ascii=False, separators=(",", ":")) for record in records}
    return "".join(f"{line}\n" for line in sorted(lines))


def merge_by_key(
    sides: Sides[list[T]], key: Callable[[T], Hashable], settle: Callable[[T | None, T, T], T] | None = None
) -> list[T]:
    """In our order, with the new ones last. Without `settle`, theirs wins where both changed one record."""
    base, ours, theirs = sides.map(lambda records: {key(record): record for record in records})
    merged = []
    for name in ours | theirs:
        old, our, their = base.get(name), ours.get(name), theirs.get(name)
        if our is None or their is None:
            record = None if old in (our, their) and old is not None else our or their
        elif their == old or not settle or our in (old, their):
            record = our if their == old else their
        else:
            record = settle(old, our, their)
        if record is not None:
            merged.append(record)
    return merged


def suppression_key(record: Suppression) -> Hashable:
    """Each machine that erases a session notes the day on which it did."""
    return record.id if record.how == "erased" else (record.id, record.scope, record.how, record.date, record.rule)


def merge_forgotten(sides: Sides[list[Suppression]]) -> list[Suppression]:
    def settle(_: Suppression | None, ours: Suppression, theirs: Suppression) -> Suppression:
        return replace(theirs, sessions=sorted({*ours.sessions, *theirs.sessions}))

    return merge_by_key(sides, suppression_key, settle)


def travelling_covers(covers: list[Cover]) -> list[Cover]:
    """Only the machine that has a managed rule's file can see that the rule is gone, so its path stays there."""
    return [replace(cover, source="") for cover in covers if is_note_path(cover.entry)]


def merge_covers(sides: Sides[list[Cover]]) -> list[Cover]:
    own = {cover.entry: cover for cover in sides.ours}
    merged = [cover for cover in sides.ours if os.path.isabs(cover.entry)]
    for cover in merge_by_key(sides.map(travelling_covers), lambda cover: cover.entry):
        known = own.get(cover.entry)
        merged.append(replace(cover, source=known.source) if known and known.verdict == cover.verdict else cover)
    return merged
