"""Merges the remote's memory into this one, as one landing through the gate."""

import os
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from consolidator.actions.erase_session import erased_sessions
from consolidator.actions.projects import settle_projects
from consolidator.checkout.team_folder import is_team_rule
from consolidator.entries.changes import raise_if_refused
from consolidator.files.text import read_bytes
from consolidator.gate.batch import Batch
from consolidator.gate.change import Change
from consolidator.model import Write
from consolidator.notes.merging.pages import placeholder
from consolidator.notes.pages.kinds import PageKey
from consolidator.privacy.forgotten_values import Fingerprint, ForgottenValues
from consolidator.store.landing.generated import Generated
from consolidator.store.ledger.slugs import change_slugs
from consolidator.store.projects import Projects
from consolidator.store.records import Cover, Project, Suppression, veto_of
from consolidator.store.store import Store
from consolidator.sync import forgetting
from consolidator.sync.notes import Merged, merge_notes, with_links_followed
from consolidator.sync.pairing import Version, is_index
from consolidator.sync.projects import merge_projects, new_doubts, new_slugs, renamed_folders, with_slugs
from consolidator.sync.records import merge_covers, merge_forgotten, records_in
from consolidator.sync.removals import Removals
from consolidator.sync.repeats import join_repeats
from consolidator.sync.snapshot import (
    COVERED,
    FINGERPRINTS,
    FORGOTTEN,
    FORMAT_FILE,
    PROJECTS,
    Files,
    Sides,
    Snapshot,
    from_store,
    is_note_path,
    scope_of,
)
from consolidator.sync.state import Base

T = TypeVar("T")


@dataclass
class Arrival:
    """What taking in the remote's memory did."""

    changes: list[Change] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """The paths that are left alone on both sides, and why."""
    forgotten_on_remote: list[Fingerprint] = field(default_factory=list)
    """Of the forgotten values that the remote has held."""


def take_in(store: Store, base: Snapshot, theirs: Snapshot, head: str) -> Arrival:
    """`base` is the remote's memory as this one last took it in, and `head` the commit that has `theirs`."""
    forgetting.erase_sessions_here(store, records_in(theirs.files, FORGOTTEN, Suppression))
    forgetting.erase_values_here(store, forgetting.fingerprints_in(theirs.files))
    with store.landing("Sync: take in the other machines' changes", undoable=False) as plan:
        merge = _Merge(store, plan.batch, base, theirs)
        merge.plan()
        raise_if_refused(plan.batch.propose(Base(head, merge.unsettled()).saving(store.home)))
    merge.arrival.changes += plan.changes
    _follow_checks(store, merge.slugs, plan.changes)
    # A file that the landing could not replace must not be sent back as if the user had undone the change.
    if stuck := [change.path for change in plan.changes if read_bytes(change.path) == change.before != change.after]:
        merge.arrival.skipped |= dict.fromkeys(map(store.folders.key, stuck), "it could not be replaced")
        with store.landing("Sync: note what could not be replaced", undoable=False) as plan:
            plan.batch.propose(Base(head, merge.unsettled()).saving(store.home))
    if merge.must_redraw:
        settle_projects(store)
    return merge.arrival


def _follow_checks(store: Store, slugs: dict[str, str], changes: tuple[Change, ...]) -> None:
    """A sync switches no check on or off, so the user hears of one that has outlived its entry."""
    store.enforced.follow_sync(slugs)
    changed = {change.path for change in changes}
    for record in store.enforced.switched_on():
        path = store.folders.path(record.path)
        entry = store.index.at(path)
        if path in changed and (entry is None or entry.state != "active"):
            store.notices.append(
                f"“{record.reminder}” is no longer active, but its check is still on here. "
                f"`consolidator enforce {shlex.quote(str(path))} --off` ends it."
            )


