"""`consolidator search`."""

import click

from consolidator.cli.context import json_option, opened, working_directory
from consolidator.cli.output import note_json, note_label, print_json, say
from consolidator.recall.search import Result, search
from consolidator.store.projects import Projects, place


@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--project", metavar="P", help="Search this project instead: its id, name or folder.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most results to print.")
@json_option
def search_command(query: tuple[str, ...], all_projects: bool, project: str | None, limit: int, as_json: bool) -> None:
    """Find notes, and sessions by what was said in them.

    Any text is a valid QUERY. By default, the project of this folder and the user scope are searched.
    """
    if all_projects and project:
        raise click.UsageError("Give either --all-projects or --project.")
    text, cwd = " ".join(query), working_directory()
    with opened("read") as store:
        projects = store.projects()
        chosen = projects.named(project, cwd) if project else projects.find(place(cwd))
        scopes = None if all_projects else projects.scopes_of(chosen.slug) if chosen else []
        results = search(store, text, scopes, limit)
        if as_json:
            print_json([{**note_json(r.note, projects), "score": r.score, "snippet": r.snippet} for r in results])
            return
        print_results(results, projects)
        if not results:
            elsewhere = scopes is not None and search(store, text, None, 1)
            say(
                "Nothing found here. Other projects have matches: add --all-projects."
                if elsewhere
                else "Nothing found."
            )


def print_results(results: list[Result], projects: Projects) -> None:
    for result in results:
        note = result.note
        scope = projects.get(note.scope).name if note.scope else "user"
        say(note.headline, bold=True, nl=False)
        say(f"  ({', '.join(filter(None, [note_label(note), scope, note.date]))})", dim=True)
        say(f"  {result.snippet}")
        say(f"  {note.path}", dim=True)
