"""Indexes memory folders that exist already, where they are."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from consolidator.checkout.team_folder import TEAM_FOLDER
from consolidator.clients import all_clients
from consolidator.entries.changes import raise_if_refused, scope_here
from consolidator.errors import UserError
from consolidator.scopes import USER_SCOPE
from consolidator.store.projects import project_at
from consolidator.store.records import Adopted
from consolidator.store.store import Store


@dataclass(frozen=True)
class Candidate:
    """A client's memory folder that could be adopted."""

    path: Path
    user: bool
    directories: list[str]
    """One working directory for each project that it may belong to."""
    projects: list[str]
    adopted: bool


def candidates(store: Store, cwd: str, not_yet_stored: Iterable[str] = ()) -> list[Candidate]:
    """`not_yet_stored` are the directories of projects whose sessions are about to be imported."""
    known = _known_directories(store, cwd).union(not_yet_stored)
    folders = [folder for client in all_clients() for folder in client.memory_folders(store.home)]
    folders += [folder for folder in _chosen_for_projects(store, known) if any(folder.glob("*.md"))]
    return [_candidate(store, folder, cwd, known) for folder in dict.fromkeys(folders)]


def _known_directories(store: Store, cwd: str) -> set[str]:
    return {project_at(cwd).folder, *(held for project in store.projects().all() for held in project.folders)}


def _chosen_for_projects(store: Store, known: set[str]) -> dict[Path, set[str]]:
    """The memory folders that projects' settings name, each with the directories of those projects."""
    chosen: dict[Path, set[str]] = {}
    for client in all_clients():
        for directory in sorted(known):
            if directory and (folder := client.chosen_memory_folder(store.home, directory)):
                chosen.setdefault(folder.resolve(), set()).add(directory)
    return chosen


def _candidate(store: Store, folder: Path, cwd: str, known: set[str]) -> Candidate:
    adopted = str(folder.resolve()) in [record.path for record in store.records.adopted()]
    projects = store.projects()
    directories = _chosen_for_projects(store, known).get(folder.resolve(), {cwd})
    for client in all_clients():
        user_folders = client.user_memory_folder(store.home), client.chosen_memory_folder(store.home)
        if any(user_folder and folder.resolve() == user_folder.resolve() for user_folder in user_folders):
            return Candidate(folder, True, [], [], adopted)
        if (its_directories := client.memory_directories(folder, known)) is not None:
            directories = its_directories
    by_project = {
        projects.register(project_at(directory)).slug: directory for directory in sorted(directories, key=len)
    }
    by_id = {projects.get(slug).id: directory for slug, directory in by_project.items()}
    return Candidate(folder, False, list(by_id.values()), list(by_id), adopted)


def adopt(store: Store, folder: Path, user: bool, project: str | None, write: bool | None, cwd: str) -> Adopted:
    """Adopting a folder again changes only what is given."""
    path = _checked(store, folder)
    others = [record for record in store.records.adopted() if record.path != str(path)]
    known = next((record for record in store.records.adopted() if record.path == str(path)), None)
    with store.landing(f"Adopt {path}") as plan:
        if user:
            scope = USER_SCOPE
        elif project and not os.path.isdir(os.path.join(cwd, project)):
            scope = _named_or_new(store, project, cwd) or scope_here(store, plan.batch, project)
        elif project:
            scope = scope_here(store, plan.batch, os.path.join(cwd, project))
        elif known:
            scope = known.scope
        else:
            directory = _directory_of(store, folder.absolute(), cwd)
            scope = USER_SCOPE if directory is None else scope_here(store, plan.batch, directory)
        record = Adopted(str(path), scope, bool(known and known.write) if write is None else write)
        raise_if_refused(plan.batch.propose(store.records.saving_adopted([*others, record])))
    return record


def _named_or_new(store: Store, name: str, cwd: str) -> str:
    """Nothing, for the path of a project that is gone and that no session has named yet."""
    try:
        return store.projects().named(name, cwd).slug
    except UserError:
        if os.path.isabs(name):
            return ""
        raise


def _directory_of(store: Store, folder: Path, cwd: str) -> str | None:
    """A working directory of the folder's project, or None for the user scope."""
    candidate = _candidate(store, folder, cwd, _known_directories(store, cwd))
    if len(candidate.projects) > 1:
        raise UserError(
            f"{folder} is ambiguous: the client uses this one folder for {' and '.join(candidate.projects)}. "
            "Choose with --project, or use --user."
        )
    if not candidate.user and not candidate.projects:
        store.notices.append(f"No session says which project {folder} belongs to. Adopt it again with --project.")
        return str(folder.parent)
    return None if candidate.user else candidate.directories[0]


def _checked(store: Store, folder: Path) -> Path:
    if not folder.is_dir():
        raise UserError(f"{folder} is {'not a folder' if folder.exists() else 'missing'}.")
    path = folder.resolve()
    os.scandir(path).close()
    if path.match(TEAM_FOLDER) or (path.name == ".consolidator" and (path.parent / TEAM_FOLDER).is_dir()):
        raise UserError(
            f"{path} holds a team's rules, which any pull can change. Accept them in `consolidator review`."
        )
    for other in [
        store.home.root,
        store.home.memory.resolve(),
        *(Path(record.path) for record in store.records.adopted()),
    ]:
        is_again = other == path and not path.is_relative_to(store.home.root)
        if not is_again and (path.is_relative_to(other) or other.is_relative_to(path)):
            raise UserError(f"{path} overlaps {other}, which is part of the memory already.")
    return path


def drop(store: Store, folder: Path) -> None:
    adopted = store.records.adopted()
    kept = [record for record in adopted if record.path != str(folder.resolve())]
    if kept == adopted:
        raise UserError(f"{folder} is not adopted.")
    with store.landing(f"Drop {folder}") as plan:
        raise_if_refused(plan.batch.propose(store.records.saving_adopted(kept)))
    keys = [record.path for record in store.enforced.switched_on()]
    store.enforced.switch_off(key for key in keys if store.folders.path(key).is_relative_to(folder.resolve()))
