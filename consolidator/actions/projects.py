"""Merges and renames projects. Both are changes to the register, so that they reach the user's other machines."""

import os
from dataclasses import replace
from pathlib import Path

from consolidator.checkout import normalize_url
from consolidator.entries.changes import raise_if_refused
from consolidator.errors import UserError
from consolidator.files.text import decode
from consolidator.gate.batch import Batch
from consolidator.gate.change import Change
from consolidator.language.stance import Relation, relation
from consolidator.model import Note, Write
from consolidator.notes.names import slug
from consolidator.notes.strays import is_archive
from consolidator.pages.facts import assign_projects, extract_facts, plan_pages
from consolidator.store.project_doubts import apart_id
from consolidator.store.projects import Projects
from consolidator.store.records import Project, Records, Suppression
from consolidator.store.store import Store
from consolidator.text.prose import flatten, fold
from consolidator.workers import Workers

MERGING = "Merge the project"
RENAMING = "Rename the project"
_SESSIONS_AT_ONCE = 500
_LONGEST_NAME = 100


def project_called(projects: Projects, name: str, cwd: str) -> Project:
    """A slug comes first, since it is all that tells two namesakes apart."""
    return next((project for project in projects.current() if project.slug == name), None) or projects.named(name, cwd)


def _two_projects(projects: Projects, first: str, second: str, cwd: str) -> tuple[Project, Project]:
    one, other = project_called(projects, first, cwd), project_called(projects, second, cwd)
    if one is other:
        raise UserError(f"{first!r} and {second!r} are one project already: {one.id}.")
    return one, other


def merge_projects(store: Store, source: str, target: str, cwd: str) -> tuple[Project, Project]:
    """The entries stay in their files and hold for both. The pages are drawn again in the target's folder."""
    projects = store.projects()
    merged, kept = _two_projects(projects, source, target, cwd)
    with store.landing(f"{MERGING} {merged.slug} into {kept.slug}") as plan:
        projects.merge(merged, kept)
        raise_if_refused(plan.batch.propose(store.records.saving_projects(projects.all())))
        store.sessions.mark_scope_dirty(merged.slug)
    settle_projects(store)
    return merged, kept


def keep_apart(store: Store, first: str, second: str, cwd: str) -> tuple[Project, Project]:
    one, other = _two_projects(store.projects(), first, second, cwd)
    with store.landing(f"Keep the projects {one.slug} and {other.slug} apart") as plan:
        ruling = Suppression(apart_id(one.slug, other.slug), "", "rejected", store.today)
        raise_if_refused(plan.batch.propose(store.records.adding_forgotten(ruling)))
    return one, other


def rules_that_meet(store: Store, scope: str) -> list[tuple[Relation, Note, Note]]:
    """The active entries from different parts of a merged project that repeat or oppose each other."""
    scopes = store.scopes_of(scope)
    entries = [entry for entry in store.index.notes("feedback", "active") if entry.scope in scopes and entry.reminder]
    pairs = [(one, other) for one in entries for other in entries if one.scope < other.scope]
    related = [(relation(one.reminder, other.reminder), one, other) for one, other in pairs]
    return [(how, one, other) for how, one, other in related if how in ("same", "opposite")]


def rename_project(store: Store, old: str, new: str, cwd: str) -> Project:
    """`new` is a name, which the project's memory folder then has too, or the URL that it has moved to."""
    projects = store.projects()
    project, url = project_called(projects, old, cwd), normalize_url(new)
    with store.landing(f"{RENAMING} {project.slug}") as plan:
        if url:
            _refuse_if_taken(project, [other for other in projects.all() if other.url == url], projects, new)
            project.change_url(url)
            store.sessions.mark_scope_dirty(project.slug)
        else:
            _change_name(store, plan.batch, projects, project, flatten(new))
        raise_if_refused(plan.batch.propose(store.records.saving_projects(projects.all())))
    settle_projects(store)
    return store.projects().get(project.slug)


def _refuse_if_taken(project: Project, holders: list[Project], projects: Projects, name: str) -> None:
    for holder in (projects.get(holder.slug) for holder in holders):
        if holder is not project:
            raise UserError(
                f"{name!r} belongs to the project {holder.id}. If the two are one, run "
                f"`consolidator projects merge {project.slug} {holder.slug}`."
            )


