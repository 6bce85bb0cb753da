"""Which project a folder or URL belongs to."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from consolidator.checkout import (
    from_home,
    git_directory,
    holds_many_projects,
    is_within,
    locate,
    normalize_url,
    workspace_of,
)
from consolidator.checkout.marks import mark_of, set_mark
from consolidator.checkout.matching import has_url, record_for
from consolidator.errors import UserError
from consolidator.model import Session
from consolidator.notes.names import slug
from consolidator.scopes import is_shared
from consolidator.store.records import Project
from consolidator.text.prose import digest, fold


class Projects:
    """The register of projects. Two that turn out to be one keep both folders, and the newer pages go to one."""

    def __init__(self, projects: list[Project], environment: Mapping[str, str] | None = None) -> None:
        """`environment` is for the git that reads a checkout's first commits."""
        self._by_slug = {project.slug: _copy_of(project) for project in projects}
        self._roots = cache(partial(_root_commits, environment=environment))
        self._locate = cache(locate)
        self._worktrees = cache(_worktrees_of)
        self.merged: list[str] = []
        """The slugs that `register` has merged into others."""

    def all(self) -> list[Project]:
        return list(self._by_slug.values())

    def current(self) -> list[Project]:
        return [project for project in self._by_slug.values() if not project.merged_into]

    def get(self, scope: str) -> Project:
        project = self._by_slug.get(scope) or Project(scope)
        return self._by_slug.get(project.merged_into, project)

    def id_of(self, scope: str) -> str | None:
        return None if is_shared(scope) else self.get(scope).id

    def scopes_of(self, scope: str) -> list[str]:
        """The project's slug, and those that were merged into it."""
        main = self.get(scope).slug
        return [main, *(project.slug for project in self._by_slug.values() if main and project.merged_into == main)]

    def whole(self, scope: str) -> Project:
        """A project with the folders, URLs and commits of all that were merged into it. Only for reading."""
        whole = _copy_of(self.get(scope))
        for part in (self._by_slug[name] for name in self.scopes_of(scope)[1:]):
            _add(whole.folders, *part.folders)
            _add(whole.former_folders, *part.former_folders)
            _add(whole.former_urls, *(url for url in (part.url, *part.former_urls) if url != whole.url))
            _add(whole.marks, *part.marks)
            _add(whole.roots, *part.roots)
        return whole

    def scopes_at(self, cwd: str, name: str | None = None) -> list[str]:
        """The scopes of the project that is named, or else of the one in that folder, if there is one."""
        project = self.named(name, cwd) if name else self.find(project_at(cwd))
        return self.scopes_of(project.slug) if project else []

    def find(self, session: Session) -> Project | None:
        record = self.record_of(session)
        return self.get(record.slug) if record else None

    def record_of(self, session: Session) -> Project | None:
        """The session's own line in the register, which after a merge is not that of the project as a whole."""
        assigned = self._by_slug.get(session.scope)
        if assigned and (not session.url or session.url in assigned.former_urls):
            return assigned
        is_on_disk = self._is_on_disk(session)
        found = record_for([vars(project) for project in self.all()], session.folder, session.url, is_on_disk)
        if found is None:
            if is_on_disk:
                return self._cloned_again(session) or self._from_another_machine(session)
            return self._lost_folder(session)
        project = self._by_slug[found["slug"]]
        # A checkout with a new URL and a new history was used as a template.
        is_new = not has_url(found, session.url) and have_other_histories(project.roots, self._roots(session.folder))
        return None if is_new else project

    def _is_on_disk(self, session: Session) -> bool:
        """Whether its folder still holds what the session saw there, as far as can be told."""
        _, main, url, _ = self._locate(session.folder)
        return os.path.isdir(session.folder) and main == session.folder and session.url in ("", url)

    def _cloned_again(self, session: Session) -> Project | None:
        """A checkout without the project's mark, but in its folder and with its history."""
        for project in self.all():
            is_in_its_place = session.folder in project.folders and has_url(vars(project), session.url)
            if is_in_its_place and not set(project.roots).isdisjoint(self._roots(session.folder)):
                return project
        return None

    def _from_another_machine(self, session: Session) -> Project | None:
        """A project without a URL that a sync has brought. Marks do not travel, so it has none until it is met here."""
        name, place = fold(os.path.basename(session.folder)), from_home(session.folder)
        for project in [] if session.url else self.current():
            whole = self.whole(project.slug)
            if whole.url or whole.marks:
                continue
            if name in names_of(whole) and set(whole.roots) & set(self._roots(session.folder)):
                return project
            is_in_its_place = any(from_home(folder) == place and not os.path.isdir(folder) for folder in whole.folders)
            if is_in_its_place and not have_other_histories(whole.roots, self._roots(session.folder)):
                return project
        return None

    def _lost_folder(self, session: Session) -> Project | None:
        """For a folder that git can no longer be asked about."""
        if session.url:
            return next((project for project in self.all() if session.url in project.former_urls), None)
        holders = [
            (len(folder), index)
            for index, project in enumerate(self.all())
            for folder in project.folders
            if _is_part(session.folder, session.on_disk, folder, project)
        ]
        if holders:
            return self.all()[max(holders)[1]]
        for project in self.all():
            if any(is_within(session.folder, tree) for folder in project.folders for tree in self._worktrees(folder)):
                return project
        return None

    def register(self, session: Session, may_mark: bool = False) -> Project:
        """With `may_mark`, the session's checkout gets a mark in its git directory."""
        project = self.record_of(session) or self._create(session)
        # An old session that is consolidated again says nothing of what lies in its folder today.
        is_news = not session.scope or self.get(session.scope) is not self.get(project.slug)
        if not has_url(vars(project), session.url):
            project.change_url(session.url)
        project.url = project.url or session.url
        project.on_disk |= bool(session.on_disk)
        project.checkout |= bool(session.url) or session.branch not in ("", "HEAD")
        is_known = any(
            session.folder == f or (not session.url and is_within(session.folder, f)) for f in project.folders
        )
        if is_news and self._is_on_disk(session):
            self._note_checkout(project, session.folder, may_mark)
        elif not is_known and session.folder not in project.former_folders:
            project.folders.append(session.folder)
        for other in self.current():
            if other is not self.get(project.slug) and not other.url and self._belongs_to(other, project):
                self.merge(other, self.get(project.slug))
        return self.get(project.slug)

    def _note_checkout(self, project: Project, folder: str, may_mark: bool) -> None:
        """Records that `folder` now holds this project, and no other."""
        mark = set_mark(folder) if may_mark else mark_of(folder)
        is_new = bool(mark) and mark not in project.marks
        for other in self.all():
            if self.get(other.slug) is not self.get(project.slug):
                self._hand_over(other, project, folder, mark)
        if folder not in project.folders:
            has_moved = not any(map(os.path.isdir, project.folders))
            project.folders.insert(0 if has_moved else len(project.folders), folder)
        project.former_folders = [former for former in project.former_folders if former != folder]
        _add(project.marks, mark)
        if is_new or not project.roots:
            _add(project.roots, *self._roots(folder))

    def _hand_over(self, other: Project, project: Project, folder: str, mark: str) -> None:
        if mark in other.marks and not other.url:  # it has gained the project's URL
            self.merge(self.get(other.slug), self.get(project.slug))
        elif other.marks or other.url:
            other.marks = [known for known in other.marks if known != mark]
            if folder in other.folders:
                other.folders.remove(folder)
                _add(other.former_folders, folder)

    def mark_unmarked(self, project: Project) -> None:
        """For a project that an earlier release registered, so that it is known again even before its next session."""
        is_from_another_machine = bool(project.roots) and not project.url  # its folders may be that machine's
        for folder in [] if project.marks or is_from_another_machine else list(filter(git_directory, project.folders)):
            if self._locate(folder)[1:3] == (folder, project.url):
                self._note_checkout(project, folder, may_mark=True)

    @staticmethod
    def _belongs_to(other: Project, project: Project) -> bool:
        return not other.marks and any(
            _is_part(folder, other.on_disk, held, project) for folder in other.folders for held in project.folders
        )

    def join_workspaces(self) -> None:
        """A tool's workspaces that are gone belong to the repository that their path names, if there is just one."""
        lost = [project for project in self.current() if _is_only_workspaces(project)]
        others = [project for project in self.current() if not _is_only_workspaces(project)]
        for project in lost:
            name = fold(workspace_of(project.folders[0]))
            namesakes = [other for other in others if name in names_of(self.whole(other.slug))]
            if len(namesakes) == 1:
                self.merge(project, namesakes[0])

    def rename(self, old: str, new: str) -> None:
        """Gives a project another slug. The old one stays in the register, merged into it."""
        earlier, renamed = self._by_slug.get(new), _copy_of(self._by_slug[old])
        renamed.slug = new
        if earlier:  # one of its own, from before a merge or a rename
            _add(renamed.folders, *earlier.folders)
            _add(renamed.marks, *earlier.marks)
            _add(renamed.former_urls, *(url for url in (earlier.url, *earlier.former_urls) if url != renamed.url))
        self._by_slug[new] = renamed
        self.merge(self._by_slug[old], renamed)

    def merge(self, other: Project, project: Project) -> None:
        for known in self._by_slug.values():
            if other.slug in (known.slug, known.merged_into):
                known.merged_into = project.slug
        self.merged.append(other.slug)

    def _create(self, session: Session) -> Project:
        project = Project("unknown", session.url, [session.folder])
        project.slug = slug(project.name, 40)
        while project.slug in self._by_slug:  # more than twice if one path has held several projects
            project.slug += f"-{digest(project.id)[:6]}"
        self._by_slug[project.slug] = project
        return project

    def named(self, name: str, cwd: str) -> Project:
        """The project that the user means by an id, a URL, a slug, a short name or a folder."""
        url, current = normalize_url(name), self.current()
        exact = [project for project in current if name == project.id or (url and url == project.url)]
        matches = exact or [project for project in current if fold(name) in (fold(project.name), project.slug)]
        if not matches and name.startswith(("/", ".")) and (in_folder := self.find(project_at(name, cwd))):
            return in_folder
        matches = matches or [project for project in current if self._was_called(project, name, url)]
        if len(matches) != 1:
            choices = ", ".join(sorted(project.id for project in matches or current)) or "none yet"
            raise UserError(
                f"{'Several projects are' if matches else 'No project is'} called {name!r}. Known: {choices}"
            )
        return matches[0]

    def _was_called(self, project: Project, name: str, url: str) -> bool:
        whole = self.whole(project.slug)
        return url in whole.former_urls or name in (*self.scopes_of(project.slug), *whole.folders)


