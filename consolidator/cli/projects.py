"""`consolidator projects`, with `merge`, `rename` and `keep-apart`."""

import os
from collections import Counter
from typing import Any

import click

from consolidator.actions.capture import is_captured
from consolidator.actions.projects import keep_apart, merge_projects, rename_project, rules_that_meet
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.store.project_doubts import Doubt, doubts_about
from consolidator.store.projects import project_at
from consolidator.store.store import Store
from consolidator.text.prose import count_of


@click.group("projects", invoke_without_command=True)
@json_option
@click.pass_context
def projects_command(context: click.Context, as_json: bool) -> None:
    """List the projects with their folders and remotes, and say which may be one.

    Name a project by the first word of its line here, or by its URL or folder.
    """
    context.obj = as_json
    if context.invoked_subcommand:
        return
    with app().open("read") as store:
        doubts = doubts_about(store.projects(), store.records.forgotten())
        listed = _described(store, doubts)
    if as_json:
        print_json(listed)
        return
    for project in listed:
        _print_project(project)
    if not listed:
        say("There are no projects yet. `consolidator run` finds them in your sessions.")
    if doubts:
        say("\nThese may be one project. If they are not, run the command with `keep-apart` in place of `merge`.")
    for doubt in doubts:
        say(f"  {doubt.command}", nl=False)
        say(f"  ({doubt.reason})", dim=True)


def _described(store: Store, doubts: list[Doubt]) -> list[dict[str, Any]]:
    projects, counts = store.projects(), Counter[tuple[str, str]]()
    for scope, kind, state, count in store.index.counts():
        counts[projects.get(scope).slug, kind] += count if state == "active" else 0
    here = projects.find(project_at(working_directory()))
    return [
        {
            "project": project.id,
            "name": project.name,
            "slug": project.slug,
            "url": project.url or None,
            "former_urls": project.former_urls,
            "folders": project.folders,
            "memory": store.folders.own(project.slug),
            "sessions": counts[project.slug, "session"],
            "rules": counts[project.slug, "feedback"],
            "capture": is_captured(store, project),
            "here": here is not None and here.slug == project.slug,
            "may_be": [
                {"project": other.id, "reason": doubt.reason, "command": doubt.command}
                for doubt in doubts
                for one, other in ((doubt.older, doubt.newer), (doubt.newer, doubt.older))
                if one.slug == project.slug
            ],
        }
        for project in map(projects.whole, sorted(project.slug for project in projects.current()))
    ]


def _print_project(project: dict[str, Any]) -> None:
    remarks = [count_of(project["sessions"], "session"), count_of(project["rules"], "active rule")]
    remarks += ["capture off"] * (not project["capture"]) + ["you are here"] * project["here"]
    say(f"{project['slug']}  ({', '.join(remarks)})", bold=True)
    if project["url"]:
        say(f"  remote  {project['url']}")
    for url in project["former_urls"]:
        say(f"  also    {url}")
    for folder in project["folders"]:
        say(f"  folder  {folder}{'' if os.path.isdir(folder) else ' (gone)'}")


def _report(store: Store, scope: str, message: str, as_json: bool) -> None:
    if as_json or click.get_current_context().obj:
        doubts = doubts_about(store.projects(), store.records.forgotten())
        print_json(next(project for project in _described(store, doubts) if project["slug"] == scope))
    else:
        say(f"{message} `consolidator undo` takes this back.")


@projects_command.command("merge")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="INTO")
@json_option
def merge_command(source: str, target: str, as_json: bool) -> None:
    """Make two projects one, which keeps the name of INTO."""
    with app().open("write") as store:
        merged, kept = merge_projects(store, source, target, working_directory())
        for relation, one, other in rules_that_meet(store, kept.slug):
            if relation == "same":
                warn(f"One rule is there twice. Join them: consolidator review --merge {one.path} --into {other.path}")
            else:
                warn(f"{one.path} opposes {other.path}. Both are active until you `consolidator retire` one.")
        _report(store, kept.slug, f"Merged {merged.id} into {kept.id}.", as_json)


@projects_command.command("rename")
@click.argument("old")
@click.argument("new")
@json_option
def rename_command(old: str, new: str, as_json: bool) -> None:
    """Give a project and its memory folder the name NEW. If NEW is a URL, it becomes the project's remote."""
    with app().open("write") as store:
        project = rename_project(store, old, new, working_directory())
        _report(
            store,
            project.slug,
            f"{project.id} is called {project.name}, in {store.folders.own(project.slug)}.",
            as_json,
        )


@projects_command.command("keep-apart")
@click.argument("one")
@click.argument("other")
@json_option
def keep_apart_command(one: str, other: str, as_json: bool) -> None:
    """Say that two projects are not one, so that their merge is no longer offered."""
    with app().open("write") as store:
        first, second = keep_apart(store, one, other, working_directory())
        _report(store, first.slug, f"{first.id} and {second.id} stay two projects.", as_json)