def _change_name(store: Store, batch: Batch, projects: Projects, project: Project, name: str) -> None:
    new = slug(name, 40)
    if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME or "/" in name or "\\" in name:
        raise UserError(f"Give a URL, or a name of up to {_LONGEST_NAME} characters, with a letter and with no slash.")
    if is_archive(new):
        raise UserError(f"Notes in a folder called {new!r} count as archived. Choose another name.")
    _refuse_if_taken(project, [other for other in projects.all() if fold(other.slug) == new], projects, name)
    store.sessions.mark_scope_dirty(project.slug)
    if new != project.slug:
        projects.rename(project.slug, new)
        raise_if_refused(batch.propose(store.records.saving_projects(projects.all())))
        _move_notes(store, batch, project.slug, new)
    projects.get(new).given_name = name


def _move_notes(store: Store, batch: Batch, old: str, new: str) -> None:
    source, target = store.folders.own(old), store.folders.own(new)
    if any(target.rglob("*.md")):
        raise UserError(f"{target} holds notes already. Choose another name.")
    moves = {path: target / path.relative_to(source) for path in sorted(source.rglob("*.md")) if path.is_file()}
    # The text is not new, so it is not judged again.
    writes = [Write(to, batch.read(path), "undo", moved_from=path) for path, to in moves.items()]
    raise_if_refused(batch.propose(*writes))
    store.generated.move_scope(old, new)
    for cover in store.records.covers():
        if moved := moves.get(store.folders.path(cover.entry)):
            batch.propose(store.records.dropping_cover(cover.entry))
            batch.propose(store.records.setting_cover(replace(cover, entry=store.folders.key(moved))))
    if any(path.is_file() and path not in moves for path in source.rglob("[!.]*")):
        store.notices.append(f"The files that are not Markdown stay in {source}.")


def _remove_empty_folders(store: Store, scope: str) -> None:
    for folder, _, _ in os.walk(store.folders.own(scope), topdown=False):
        if not os.listdir(folder) and not os.path.islink(folder):
            os.rmdir(folder)


def settle_projects(store: Store) -> None:
    """Moves the pages to where the register now has them. If it is cut short, `run` finishes it.

    These landings are not undoable, so that `undo` reaches the merge or the rename itself.
    """
    with Workers(1) as workers:
        while sessions := store.sessions.dirty(_SESSIONS_AT_ONCE):
            with store.landing("Draw the project's pages again", undoable=False) as plan:
                assign_projects(store, plan.batch, sessions)
                plan_pages(store, plan.batch, extract_facts(store, sessions, workers))
    for project in store.records.projects():
        if project.merged_into:
            _remove_empty_folders(store, project.slug)


def undo_ruling(store: Store, batch: Batch, change: Change) -> None:
    """Takes a merge or a rename out of the register, and keeps what has been registered since."""
    before, after = (_register_in(store, data) for data in (change.before, change.after))
    now = {project.slug: project for project in store.projects().all()}
    for name, ruled in after.items():
        project, earlier = now.get(name), before.get(name)
        if project is None or earlier == ruled:
            continue
        store.sessions.mark_scope_dirty(name)
        if earlier is None:  # the slug that a rename made
            project.merged_into = next(old for old in before if not before[old].merged_into and after[old].merged_into)
            continue
        project.merged_into, project.given_name = earlier.merged_into, earlier.given_name
        if ruled.merged_into != earlier.merged_into:  # its sessions were given the other project's scope
            urls, folders = [project.url, *project.former_urls], [*project.folders, *project.former_folders]
            store.sessions.return_to_scope(name, ruled.merged_into, urls, folders)
        if earlier.url != ruled.url:
            project.url, project.former_urls = earlier.url, earlier.former_urls
    raise_if_refused(batch.propose(store.records.saving_projects(now.values())))


def _register_in(store: Store, data: bytes | None) -> dict[str, Project]:
    def read(_: Path) -> str:
        return decode(data or b"")

    return {project.slug: project for project in Records(store.home.memory, read).projects()}
