"""Turns capture off and on for the project of a folder."""

import os
from dataclasses import dataclass

from consolidator.checkout import git_directory, holds_many_projects
from consolidator.checkout.marks import earlier_folders, mark_of, set_mark
from consolidator.errors import UserError
from consolidator.model import Session
from consolidator.privacy.capture import Period, read_periods, save_periods
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.policy import configured_exclusions
from consolidator.store.projects import Projects, project_at
from consolidator.store.records import Project
from consolidator.store.store import Store
from consolidator.store.view import View
from consolidator.text.times import format_time


@dataclass(frozen=True)
class Capture:
    """Whether a project's sessions are stored."""

    project: str
    capture: bool
    off_since: str | None = None
    """None if capture is on, or is off through `exclude_projects`."""


def _names_here(cwd: str) -> list[str]:
    here = project_at(cwd)
    return [name for name in (here.url, here.folder, cwd, *earlier_folders(here.folder)) if name]


def _open_periods(periods: list[Period], names: list[str]) -> list[Period]:
    return [period for period in periods if not period.until and ExcludedProjects(period.names).has(*names)]


def _capture_of(store: View, names: list[str]) -> Capture:
    """`names` are a project's URL and folders, with its id first."""
    off = _open_periods(read_periods(store.home), names)
    is_excluded = ExcludedProjects(configured_exclusions(store.config, store.home)).has(*names)
    return Capture(names[0], not (off or is_excluded), off[0].since if off else None)


def capture_here(store: View, cwd: str) -> Capture:
    return _capture_of(store, _names_here(cwd))


def is_captured(store: View, project: Project) -> bool:
    return _capture_of(store, [project.id, *_folders_not_left(project)]).capture


def _folders_not_left(project: Project) -> list[str]:
    """Another repository may come to lie in a folder that the project's checkout was moved out of."""
    left = {earlier for folder in project.folders for earlier in earlier_folders(folder)}

    def is_the_projects(folder: str) -> bool:
        if not git_directory(folder):
            return folder not in left
        return mark_of(folder) in project.marks or project_at(folder).url in (project.url, *project.former_urls)

    return list(filter(is_the_projects, project.folders))


def _leave_to_newcomer(store: Store, folder: str) -> None:
    """Keeps a switch in `folder` from reaching the checkouts that were moved out of it."""
    for project in store.projects().all():
        for moved in project.folders:
            if folder in earlier_folders(moved) and capture_here(store, moved).capture:
                set_mark(moved, without=[folder])


def _is_of_another_project(period: Period, here: Session, projects: Projects) -> bool:
    """Whether the period was begun in a checkout that lay in this folder before."""
    known = projects.find(here)
    marks = [mark_of(here.folder), *(projects.whole(known.slug).marks if known else [])]
    is_ours = period.mark in marks or here.url in period.names
    return bool(period.mark and git_directory(here.folder)) and not is_ours


def turn_off(store: Store, cwd: str) -> None:
    here, periods, projects = project_at(cwd), read_periods(store.home), store.projects()
    if _open_periods(periods, _names_here(cwd)):
        return
    if holds_many_projects(here.folder) or here.folder == os.path.realpath(store.home.user):
        raise UserError(f"{here.folder} holds many projects. Run this in the project's own folder.")
    names = [here.url, here.folder]
    if known := projects.find(here):
        whole = projects.whole(known.slug)
        names += [whole.url, *(folder for folder in _folders_not_left(whole) if not holds_many_projects(folder))]
        names += whole.former_urls
    _leave_to_newcomer(store, here.folder)
    mark = set_mark(here.folder)  # so that it stays off when the folder is moved
    names = [name for name in dict.fromkeys(names) if name]
    save_periods(store.home, [*periods, Period(names, format_time(store.now), mark=mark)])


def turn_on(store: Store, cwd: str) -> None:
    here, periods = project_at(cwd), read_periods(store.home)
    configured = ExcludedProjects(configured_exclusions(store.config, store.home))
    if configured.has(here.url, here.folder, cwd):
        raise UserError("`exclude_projects` in config.toml names this project. Remove it there to turn capture on.")
    for period in _open_periods(periods, _names_here(cwd)):
        if not {here.url, here.folder, *earlier_folders(here.folder)}.intersection(period.names):
            raise UserError(f"Capture is off for {period.names[0]}, which holds this folder. Turn it on there.")
        period.until = format_time(store.now)
        others = [name for name in period.names if name != here.folder]
        if others and _is_of_another_project(period, here, store.projects()):
            periods.append(Period(others, period.until, mark=period.mark))
        period.names = list(
            dict.fromkeys(filter(None, [*period.names, here.url, here.folder, *earlier_folders(here.folder)]))
        )
    if periods:
        save_periods(store.home, periods)
    if earlier_folders(here.folder):  # one of them may be in `exclude_projects`
        set_mark(here.folder, without=earlier_folders(here.folder))
