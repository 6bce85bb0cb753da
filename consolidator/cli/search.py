"""`consolidator search`."""

import os
import re
import shlex
from datetime import date, timedelta

import click

from consolidator.app.results import result_json
from consolidator.checkout import is_within
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import note_label, print_json, say
from consolidator.search.ranking import Explanation, Result, search
from consolidator.store.index.search import Filters
from consolidator.store.projects import Projects, project_at
from consolidator.store.view import View
from consolidator.text.unicode import printable


def _day(context: click.Context, option: click.Parameter, value: str | None) -> str:
    if value is None:
        return ""
    try:
        if ago := re.fullmatch(r"(\d+)([dw])", value):
            return (date.today() - timedelta(int(ago[1]) * (7 if ago[2] == "w" else 1))).isoformat()
        return date.fromisoformat(value).isoformat()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            f"{value!r} is neither a date such as 2026-03-01 nor a span such as 10d or 2w."
        ) from None


def _names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(printable(value).strip() for value in values)
    if "" in names:
        raise click.BadParameter("it is empty.")
    return names


@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1)
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--project", metavar="P", help="Search this project instead: its id, name or folder.")
@click.option("--kind", "kinds", metavar="K", multiple=True, callback=_names, help="Only this kind of note, or these.")
@click.option("--since", metavar="DATE", callback=_day, help="Only notes from this day on: 2026-03-01, 10d or 2w.")
@click.option("--entity", "entities", metavar="NAME", multiple=True, callback=_names, help="Only notes about this.")
@click.option("--file", "files", metavar="PATH", multiple=True, callback=_names, help="Only about this file or folder.")
@click.option("--retired", is_flag=True, help="Include retired entries.")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most results to print.")
@click.option("--explain", is_flag=True, help="Say how each result came by its score.")
@json_option
def search_command(
    query: tuple[str, ...],
    all_projects: bool,
    project: str | None,
    kinds: tuple[str, ...],
    since: str,
    entities: tuple[str, ...],
    files: tuple[str, ...],
    retired: bool,
    limit: int,
    explain: bool,
    as_json: bool,
) -> None:
    """Find notes, and sessions by what was said in them.

    Any text is a valid QUERY. By default, the project of this folder and the user scope are searched. With a filter
    and no QUERY, the newest notes that pass it are listed.
    """
    if all_projects and project:
        raise click.UsageError("Give either --all-projects or --project.")
    text, cwd = " ".join(query), working_directory()
    filters = Filters(kinds, since, entities, tuple(_in_project(file, cwd) for file in files), retired)
    if not query and not filters.narrows:
        raise click.UsageError("Give a QUERY, or one of --kind, --since, --entity and --file.")
    with app().view() as store:
        projects = store.projects()
        scopes = None if all_projects else projects.scopes_at(cwd, project)
        results = search(store, text, scopes, limit, filters=filters)
        if as_json:
            print_json([result_json(result, projects, explain) for result in results])
        elif results:
            print_results(results, projects, explain)
        elif unknown := _unknown_kinds(kinds, store):
            say(unknown)
        elif scopes is not None and search(store, text, None, 1, filters=filters):
            say("Nothing found here. Other projects have matches: add --all-projects.")
        else:
            say("Nothing found.")


def _in_project(file: str, cwd: str) -> str:
    """A path that starts at the root or at a dot is a place on disk; notes name files from their checkout's root."""
    if os.path.isabs(file) or file.replace(os.sep, "/").partition("/")[0] in (".", ".."):
        path = os.path.normpath(os.path.join(cwd, file))
        root = project_at(path).root
        if not os.path.exists(os.path.join(root, ".git")):
            root = cwd if is_within(path, cwd) else os.path.dirname(path)
        file = os.path.relpath(path, root)
    if not file.strip("./"):
        raise click.BadParameter("it names the whole project.", param_hint="'--file'")
    return file.replace(os.sep, "/")


def _unknown_kinds(kinds: tuple[str, ...], store: View) -> str:
    """Adopted notes declare their own kinds, so a kind that no note has is a likely slip but no error."""
    known = sorted({kind for _, kind, _, _ in store.index.counts()})
    if known and kinds and not any(kind.lower() in known for kind in kinds):
        return f"No note is of the kind {' or '.join(kinds)}. The kinds here are {', '.join(known)}."
    return ""


def _reasons(why: Explanation) -> list[str]:
    lines = []
    if places := [f"#{rank} by {name}" for name, rank in why.ranks.items() if name != "meaning"]:
        lines.append(f"words {why.words}: {', '.join(places)}; holds {why.coverage:.0%} ({', '.join(why.terms)})")
    if why.similarity is not None:
        lines.append(f"meaning {why.meaning}: #{why.ranks['meaning']}, similarity {why.similarity} to: {why.passage}")
    return lines + [f"times {weight}: {name}" for name, weight in why.weights.items()]


def print_results(results: list[Result], projects: Projects, explain: bool = False) -> None:
    for result in results:
        note = result.note
        scope = projects.get(note.scope).name if note.scope else "user"
        say(note.headline, bold=True, nl=False)
        say(f"  ({', '.join(filter(None, [note_label(note), scope, note.date]))})", dim=True)
        say(f"  {result.snippet}")
        if result.stale:
            say(f"  This may no longer be true: {result.stale}.", fg="yellow")
        say(f"  {note.path}", dim=True)
        if result.around:
            say(f"  Read on: consolidator show {shlex.join([note.session, '--around', result.around])}", dim=True)
        if explain:
            say(f"  score {result.score}")
            for line in _reasons(result.explanation):
                say(f"    {line}")
