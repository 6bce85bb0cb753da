"""Flags the notes whose file, script or package has left the repository, and decisions that were replaced."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from consolidator.checkout import holds_many_projects, locate
from consolidator.model import Note
from consolidator.store.ledger.stale import Flag
from consolidator.store.records import Project
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.upkeep.belongings import standings
from consolidator.upkeep.dependencies import references_of, replaces, subjects_of
from consolidator.upkeep.git_history import Checkout


def ruling_id(store: Store, flag: Flag) -> str:
    return f"stale:{digest(store.folders.key(flag.path), flag.cause)[:12]}"


def survey(store: Store, changed: Collection[str] | None = None) -> None:
    """Looks at every project; or, given the scopes that have `changed`, at those and at any not seen today."""
    done = set() if changed is None else store.flags.surveyed(store.today) - set(changed)
    still_true = {record.id for record in store.records.forgotten() if record.how == "rejected"}
    projects = store.projects()
    for project in projects.all():
        if not project.merged_into and project.slug not in done:
            notes = store.index.lessons(projects.scopes_of(project.slug))
            flags = [*_replaced(notes), *_left(store, project, notes)]
            with store.transaction():
                store.flags.replace(
                    project.slug, (f for f in flags if ruling_id(store, f) not in still_true), store.today
                )


def survey_if_free(store: Store) -> None:
    """For a command that only reads: while a run holds the lock, the last survey stands."""
    if store.can_land:
        survey(store)


def _replaced(notes: list[Note]) -> Iterator[Flag]:
    def last_said(decision: Note) -> str:
        return max([decision.date, *(cited.date for cited in decision.evidence)])

    by_subject: dict[str, list[Note]] = {}
    for later in (note for note in notes if note.kind == "decision"):
        for subject in subjects_of(later):
            by_subject.setdefault(subject, []).append(later)
    order = {note.path: (last_said(note), number) for number, note in enumerate(notes)}
    for earlier in (note for note in notes if note.kind == "decision"):
        others = {other.path: other for subject in subjects_of(earlier) for other in by_subject[subject][-30:]}
        for later in sorted(others.values(), key=last_said, reverse=True):
            if order[later.path] > order[earlier.path] and replaces(later, earlier):
                yield Flag(earlier.path, f"decision:{later.id}", f"replaced on {last_said(later)} by “{later.title}”")
                break


def _checkouts(store: Store, project: Project) -> list[Checkout]:
    """A folder that is gone, empty or now another project's says nothing about this one."""
    return [
        Checkout(Path(folder), store.environment)
        for folder in project.folders
        if os.path.isdir(folder)
        and os.access(folder, os.R_OK)
        and os.listdir(folder)
        and (os.path.exists(os.path.join(folder, ".git")) or not holds_many_projects(folder))
        and locate(folder)[2] in ("", project.url)
    ]


def _left(store: Store, project: Project, notes: list[Note]) -> Iterator[Flag]:
    checkouts = _checkouts(store, project) if notes else []
    relied_on = {note.path: references_of(note) for note in notes} if checkouts else {}
    known = store.flags.belongings(project.slug)
    now = standings(checkouts, {reference for references in relied_on.values() for reference in references}, known)
    with store.transaction():
        store.flags.note_belongings(project.slug, {key: value for key, value in now.items() if known.get(key) != value})
    for path, references in relied_on.items():
        for kind, name in sorted(reference for reference in references if now.get(reference) == "left"):
            yield Flag(path, f"{kind}:{name}", f"the {kind} {name.removeprefix('npm ')} has left the repository")
