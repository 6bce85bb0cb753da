"""`check --deep`: what is too slow to look at every time."""

import os
from collections.abc import Iterator
from dataclasses import astuple, dataclass

from consolidator.check import leaks
from consolidator.check.files import Fault
from consolidator.files.text import read_text
from consolidator.gate.rules import pieces_of
from consolidator.home import paths
from consolidator.model import Note
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import CODE_SPAN, linked_paths, outside_code
from consolidator.notes.pages.base import is_as_generated
from consolidator.store import housekeeping
from consolidator.store.db import database
from consolidator.store.landing.git import GitError, GitRepository
from consolidator.store.store import Store

_NO_KINGFISHER = "Kingfisher is not installed, so only our own rules looked for credentials. The extra `scan` adds it."


@dataclass
class Examination:
    """What `check --deep` found, mended and could not look at."""

    problems: list[Fault]
    repaired: list[Fault]
    skipped: list[str]
    scanners: list[str]


def examine(store: Store, repair: bool) -> Examination:
    """The database itself is checked as it is opened: see `database.suspect`."""
    scanner = leaks.Scanner(store.home.root / paths.KINGFISHER if store.can_land else None)
    git = GitRepository(store.home.memory, store.environment)
    skipped = [] if "kingfisher" in scanner.names else [_NO_KINGFISHER]
    problems = [*_backup(store), *leaks.in_undo(store, scanner)]
    repaired: list[Fault] = []
    if repair and problems:
        if any(fault.check == "secret" for fault in problems):
            housekeeping.scrub(store)
        else:
            housekeeping.back_up(store)
        left = [*_backup(store), *leaks.in_undo(store, scanner)]
        problems, repaired = left, [fault for fault in problems if fault not in left]
    for note in store.index.notes():
        problems += [*_misquotes(store, note), *_broken_links(store, note)]
    problems += [*leaks.in_files(store, scanner), *leaks.in_ledger(store, scanner)]
    try:
        if damage := git.damage():
            mend = f"The notes are not affected. Restore {git.folder}, or delete it to start a new history."
            problems.append(Fault("git", str(git.folder), f"is damaged: {damage}", mend))
            skipped.append("The damaged git history was not searched for credentials.")
        else:
            problems += leaks.in_history(git, scanner)
    except GitError as error:
        skipped.append(f"The git history was not checked: {error}.")

    def masked(faults: list[Fault]) -> list[Fault]:
        return [Fault(*map(scanner.masked, astuple(fault))) for fault in faults]

    return Examination(masked(problems), masked(repaired), skipped, scanner.names)


def _backup(store: Store) -> Iterator[Fault]:
    home, mend = store.home, "`consolidator check --deep --repair` makes a new one."
    if not database.has_backup(home):
        if store.ledger.mark():
            yield Fault("backup", str(home.backup), "is missing", mend)
    elif found := database.damage_in_backup(home):
        yield Fault("backup", str(database.backup_file(home)), f"is damaged: {found[0]}", mend)


def _misquotes(store: Store, note: Note) -> Iterator[Fault]:
    quotes = quotes_in(note.body)
    # On a page that the user has edited, a quote that cites nothing may be from anywhere.
    own = note.session if quotes and note.session and is_as_generated(read_text(note.path) or "") else ""
    for number, quote in enumerate(quotes, 1):
        session = quote.session or own
        if not session or not store.sessions.get(session) or store.retention.facts(session):
            continue
        if not all(store.was_said(session, pieces_of(line), by_user=False) for line in quote.quote.split("\n")):
            mend = "Put the words back as they were said, or remove the quote."
            yield Fault("quote", str(note.path), f"has a quote (number {number}) that session {session} lacks", mend)


def _broken_links(store: Store, note: Note) -> Iterator[Fault]:
    prose = CODE_SPAN.sub("", "\n".join(outside_code(note.body)))
    for target in dict.fromkeys(linked_paths(prose, note.path)):
        if target.suffix == ".md" and store.folder_of(target) and not os.path.exists(target):
            mend = "Mend or remove the link. If you deleted that page, `consolidator run` does it."
            yield Fault("link", str(note.path), f"links to {store.folders.key(target)}, which is gone", mend)
