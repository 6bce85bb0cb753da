"""Flags the notes whose file, script or package has left the repository, and decisions that were replaced."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from consolidator import BUILD_ID
from consolidator.checkout import holds_many_projects, locate
from consolidator.model import Note
from consolidator.store.ledger.stale import Flag, Presence
from consolidator.store.records import Project
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.upkeep.dependencies import Reference, references_of, replaces, subjects_of
from consolidator.upkeep.git_history import Checkout
from consolidator.upkeep.manifests import MANIFESTS, Declared, declared_in, is_manifest

_PATHS_AT_ONCE = 200


@dataclass(frozen=True)
class _Findings:
    """What a project's lessons say by themselves, whatever its repository holds. Notes are named by their keys."""

    replaced: list[tuple[str, str, str]]
    """The flags of the decisions that a later one replaces."""
    relied_on: dict[str, set[Reference]]


def ruling_id(store: Store, flag: Flag) -> str:
    return f"stale:{digest(store.folders.key(flag.path), flag.cause)[:12]}"


def flag_stale_notes(store: Store, changed: Collection[str] | None = None) -> None:
    """Looks at every project; or, given the scopes that have `changed`, at those and at any not seen today."""
    done = set() if changed is None else store.stale_flags.checked_on(store.today) - set(changed)
    still_true = {record.id for record in store.records.forgotten() if record.how == "rejected"}
    projects = store.projects()
    for project in projects.all():
        if not project.merged_into and project.slug not in done:
            whole = projects.whole(project.slug)
            checkouts = _checkouts(store, whole)
            findings = _findings(store, project.slug, projects.scopes_of(project.slug), bool(checkouts))
            flags = [Flag(store.folders.path(key), cause, reason) for key, cause, reason in findings.replaced]
            flags += _missing_references(store, project.slug, checkouts, findings.relied_on)
            with store.transaction():
                store.stale_flags.replace(
                    project.slug, (f for f in flags if ruling_id(store, f) not in still_true), store.today
                )


def flag_stale_notes_if_unlocked(store: Store) -> None:
    """For a command that only reads: while a run holds the lock, the flags stay as they are."""
    if store.can_land:
        flag_stale_notes(store)


def _findings(store: Store, slug: str, scopes: list[str], has_checkout: bool) -> _Findings:
    """Reading and comparing the lessons is slow, so it is done again only when one has changed."""
    basis = digest(BUILD_ID, has_checkout, store.index.lesson_stamps(scopes))
    if saved := store.stale_flags.findings(slug, basis):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(saved, type=_Findings)
    notes, key = store.index.lessons(scopes), store.folders.key
    findings = _Findings(
        [(key(flag.path), flag.cause, flag.reason) for flag in _replaced_decisions(notes)],
        {key(note.path): references_of(note) for note in notes} if has_checkout else {},
    )
    with store.transaction():
        store.stale_flags.save_findings(slug, basis, msgspec.json.encode(findings).decode())
    return findings


def _replaced_decisions(notes: list[Note]) -> Iterator[Flag]:
    def last_said(decision: Note) -> str:
        return max([decision.date, *(cited.date for cited in decision.evidence)])

    decisions = [note for note in notes if note.kind == "decision"]
    by_subject: dict[str, list[Note]] = {}
    for later in decisions:
        for subject in subjects_of(later):
            by_subject.setdefault(subject, []).append(later)
    order = {note.path: (last_said(note), number) for number, note in enumerate(notes)}
    for earlier in decisions:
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
        and locate(folder)[2] in ("", project.url, *project.former_urls)
    ]


def _missing_references(
    store: Store, slug: str, checkouts: list[Checkout], relied_on: dict[str, set[Reference]]
) -> Iterator[Flag]:
    if not relied_on:
        return
    known = store.stale_flags.dependencies(slug)
    now = _presence(checkouts, {reference for references in relied_on.values() for reference in references}, known)
    with store.transaction():
        store.stale_flags.save_dependencies(slug, {key: value for key, value in now.items() if known.get(key) != value})
    for key, references in relied_on.items():
        for kind, name in sorted(reference for reference in references if now.get(reference) == "left"):
            reason = f"the {kind} {name.removeprefix('npm ')} has left the repository"
            yield Flag(store.folders.path(key), f"{kind}:{name}", reason)


def _presence(
    checkouts: list[Checkout], wanted: set[Reference], known: dict[Reference, Presence]
) -> dict[Reference, Presence]:
    """Whether each reference is in the project, has left it, or never was there. What cannot be told is left out.

    Git is asked only once about a reference, when it is first found missing. `known` has the earlier answers.
    """
    declared = _declared(checkouts) if any(kind != "file" for kind, _ in wanted) else None
    found: dict[Reference, Presence] = {}
    newly_missing = set()
    for reference in wanted:
        is_here = _is_here(checkouts, declared, *reference)
        if is_here is None:
            continue
        if is_here:
            found[reference] = "here"
        elif known.get(reference, "here") == "here":
            newly_missing.add(reference)
        else:
            found[reference] = known[reference]
    # What was seen earlier may have been another branch's, or a build's, so where there is a history it decides.
    with_history = [checkout for checkout in checkouts if checkout.has_history]
    had = _once_had(with_history, newly_missing) if with_history else newly_missing & known.keys()
    if had is not None:
        for reference in newly_missing:
            found[reference] = "left" if reference in had else "never"
    return found


def _is_here(checkouts: list[Checkout], declared: Declared | None, kind: str, name: str) -> bool | None:
    if kind != "file":
        return None if declared is None else (kind, name) in declared
    if name.startswith(("/", "…", "~")) or ".." in name.split("/"):
        return None
    answers = [checkout.has(name) for checkout in checkouts]
    if any(answers):
        return True
    return None if None in answers else False


def _declared(checkouts: list[Checkout]) -> Declared | None:
    """None if any manifest cannot be read."""
    found: Declared = set()
    for checkout in checkouts:
        if checkout.files is None:
            return None
        for path in filter(is_manifest, checkout.files):
            text = checkout.read(path)
            declared = None if text is None else declared_in(path, text)
            if declared is None:
                return None
            found |= declared
    return found


def _once_had(checkouts: list[Checkout], missing: set[Reference]) -> set[Reference] | None:
    """None if git fails, so that it is asked again."""
    files = sorted(name for kind, name in missing if kind == "file")
    had: set[Reference] = set()
    for checkout in checkouts:
        for start in range(0, len(files), _PATHS_AT_ONCE):
            found = checkout.once_had(files[start : start + _PATHS_AT_ONCE])
            if found is None:
                return None
            had |= {("file", name) for name in found}
        if any(kind != "file" for kind, _ in missing):
            for path, text in checkout.old_versions(MANIFESTS):
                had |= declared_in(path, text) or set()
    return had
