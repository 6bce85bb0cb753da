"""After a merge by lines, makes each index agree with the state that its entries have come to."""

import posixpath
from pathlib import Path

from consolidator.entries.moves import rule_of
from consolidator.model import State
from consolidator.notes.entry import without_line
from consolidator.notes.markdown import literal
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, with_line, without_entry
from consolidator.notes.retirement import PROPOSED, RETIRED_FOOTER, state_of
from consolidator.sync.pairing import Pair, Version, is_index, relinked
from consolidator.sync.snapshot import Files, Sides, scope_of
from consolidator.text.prose import shorten


def state_in(files: Files, version: Version) -> State:
    def read(index: Path) -> str | None:
        return files.get(index.as_posix().removeprefix("/"))

    return state_of(Path("/", version.path), version.text, Path("/", _top_of(version.path)), read)


def keep_in_step(files: Files, placed: dict[str, Pair], removed: list[Pair], sides: Sides[Files]) -> None:
    indexes = [path for path in files if is_index(path)]
    for version in (version for pair in removed for version in pair if version and version.path not in files):
        if version.note.kind == "feedback":
            unlist(files, version.path, indexes)
    for path, pair in placed.items():
        if not is_index(path) and pair.ours and pair.theirs and pair.theirs.note.kind == "feedback":
            _follow_entry(files, path, pair, sides, indexes)
        elif pair.base and not (pair.ours and pair.theirs) and not is_index(path):
            _keep_listed(files, path, pair, sides)


def _keep_listed(files: Files, path: str, pair: Pair, sides: Sides[Files]) -> None:
    """One side removed the note with its line, and it stays because the other side has added to it."""
    side = sides.ours if pair.ours else sides.theirs
    for index in (*_indexes_above(path, INDEX), *_indexes_above(path, RETIRED_INDEX)):
        if (line := _line_in(side, index, path)) and not _line_in(files, index, path):
            files[index] = with_line(files.get(index, ""), line)


def _follow_entry(files: Files, path: str, pair: Pair, sides: Sides[Files], indexes: list[str]) -> None:
    base, ours, theirs = (
        version is not None and state_in(side, version) == "retired" for version, side in zip(pair, sides, strict=True)
    )
    is_retired = ours if theirs == base else theirs
    is_proposal = not is_retired and posixpath.basename(posixpath.dirname(path)) == PROPOSED
    allowed = [] if is_proposal else _indexes_above(path, RETIRED_INDEX if is_retired else INDEX)
    unlist(files, path, [index for index in indexes if index not in allowed])
    if allowed and not any(_line_in(files, index, path) for index in allowed):
        _list_again(files, path, pair, sides, next((index for index in allowed if index in files), allowed[-1]))
    if not is_retired and state_in(files, Version(path, files[path])) == "retired":
        files[path] = without_line(files[path], RETIRED_FOOTER)
    if not is_retired:
        _follow_rewording(files, path, pair, allowed)


def _list_again(files: Files, path: str, pair: Pair, sides: Sides[Files], index: str) -> None:
    """With the line that a side has for it. An entry whose line the user only took out stays unlisted."""
    lines = []
    for version, side in ((pair.theirs, sides.theirs), (pair.ours, sides.ours)):
        assert version is not None
        for old in _indexes_above(version.path, posixpath.basename(index)):
            if line := _line_in(side, old, version.path):
                lines.append(relinked(line, old, index, {version.path: path}))
    has_moved = len({version.path for version in pair if version}) > 1
    if lines and has_moved:
        files[index] = with_line(files.get(index, ""), lines[0])


def _follow_rewording(files: Files, path: str, pair: Pair, indexes: list[str]) -> None:
    """A line that repeats a reminder repeats the one that is in force."""
    new, *others = (
        literal(shorten(rule_of(version.note), 150)) for version in (Version(path, files[path]), *pair) if version
    )
    was_changed_twice = len(set(others)) > 2 or (pair.base is None and len(set(others)) > 1)
    for index in indexes if was_changed_twice else []:
        line = _line_in(files, index, path)
        for old in others:
            if old != new and line.endswith(f" — {old}"):
                files[index] = files[index].replace(line, line.removesuffix(old) + new)


def unlist(files: Files, path: str, indexes: list[str]) -> None:
    for index in indexes:
        if posixpath.basename(path) in files[index] or "%" in files[index]:
            files[index] = without_entry(files[index], Path("/", path), Path("/", index))[0]


def _line_in(files: Files, index: str, path: str) -> str:
    return without_entry(files.get(index, ""), Path("/", path), Path("/", index))[1]


def _top_of(path: str) -> str:
    if scope := scope_of(path):
        return f"projects/{scope}"
    return path.partition("/")[0] if "/" in path else ""


def _indexes_above(path: str, name: str) -> list[str]:
    """Nearest first."""
    folders = [posixpath.dirname(path)]
    while folders[-1] != _top_of(path):
        folders.append(posixpath.dirname(folders[-1]))
    return [posixpath.join(folder, name) for folder in folders]
