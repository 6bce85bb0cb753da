"""Tells the user, once, of each entry that became active without them.

Nothing that waits to be told holds any text. One file lists digests of the entries that were told of, and an empty
one says to the hooks that there is another. The words come from the entry as it is when it is told.
"""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from consolidator.entries.grounds import is_accepted
from consolidator.files.atomic import write_atomically
from consolidator.home import paths
from consolidator.model import Note
from consolidator.notes.entry import activation_in
from consolidator.scopes import is_shared
from consolidator.store.store import Store
from consolidator.text.prose import count_of, digest, shorten

MOST_LINES = 3


@contextmanager
def watching_for_activations(store: Store) -> Iterator[None]:
    """Around all work that may write. What was active before the first such work is no news."""
    with suppress(OSError):  # a full disk must not stop the work
        if not _told_file(store).exists():
            write_atomically(_told_file(store), [_lines(_active_by_themselves(store), "told")])
    try:
        yield
    finally:
        with suppress(OSError):
            flag = store.home.root / paths.UNTOLD
            if untold(store):
                flag.parent.mkdir(exist_ok=True)
                flag.touch()
            else:
                flag.unlink(missing_ok=True)


def untold(store: Store, or_printed: bool = True) -> list[Note]:
    """Without `or_printed`, not those that a run has printed where perhaps nobody looked."""
    try:
        known = set(_told_file(store).read_text("ascii", "replace").splitlines())
    except OSError:
        known = set()
    marks = ("told",) if or_printed else ("told", "printed")
    return [entry for entry in _active_by_themselves(store) if known.isdisjoint(_line(entry, how) for how in marks)]


def mark(store: Store, entries: list[Note], how: str) -> None:
    """`how` is `told` or `printed`."""
    if entries:
        with suppress(OSError), _told_file(store).open("ab") as file:
            file.write(_lines(entries, how))


def notice_lines(store: Store, entries: list[Note]) -> list[str]:
    if len(entries) > MOST_LINES:
        return [summary_line(entries)]
    projects, lines = store.projects(), []
    for entry in entries:
        where = "all projects" if is_shared(entry.scope) else projects.get(entry.scope).name
        rule = shorten(entry.reminder, 150)
        lines.append(f"New rule for {where}: “{rule}” To take it back: {take_back_command(store, entry)}")
    return lines


def summary_line(entries: list[Note]) -> str:
    return (
        f"{count_of(len(entries), 'new rule')} became active. `consolidator list --kind feedback --state active` "
        "shows all rules, and `consolidator forget PATH` takes one back."
    )


def take_back_command(store: Store, entry: Note) -> str:
    """By its name if no other note has that, so that the command still works after the entry has moved."""
    is_unique = sum(path.name == entry.path.name for path in store.index.paths()) == 1
    return f"consolidator forget {shlex.quote(entry.path.stem if is_unique else str(entry.path))}"


def _active_by_themselves(store: Store) -> list[Note]:
    active = store.index.notes("feedback", "active")
    return [entry for entry in active if entry.id and activation_in(entry.body) and not is_accepted(entry)]


def _told_file(store: Store) -> Path:
    return store.home.root / paths.TOLD


def _line(entry: Note, how: str) -> str:
    return f"{how} {digest(entry.id)[:12]}"


def _lines(entries: list[Note], how: str) -> bytes:
    return "".join(f"{_line(entry, how)}\n" for entry in entries).encode()
