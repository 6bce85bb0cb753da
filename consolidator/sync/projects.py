"""Makes one register of two machines' projects, which may have given one project two slugs, or two projects one."""

import re
from dataclasses import asdict, replace

from consolidator.notes.merging.three_way import merged_list
from consolidator.store.records import Project
from consolidator.sync.records import merge_by_key
from consolidator.sync.snapshot import Sides, is_safe_name
from consolidator.text.prose import digest, fold

_USER_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:(?:home|Users)/[^/]+|root)(?=/)")


def travelling_projects(projects: list[Project]) -> list[Project]:
    """On another machine a folder may hold something else, so it travels only if the project has no URL to go by."""
    usable = [project for project in projects if is_safe_name(project.slug) and "/" not in project.slug]
    return [replace(project, folders=[] if project.url else sorted(project.folders)) for project in usable]


def _places(project: Project) -> set[str]:
    return {_USER_HOME.sub("~", folder.replace("\\", "/"), count=1) for folder in project.folders}


def _are_one(one: Project, other: Project) -> bool:
    if one.url and other.url:
        return one.url == other.url
    return not _places(one).isdisjoint(_places(other))


def new_slugs(sides: Sides[list[Project]]) -> dict[str, str]:
    """For those of our projects that must change their slug. The remote's slugs stay, as others have them too."""
    known = {project.slug for project in sides.base}
    unsynced = [project for project in sides.ours if project.slug not in known]
    claimed = {project.slug for project in sides.ours} & known
    slugs: dict[str, str] = {}
    for project in sorted(unsynced, key=lambda project: bool(project.merged_into)):
        twins = [other for other in sides.theirs if other.slug not in claimed and _are_one(project, other)]
        if twins:
            twin = min(twins, key=lambda other: (other.slug != project.slug, bool(other.merged_into)))
            slugs[project.slug] = twin.slug
            claimed.add(twin.slug)
    theirs = {fold(project.slug) for project in sides.theirs}
    taken = theirs | {fold(project.slug) for project in sides.ours}
    for project in unsynced:
        if project.slug not in slugs and fold(project.slug) in theirs:
            slug = project.slug
            while fold(slug) in taken:
                slug += f"-{digest(project.id)[:6]}"
            taken.add(fold(slug))
            slugs[project.slug] = slug
    return {old: new for old, new in slugs.items() if old != new}


def with_slugs(project: Project, slugs: dict[str, str]) -> Project:
    slug, merged_into = (slugs.get(name, name) for name in (project.slug, project.merged_into))
    return replace(project, slug=slug, merged_into=merged_into)


def merge_projects(sides: Sides[list[Project]]) -> list[Project]:
    own = {project.slug: project for project in sides.ours}
    travelling = sides.map(travelling_projects)
    travelling.base = [project for project in travelling.base if project.slug in own]  # a project is never removed
    merged = {project.slug: project for project in travelling.ours}
    merged |= {project.slug: project for project in merge_by_key(travelling, lambda project: project.slug, _settle)}
    for slug, project in own.items():
        shared = merged.get(slug, project)
        merged[slug] = replace(shared, folders=list(dict.fromkeys([*project.folders, *shared.folders])))
    _join_those_of_one_url(merged, [project.slug for project in sides.theirs])
    for slug in sorted(merged):
        end = _end_of_chain(merged, slug)
        merged[slug] = replace(merged[slug], merged_into="" if end == slug else end)
    return list(merged.values())


def _settle(base: Project | None, ours: Project, theirs: Project) -> Project:
    old, our_fields, fields = asdict(base or Project(ours.slug)), asdict(ours), asdict(theirs)
    for name, value in fields.items():
        if isinstance(value, list):
            fields[name] = merged_list(old[name], our_fields[name], value)
        elif value == old[name]:
            fields[name] = our_fields[name]
    return Project(**fields)


def _join_those_of_one_url(projects: dict[str, Project], first: list[str]) -> None:
    by_url: dict[str, str] = {}
    for slug in sorted(projects, key=lambda slug: (slug not in first, slug)):
        project = projects[slug]
        if project.url and not project.merged_into and by_url.setdefault(project.url, slug) != slug:
            projects[slug] = replace(project, merged_into=by_url[project.url])


def _end_of_chain(projects: dict[str, Project], slug: str) -> str:
    """Two machines may have merged two projects in opposite directions."""
    seen = [slug]
    while (following := projects[seen[-1]].merged_into) in projects:
        if following in seen:
            return min(seen[seen.index(following) :])
        seen.append(following)
    return seen[-1]


def doubts(sides: Sides[list[Project]], merged: list[Project]) -> list[str]:
    """About the projects of one name that meet for the first time, and that no URL tells apart."""
    ours, theirs = ({project.slug for project in side} for side in (sides.ours, sides.theirs))
    current = [project for project in merged if not project.merged_into]
    return [
        f"{one.id} and {other.id} are kept as two projects. If they are one, run "
        f"`consolidator projects merge {one.slug} {other.slug}`."
        for one in current
        for other in current
        if one.slug in ours - theirs and other.slug in theirs - ours
        if fold(one.name) == fold(other.name) and not (one.url and other.url)
    ]
