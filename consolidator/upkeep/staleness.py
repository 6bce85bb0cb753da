"""Flags the notes whose file, script or package has left the repository, and decisions that were replaced."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from consolidator.capture.checkout import Checkout
from consolidator.capture.project import holds_many_projects, locate
from consolidator.extract.manifests import Declared, declared_in, is_manifest
from consolidator.extract.references import Reference, references_of, replaces, subjects_of
from consolidator.model import Note
from consolidator.store.flags import Flag
from consolidator.store.records import Project
from consolidator.store.store import Store
from consolidator.text.prose import digest

_MANIFEST_PATTERNS = ["package.json", "composer.json", "pyproject.toml", "Cargo.toml", "Pipfile", "go.mod", "Gemfile"]
_MANIFEST_PATTERNS += ["requirements*.txt", "requirements*.in", "*[Mm]akefile", "[Jj]ustfile"]
_HISTORY_WAS_READ = ("history", "")
_PATHS_AT_ONCE = 200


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
    if not store.is_dry_run:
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
    wanted = {reference for references in relied_on.values() for reference in references}
    known = store.flags.belongings(project.slug)
    learned: dict[Reference, bool] = {}
    gone = _gone_files(checkouts, sorted(name for kind, name in wanted if kind == "file"), known, learned)
    gone |= _gone_from_manifests(checkouts, known, learned) if any(kind != "file" for kind, _ in wanted) else set()
    with store.transaction():
        store.flags.note_belongings(
            project.slug, {key: seen for key, seen in learned.items() if known.get(key) != seen}
        )
    for path, references in relied_on.items():
        for kind, name in sorted(references & gone):
            yield Flag(path, f"{kind}:{name}", f"the {kind} {name.removeprefix('npm ')} has left the repository")


def _gone_files(
    checkouts: list[Checkout], names: list[str], known: dict[Reference, bool], learned: dict[Reference, bool]
) -> set[Reference]:
    absent = []
    for name in (name for name in names if not name.startswith(("/", "…", "~")) and ".." not in name.split("/")):
        answers = [checkout.has(name) for checkout in checkouts]
        if any(answers):
            learned["file", name] = True
        elif None not in answers:
            absent.append(name)
    new = [name for name in absent if ("file", name) not in known]
    for part in (new[start : start + _PATHS_AT_ONCE] for start in range(0, len(new), _PATHS_AT_ONCE)):
        histories = [found for checkout in checkouts if (found := checkout.once_had(part)) is not None]
        learned |= {("file", name): any(name in found for found in histories) for name in part if histories}
    return {("file", name) for name in absent if learned.get(("file", name), known.get(("file", name)))}


def _gone_from_manifests(
    checkouts: list[Checkout], known: dict[Reference, bool], learned: dict[Reference, bool]
) -> set[Reference]:
    now: Declared = set()
    for checkout in checkouts:
        if checkout.files is None:
            return set()
        for path in (path for path in checkout.files if is_manifest(path.rpartition("/")[2])):
            text = checkout.read(path)
            declared = None if text is None else declared_in(path.rpartition("/")[2], text)
            if declared is None:
                return set()
            now |= declared
        for name, text in [] if _HISTORY_WAS_READ in known else checkout.old_versions(_MANIFEST_PATTERNS):
            learned |= dict.fromkeys(declared_in(name, text) or (), True)
    learned |= dict.fromkeys([*now, _HISTORY_WAS_READ], True)
    return {key for key, seen in (known | learned).items() if seen and key[0] in ("package", "script")} - now
