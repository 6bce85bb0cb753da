"""Which project a folder or URL belongs to."""

import os
from dataclasses import replace

from consolidator.checkout import holds_many_projects, is_within, locate, normalize_url
from consolidator.errors import UserError
from consolidator.model import Session
from consolidator.notes.names import slug
from consolidator.scopes import is_shared
from consolidator.store.records import Project
from consolidator.text.prose import digest, fold


class Projects:
    """The register of projects. Two that turn out to be one keep both folders, and the newer pages go to one."""

    def __init__(self, projects: list[Project]) -> None:
        self._by_slug = {project.slug: replace(project, folders=list(project.folders)) for project in projects}
        self.merged: list[str] = []
        """The slugs that `register` has merged into others."""

    def all(self) -> list[Project]:
        return list(self._by_slug.values())

    def _current(self) -> list[Project]:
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

    def scopes_at(self, cwd: str, name: str | None = None) -> list[str]:
        """The scopes of the project that is named, or else of the one in that folder, if there is one."""
        project = self.named(name, cwd) if name else self.find(project_at(cwd))
        return self.scopes_of(project.slug) if project else []

    def find(self, session: Session) -> Project | None:
        current = self._current()
        if session.url:
            matches = [project for project in current if project.url == session.url]
            matches += [project for project in current if not project.url and session.folder in project.folders]
            return matches[0] if matches else None
        if session.scope in self._by_slug:
            return self.get(session.scope)
        holders = [
            (len(folder), index)
            for index, project in enumerate(current)
            for folder in project.folders
            if _is_part(session.folder, session.on_disk, folder, project)
        ]
        return current[max(holders)[1]] if holders else None

    def register(self, session: Session) -> Project:
        project = self.find(session) or self._create(session)
        project.url = project.url or session.url
        project.on_disk |= bool(session.on_disk)
        project.checkout |= bool(session.url) or session.branch not in ("", "HEAD")
        if not any(session.folder == f or (not session.url and is_within(session.folder, f)) for f in project.folders):
            project.folders.append(session.folder)
        for other in self._current():
            if other is not project and not other.url and self._belongs_to(other, project):
                self._merge(other, project)
        return project

    @staticmethod
    def _belongs_to(other: Project, project: Project) -> bool:
        return any(
            _is_part(folder, other.on_disk, held, project) for folder in other.folders for held in project.folders
        )

    def rename(self, old: str, new: str) -> None:
        self._by_slug[new] = replace(self._by_slug[old], slug=new)
        self._merge(self._by_slug[old], self._by_slug[new])

    def _merge(self, other: Project, project: Project) -> None:
        for known in self._by_slug.values():
            if other.slug in (known.slug, known.merged_into):
                known.merged_into = project.slug
        self.merged.append(other.slug)

    def _create(self, session: Session) -> Project:
        project = Project("unknown", session.url, [session.folder])
        name = slug(project.name, 40)
        project.slug = name if name not in self._by_slug else f"{name}-{digest(project.id)[:6]}"
        self._by_slug[project.slug] = project
        return project

    def named(self, name: str, cwd: str) -> Project:
        """The project that the user means by an id, a URL, a slug, a short name or a folder."""
        url, current = normalize_url(name), self._current()
        exact = [project for project in current if name == project.id or (url and url == project.url)]
        matches = exact or [project for project in current if fold(name) in (fold(project.name), project.slug)]
        if not matches and name.startswith(("/", ".")) and (in_folder := self.find(project_at(name, cwd))):
            return in_folder
        if len(matches) != 1:
            choices = ", ".join(sorted(project.id for project in matches or current)) or "none yet"
            raise UserError(
                f"{'Several projects are' if matches else 'No project is'} called {name!r}. Known: {choices}"
            )
        return matches[0]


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
