"""Makes one register of two machines' projects, which may have given one project two slugs, or two projects one."""

from dataclasses import asdict, replace

from consolidator.checkout import from_home
from consolidator.notes.merging.three_way import merged_list
from consolidator.store.project_doubts import doubts_about
from consolidator.store.projects import Projects, have_other_histories
from consolidator.store.records import Project, Suppression
from consolidator.sync.records import merge_by_key
from consolidator.sync.snapshot import Files, Sides, is_safe_name, scope_of
from consolidator.text.prose import digest, fold


def travelling_projects(projects: list[Project]) -> list[Project]:
    """On another machine a folder may hold something else, so it travels only if the project has no URL to go by."""
    travelling = []
    for project in projects:
        if is_safe_name(project.slug) and "/" not in project.slug:
            folders = [] if project.url else sorted({*project.folders, *project.former_folders})
            travelling.append(replace(project, folders=folders, former_folders=[], marks=[]))
    return travelling


def _places(project: Project) -> set[str]:
    return set(map(from_home, project.folders))


def _are_one(one: Project, other: Project) -> bool:
    if one.url and one.url == other.url:
        return True
    if have_other_histories(one.roots, other.roots):
        return False
    if one.url and other.url:
        return one.url in other.former_urls or other.url in one.former_urls
    are_clones = bool(one.roots and other.roots) and not (one.url or other.url) and fold(one.name) == fold(other.name)
    return are_clones or not _places(one).isdisjoint(_places(other))


def new_slugs(sides: Sides[list[Project]]) -> dict[str, str]:
    """For those of our projects that must change their slug. The remote's slugs stay, as others have them too."""
    known = {project.slug for project in sides.base}
    unsynced = [project for project in sides.ours if project.slug not in known]
    claimed = {project.slug for project in sides.ours} & known
    slugs: dict[str, str] = {}
    twins = [(project, other) for project in unsynced for other in sides.theirs if _are_one(project, other)]
    for project, twin in sorted(twins, key=_doubtfulness):
        if project.slug not in slugs and twin.slug not in claimed:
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


def _doubtfulness(twins: tuple[Project, Project]) -> tuple[bool, ...]:
    ours, theirs = twins
    return ours.url != theirs.url, ours.slug != theirs.slug, bool(ours.merged_into), bool(theirs.merged_into)


def renamed_folders(sides: Sides[list[Project]], notes: Sides[Files]) -> dict[str, str]:
    """The old and new slug of each project that one side has renamed, so that the other side's notes follow."""
    before = {project.slug for project in sides.base if not project.merged_into}
    scopes = notes.map(lambda files: set(map(scope_of, files)))
    return {
        project.slug: project.merged_into
        for projects, in_use in ((sides.ours, scopes.ours), (sides.theirs, scopes.theirs))
        for project in projects
        if project.slug in before - in_use and project.merged_into and project.merged_into not in before
        if not any({project.slug, project.merged_into} <= side for side in scopes)
    }


def with_slugs(project: Project, slugs: dict[str, str]) -> Project:
    slug, merged_into = (slugs.get(name, name) for name in (project.slug, project.merged_into))
    return replace(project, slug=slug, merged_into=merged_into)


def merge_projects(sides: Sides[list[Project]]) -> list[Project]:
    own = {project.slug: project for project in sides.ours}
    travelling = sides.map(travelling_projects)
    travelling.base = [project for project in travelling.base if project.slug in own]  # a project is never removed
    merged = {project.slug: project for project in travelling.ours}
    merged |= {project.slug: project for project in merge_by_key(travelling, lambda project: project.slug, _settle)}
    held = {folder for project in sides.ours for folder in (*project.folders, *project.former_folders)}
    for slug in merged | own:
        merged[slug] = _with_local_parts(merged.get(slug) or own[slug], own.get(slug, Project(slug)), held)
    _join_those_of_one_url(merged, [project.slug for project in sides.theirs])
    for slug in sorted(merged):
        end = _end_of_chain(merged, slug)
        merged[slug] = replace(merged[slug], merged_into="" if end == slug else end)
    return list(merged.values())


def _with_local_parts(shared: Project, own: Project, held: set[str]) -> Project:
    """Another machine's folder is not the project's here if one of our projects has `held` it."""
    new = [folder for folder in shared.folders if folder not in (*own.folders, *own.former_folders)]
    folders = [*own.folders, *(folder for folder in new if folder not in held)]
    former = [*own.former_folders, *(folder for folder in new if folder in held)]
    return replace(shared, folders=folders, former_folders=former, marks=own.marks)


def _settle(base: Project | None, ours: Project, theirs: Project) -> Project:
    old, our_fields, fields = asdict(base or Project(ours.slug)), asdict(ours), asdict(theirs)
    for name, value in fields.items():
        if isinstance(value, list):
            fields[name] = merged_list(old[name], our_fields[name], value)
        elif value == old[name]:
            fields[name] = our_fields[name]
    project = Project(**fields)
    if theirs.url in ours.former_urls and ours.url not in theirs.former_urls:
        project.url = ours.url
    former = (*project.former_urls, ours.url, theirs.url)
    project.former_urls = [url for url in dict.fromkeys(former) if url not in ("", project.url)]
    return project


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


def new_doubts(sides: Sides[list[Project]], merged: Projects, forgotten: list[Suppression]) -> list[str]:
    """About the projects that meet for the first time, and may be one."""
    ours, theirs = ({project.slug for project in side} for side in (sides.ours, sides.theirs))
    doubts = doubts_about(merged, forgotten, theirs - ours) if theirs - ours and ours - theirs else []
    return [str(doubt) for doubt in doubts if {doubt.older.slug, doubt.newer.slug} & (ours - theirs)]
