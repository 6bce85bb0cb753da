"""Finds the three versions of each note that has changed, wherever it has moved, and chooses where it will lie."""

import posixpath
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from consolidator.model import Note
from consolidator.notes import frontmatter
from consolidator.notes.markdown import LINK_TARGET, link_target
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX
from consolidator.notes.merging.three_way import merged_value
from consolidator.notes.pages.kinds import KINDS
from consolidator.notes.parse import parse_note
from consolidator.notes.retirement import PROPOSED
from consolidator.sync.snapshot import Files, Sides, scope_of
from consolidator.text.prose import digest, fold


@dataclass(frozen=True)
class Version:
    """A note on one side."""

    path: str
    text: str

    @property
    def note(self) -> Note:
        return parse_note(Path(self.path), scope_of(self.path), self.text)


Pair = Sides[Version | None]


def is_index(path: str) -> bool:
    return posixpath.basename(path) in (INDEX, RETIRED_INDEX)


def pair_up(sides: Sides[Files], paths: set[str], project_of: Callable[[str], str]) -> list[Pair]:
    """A note is known by its id. One that has none, or shares it with a copy, is known by its path."""

    def identity(path: str, text: str) -> Hashable:
        document = frontmatter.parse(text)
        note_id = "" if is_index(path) else document.text("id")
        if document.text("type") in KINDS and note_id:
            return project_of(scope_of(path)), note_id
        return ("", note_id) if note_id else None

    ids = sides.map(lambda files: {path: identity(path, files[path]) for path in sorted(paths) if path in files})
    unusable: set[Hashable] = {None}
    for side in ids:
        unusable.update(name for name, count in Counter(side.values()).items() if count > 1)
    for side in (ids.ours, ids.theirs):  # an edit that took the id out has not made another note of it
        unusable.update(ids.base[path] for path, name in side.items() if name is None and path in ids.base)
    # One rule, saved in two projects that had the same slug, has one id.
    their_scopes = {name: project_of(scope_of(path)) for path, name in ids.theirs.items()}
    for path, name in ids.ours.items():
        scopes = {project_of(scope_of(path)), their_scopes.get(name, "")} - {""}
        if len(scopes) > 1 and name not in ids.base.values():
            unusable.add(name)
    versions = [
        {path if name in unusable else name: Version(path, files[path]) for path, name in side.items()}
        for side, files in zip(ids, sides, strict=True)
    ]
    _follow_plain_moves(*versions)
    base, ours, theirs = versions
    return [Sides(base.get(name), ours.get(name), theirs.get(name)) for name in theirs | ours | base]


def _follow_plain_moves(base: dict[Hashable, Version], *sides: dict[Hashable, Version]) -> None:
    """A note with no id that one side moved is known by its file name, or else by its text."""
    for side, other in (sides, sides[::-1]):
        new = [name for name in side if isinstance(name, str) and name not in base and name not in other]
        for name, old in base.items():
            if isinstance(name, str) and name not in side and not is_index(name):
                found = [key for key in new if posixpath.basename(key) == posixpath.basename(name)]
                found = found or [key for key in new if side[key].text == old.text]
                if len(found) == 1:
                    new.remove(found[0])
                    side[name] = side.pop(found[0])


def wanted_path(pair: Pair) -> str:
    """A move to another scope, out of `proposed/` or to another name holds, whichever side made it."""
    base, ours, theirs = pair
    if ours is None or theirs is None:
        return next(version.path for version in (ours, theirs) if version)
    ours_parts, their_parts = _parts_of(ours.path), _parts_of(theirs.path)
    if base:
        return posixpath.join(*map(merged_value, _parts_of(base.path), ours_parts, their_parts))
    is_only_ours_active = their_parts[1] and not ours_parts[1]
    return ours.path if is_only_ours_active else theirs.path


def _parts_of(path: str) -> tuple[str, str, str]:
    folder, name = posixpath.split(path)
    above, last = posixpath.split(folder)
    return (above, last, name) if last == PROPOSED else (folder, "", name)


class Places:
    """Gives each note a path that is its own on every system."""

    def __init__(self, taken: set[str]) -> None:
        self._spellings: dict[str, str] = {}
        self._taken = {fold(self._spelled(path)) for path in sorted(taken)}

    def _spelled(self, path: str) -> str:
        folder = ""
        *folders, name = path.split("/")
        for part in folders:
            folder = self._spellings.setdefault(fold(f"{folder}{part}/"), f"{folder}{part}/")
        return folder + name

    def claim(self, wanted: str, salt: str) -> str:
        path = self._spelled(wanted)
        while fold(path) in self._taken:
            stem, suffix = posixpath.splitext(path)
            path = f"{stem}-{digest(salt)[:6]}{suffix}"
        self._taken.add(fold(path))
        return path


def relinked(text: str, old_path: str, new_path: str, moves: dict[str, str]) -> str:
    """For a note that may have moved itself: its links to the notes that `moves` lists follow them."""
    if not moves or "](" not in text:
        return text

    def followed(target: str) -> str:
        name, mark, anchor = target[1:-1].strip("<>").partition("#")
        linked = posixpath.normpath(posixpath.join(posixpath.dirname(old_path), unquote(name)))
        if linked not in moves:
            return target
        return f"({link_target(Path('/', moves[linked]), Path('/', new_path))}{mark}{anchor})"

    return LINK_TARGET.sub(lambda target: followed(target[0]), text)
