"""Finds the projects that may be one, but of which that is not certain enough to merge them unasked."""

import os
from dataclasses import dataclass
from itertools import combinations

from consolidator.checkout import holds_many_projects, workspace_of
from consolidator.store.projects import Projects, have_other_histories, names_of
from consolidator.store.records import Project, Suppression
from consolidator.text.prose import digest

_SAME_NAME = "the same name"


@dataclass(frozen=True)
class Doubt:
    """Two projects that may be one. `newer` is the one that is more likely in use."""

    older: Project
    newer: Project
    reason: str

    @property
    def is_worth_raising(self) -> bool:
        """Unasked, that is. A name alone says too little of a folder that only a transcript tells of."""
        return _SAME_NAME not in self.reason or (_was_here(self.older) and _was_here(self.newer))

    @property
    def command(self) -> str:
        return f"consolidator projects merge {self.older.slug} {self.newer.slug}"

    def __str__(self) -> str:
        return (
            f"{self.older.id} and {self.newer.id} may be one project: {self.reason}. `{self.command}` joins them, "
            f"and `consolidator projects keep-apart {self.older.slug} {self.newer.slug}` ends this question."
        )


def apart_id(one: str, other: str) -> str:
    """The id under which the user's no to a merge of two slugs is remembered."""
    return f"apart:{digest(*sorted((one, other)))[:12]}"


def doubts_about(projects: Projects, forgotten: list[Suppression], scopes: set[str] | None = None) -> list[Doubt]:
    """All of them, or those that concern one of the `scopes`."""
    ruled_out, found = {record.id for record in forgotten}, []
    wholes = [projects.whole(project.slug) for project in projects.current()]
    names = {project.slug: _bare_names(project) for project in wholes}
    for one, other in _with_something_in_common(wholes, names):
        if scopes is not None and scopes.isdisjoint((one.slug, other.slug)):
            continue
        are_namesakes = not names[one.slug].isdisjoint(names[other.slug])
        reason = _reason(one, other, are_namesakes)
        if reason and ruled_out.isdisjoint(
            apart_id(a, b) for a in projects.scopes_of(one.slug) for b in projects.scopes_of(other.slug)
        ):
            older, newer = sorted((one, other), key=lambda project: (_is_in_use(project), bool(project.url)))
            found.append(Doubt(older, newer, reason))
    return found


def _with_something_in_common(projects: list[Project], names: dict[str, set[str]]) -> list[tuple[Project, Project]]:
    """Scripts can leave a thousand projects, which is too many to compare each with each."""
    holders: dict[str, list[int]] = {}
    for number, project in enumerate(projects):
        places = {project.url, *project.former_urls, *project.folders, *project.former_folders} - {""}
        for trait in {*places, *project.roots, *names[project.slug]}:
            holders.setdefault(trait, []).append(number)
    pairs = {pair for numbers in holders.values() for pair in combinations(numbers, 2)}
    return [(projects[one], projects[other]) for one, other in sorted(pairs)]


def _is_in_use(project: Project) -> bool:
    return any(map(os.path.isdir, project.folders))


def _was_here(project: Project) -> bool:
    return project.on_disk or any(map(workspace_of, project.folders))


def _bare_names(project: Project) -> set[str]:
    """`git-sync` and `gitsync` are one name."""
    return {"".join(filter(str.isalnum, name)) or name for name in names_of(project)}


def _reason(one: Project, other: Project, are_namesakes: bool) -> str:
    if have_other_histories(one.roots, other.roots):
        return ""
    if one.url in other.former_urls or other.url in one.former_urls:
        return "one has the URL that the other had"
    shared = {*one.folders, *one.former_folders} & {*other.folders, *other.former_folders}
    if folder := min((folder for folder in shared if folder and not holds_many_projects(folder)), default=""):
        return f"both have been in {folder}"
    if one.roots and other.roots:
        likeness = "the same first commit"
    elif are_namesakes and not (one.url and other.url):
        likeness = _SAME_NAME
    else:
        return ""
    if _is_in_use(one) and _is_in_use(other):  # as a fork and its upstream are
        return ""
    return f"they have {likeness}, and one has no folder on this machine"


def question_for(projects: Projects, forgotten: list[Suppression], scope: str, with_rules: set[str]) -> list[str]:
    """A line for the brief, if a project that may be this one is among the scopes `with_rules`."""
    for doubt in doubts_about(projects, forgotten, {scope}):
        has_rules = not with_rules.isdisjoint(projects.scopes_of(doubt.older.slug))
        if doubt.newer.slug == scope and doubt.is_worth_raising and has_rules:
            return [f"For the user to decide: {doubt}"]
    return []
