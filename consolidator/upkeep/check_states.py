"""The checks that are on, how often they have stopped an agent, and where an entry's file says something else."""

from dataclasses import dataclass
from pathlib import Path

from consolidator.enforcement.checks import Check, Enforced
from consolidator.enforcement.lines import stated_checks, stated_lines
from consolidator.model import Note
from consolidator.notes.retirement import is_covered
from consolidator.store.enforced import Denials
from consolidator.store.store import Store


@dataclass(frozen=True)
class CheckState:
    """One entry's checks."""

    path: Path
    reminder: str
    checks: list[Check]
    """Those that are on."""
    denials: Denials
    mismatch: str
    """If the file was changed without `enforce`: what differs, and the option of `enforce` that settles it."""


def check_states(store: Store) -> list[CheckState]:
    """Most denials first."""
    denials, states = store.enforced.denials(), {}
    for record in store.enforced.switched_on():
        path = store.folders.path(record.path)
        mismatch = _mismatch(store, record, store.index.at(path))
        states[path] = CheckState(path, record.reminder, record.checks, denials.get(record.id, Denials()), mismatch)
    for entry in store.index.notes("feedback", "active"):
        if entry.path not in states and stated_lines(entry.body):
            mismatch = _not_on(entry) if stated_checks(entry.body) else _UNREADABLE
            states[entry.path] = CheckState(entry.path, entry.reminder, [], Denials(), mismatch)
    return sorted(states.values(), key=lambda state: (-state.denials.count, state.path))


def denial_count(store: Store) -> int:
    """Also by checks that are off by now."""
    return sum(denials.count for denials in store.enforced.denials().values())


_UNREADABLE = "its `enforce:` line is no valid check, and has no effect"


def _not_on(entry: Note) -> str:
    return f"its `enforce:` lines take effect when you confirm them with `consolidator enforce {entry.path.name}`"


def _mismatch(store: Store, record: Enforced, entry: Note | None) -> str:
    stays_on = f"but its checks stay on until `consolidator enforce --off {Path(record.path).name}`"
    if entry is None:
        return f"its file is gone, {stays_on}"
    if entry.state != "active" and not is_covered(entry.body):
        return f"it is {entry.state}, {stays_on}"
    if not stated_checks(entry.body):
        return f"its `enforce:` lines are gone, {stays_on}"
    if set(stated_checks(entry.body)) != set(record.checks) or record.scope not in store.scopes_of(entry.scope):
        return _not_on(entry)
    return ""