class _Merge:
    def __init__(self, store: Store, batch: Batch, base: Snapshot, theirs: Snapshot) -> None:
        self._store = store
        self._batch = batch
        self.must_redraw = False
        ours = from_store(store, batch.read, base.files | theirs.files)
        self.arrival = Arrival(skipped=theirs.skipped | ours.skipped | _moved_to_adopted(store, ours, theirs))
        left_out = {*self.arrival.skipped, FINGERPRINTS, FORMAT_FILE}
        self._sides = Sides(base, ours, theirs).map(
            lambda side: {path: text for path, text in side.files.items() if path not in left_out}
        )
        self._on_disk = self._sides.ours
        self.slugs: dict[str, str] = {}
        """Our slugs that give way to the remote's."""
        self._renames: dict[str, str] = {}
        """The slugs that the user has changed, on either side."""

    def unsettled(self) -> list[str]:
        return sorted(filter(is_note_path, self.arrival.skipped))

    def plan(self) -> None:
        store, sides = self._store, self._sides
        self.arrival.forgotten_on_remote = forgetting.clean_arrivals(
            sides, ForgottenValues(store.home.root).fingerprints
        )
        projects = self._merge_projects()
        own = [replace(record, scope=self._slug(record.scope)) for record in store.records.forgotten()]
        ruled_out = self._records(FORGOTTEN, Suppression, own)
        forgotten = merge_forgotten(ruled_out)

        def project_of(scope: str) -> str:
            return projects.get(scope).slug

        renamed = sides.map(lambda files: {_in_folder(path, self._renames): text for path, text in files.items()})
        renamed.ours = {self._renamed(path): text for path, text in sides.ours.items()}
        notes = renamed.map(lambda files: {path: text for path, text in files.items() if is_note_path(path)})
        removals = Removals(ruled_out, forgotten, project_of)
        merged = merge_notes(notes, set(self.arrival.skipped), removals, project_of, self._generated)
        forgetting.drop_erased_sessions(merged.files, erased_sessions(forgotten), notes)
        forgotten = forgetting.without_erased_words(forgotten) + self._merge_covers(merged)
        self._save(store.records.saving_forgotten(sorted(forgotten, key=lambda record: (record.date, repr(record)))))
        self._write_notes(merged)
        store.notices += [
            f"{pair.ours.path} was removed, as you forgot or rejected it on another machine. "
            "What was added to it here is in the git history."
            for pair in merged.removed
            if pair.ours and pair.ours != pair.base and pair.ours.note.kind == "feedback"
        ]
        self._follow_notes(notes.ours, merged)
        join_repeats(store, self._batch, notes, merged)
        self._batch.by_user.clear()  # merging two entries is no yes to the checks of either

    def _records(self, path: str, kind: type[T], own: list[T]) -> Sides[list[T]]:
        return Sides(records_in(self._sides.base, path, kind), own, records_in(self._sides.theirs, path, kind))

    def _save(self, records: Write) -> None:
        raise_if_refused(self._batch.propose(records._replace(author="sync")))

    def _slug(self, scope: str) -> str:
        return self.slugs.get(scope, scope)

    def _renamed(self, path: str) -> str:
        """Where one of our files is to lie."""
        return _in_folder(_in_folder(path, self.slugs), self._renames)

    def _merge_projects(self) -> Projects:
        store = self._store
        sides = self._records(PROJECTS, Project, store.records.projects())
        self.slugs = new_slugs(sides)
        sides.ours = [with_slugs(project, self.slugs) for project in sides.ours]
        merged = sorted(merge_projects(sides), key=lambda project: project.slug)
        self._save(store.records.saving_projects(merged))
        if self.slugs:
            change_slugs(store.db, store.folders, self.slugs)
            adopted = [replace(record, scope=self._slug(record.scope)) for record in store.records.adopted()]
            self._save(store.records.saving_adopted(adopted))
        for old, new in self.slugs.items():
            store.notices.append(f"The notes of projects/{old} are now in projects/{new}, to fit the other machines.")
        store.notices += new_doubts(sides, Projects(merged), store.records.forgotten())
        notes = replace(self._sides, ours={self._renamed(path): text for path, text in self._sides.ours.items()})
        self._renames = renamed_folders(sides, notes)
        for old, new in self._renames.items():
            store.generated.move_scope(old, new)
        was_merged_into = {project.slug: project.merged_into for project in sides.ours}
        for project in merged:
            if project.merged_into != was_merged_into.get(project.slug, project.merged_into):
                store.sessions.mark_scope_dirty(project.slug)
                self.must_redraw = True
        return Projects(merged)

    def _merge_covers(self, merged: Merged) -> list[Suppression]:
        """Returns a veto for each entry that a managed rule of this machine covers, and that the user has revived."""
        store = self._store
        own = [replace(cover, entry=_in_folder(cover.entry, self.slugs)) for cover in store.records.covers()]

        def followed(cover: Cover, moves: dict[str, str]) -> Cover:
            entry = _in_folder(cover.entry, self._renames)
            return replace(cover, entry=moves.get(entry, entry))

        base, ours, theirs = (
            [followed(cover, moves) for cover in covers]
            for covers, moves in zip(self._records(COVERED, Cover, own), merged.moves, strict=True)
        )
        covers = merge_covers(Sides(base, ours, theirs))
        self._save(store.records.saving_covers(sorted(covers, key=lambda cover: cover.entry)))
        still_covered = {cover.entry for cover in covers}
        return [
            Suppression(
                veto_of(cover.verdict, cover.entry, cover.source), scope_of(cover.entry), "rejected", store.today
            )
            for cover in ours
            if cover.source and cover.entry not in still_covered and cover.entry in merged.files
        ]

    def _generated(self, version: Version) -> str:
        known = self._store.generated.with_id(version.note.id)
        return next((record.text for record in known if record.path == self._path(version.path)), "")

    def _path(self, key: str) -> Path:
        return self._store.folders.path(key)

    def _write_notes(self, merged: Merged) -> None:
        """A note that the gate refuses stays as it is on both sides, in its old place too."""
        skipped = self.arrival.skipped
        for key, text in merged.files.items():
            if text != self._on_disk.get(key):
                refusals = self._batch.propose(Write(self._path(key), text, "sync"), report=False)
                if refusals:
                    skipped[key] = refusals[0].message.removesuffix(".")
        for key in self._on_disk.keys() - merged.files.keys():
            new = merged.moves.ours.get(self._renamed(key), self._renamed(key))
            if new in skipped:
                skipped[key] = f"it could not be moved to {new}"
            elif refusals := self._batch.propose(Write(self._path(key), None, "sync"), report=False):
                skipped[key] = refusals[0].message.removesuffix(".")

    def _follow_notes(self, ours: Files, merged: Merged) -> None:
        """Keeps the record of generated notes, so that no later command takes the merge for the user's own edits."""
        generated, kept = self._store.generated, dict[str, str]()
        for key, text in ours.items():
            new_key = merged.moves.ours.get(key, key)
            if (new_key, text) == (key, merged.files.get(key)) or is_index(key) or new_key in self.arrival.skipped:
                continue
            old = Version(key, text)
            known = with_links_followed(Version(key, self._generated(old)), new_key, merged.moves.ours)
            generated.drop_at(self._path(key))
            if new_key not in merged.files or Version(new_key, merged.files[new_key]).note.id != old.note.id:
                self._follow_removed_page(old)
            elif known and (old.note.is_page or text == merged.files[new_key]):
                kept[new_key] = known
        for key, text in merged.files.items():
            if (key in kept or text != ours.get(key)) and not is_index(key) and key not in self.arrival.skipped:
                self._remember(Version(key, text), kept.get(key, ""))

    def _remember(self, version: Version, known: str) -> None:
        note = version.note
        if note.id and (note.is_page or note.kind == "feedback") and not is_team_rule(note.path):
            # An entry may hold what a person wrote on the other machine, so its record must differ from it.
            text = known or (placeholder(note.kind, note.id) if note.is_page else f"{version.text}\n")
            if all(record.scope != note.scope for record in self._store.generated.with_id(note.id)):
                self._store.generated.save(Generated(note.id, note.scope, self._path(version.path), text))

    def _follow_removed_page(self, old: Version) -> None:
        """The pages that link to it are drawn again. So is the page, if only the other ledger lost its sessions."""
        note, facts = old.note, self._store.facts
        if note.is_page and note.id:
            if not self._store.index.paths_with_id(note.id)[1:]:  # the user may have renamed it
                self._store.generated.drop(note.id, note.scope)
            sessions = facts.sessions_of(note.scope, PageKey.from_id(note.id))
            self._store.sessions.mark_dirty(sessions)
            self.must_redraw |= bool(sessions)


def _in_folder(path: str, slugs: dict[str, str]) -> str:
    scope = scope_of(path)
    return path.replace(f"projects/{scope}/", f"projects/{slugs[scope]}/", 1) if scope in slugs else path


def _moved_to_adopted(store: Store, ours: Snapshot, theirs: Snapshot) -> dict[str, str]:
    """Such an entry has left `memory/` on this machine, and must not be taken from the others."""
    ids = {entry.id for entry in store.entries() if entry.id and os.path.isabs(store.folders.key(entry.path))}
    missing = [Version(*file) for file in theirs.files.items() if ids and file[0] not in ours.files]
    return {version.path: "here it is in an adopted folder" for version in missing if version.note.id in ids}