def _root_commits(folder: str, environment: Mapping[str, str] | None) -> list[str]:
    from consolidator.checkout.history import root_commits  # `subprocess` would slow every search

    return [] if environment is None else root_commits(folder, environment)


def _worktrees_of(folder: str) -> list[str]:
    from consolidator.checkout.history import worktrees_of

    return worktrees_of(folder)


def _copy_of(project: Project) -> Project:
    lists: dict[str, Any] = {name: list(value) for name, value in vars(project).items() if isinstance(value, list)}
    return replace(project, **lists)


def _add(known: list[str], *values: str) -> None:
    known += [value for value in dict.fromkeys(values) if value and value not in known]


def have_other_histories(roots: list[str], other_roots: list[str]) -> bool:
    return bool(roots and other_roots) and set(roots).isdisjoint(other_roots)


def names_of(project: Project) -> set[str]:
    """What its repository and its folders are called, folded."""
    places = (project.name, project.url, *project.former_urls, *project.folders)
    return {fold(place.replace("\\", "/").rpartition("/")[2]) for place in places if place}


def _is_only_workspaces(project: Project) -> bool:
    return bool(project.folders) and not (project.url or project.on_disk) and all(map(workspace_of, project.folders))


def _is_part(folder: str, on_disk: bool, held: str, project: Project) -> bool:
    """Whether `folder` is the project's folder `held`, or lay inside it and is gone, so that git cannot be asked."""
    return folder == held or (
        project.checkout and not on_disk and is_within(folder, held) and not holds_many_projects(held)
    )


def project_at(folder: str, cwd: str = "") -> Session:
    """A stand-in for a session in `folder`, to look its project up by."""
    folder = os.path.normpath(os.path.join(cwd, folder))
    root, main, url, on_disk = locate(folder)
    return Session("", "", folder, root, main, url, on_disk=on_disk)
