"""Finds the clients and their histories, and offers to leave projects out."""

from typing import Any

import click

from consolidator.cli.context import app
from consolidator.cli.setup.dialog import Dialog, short_path
from consolidator.clients.base import Client
from consolidator.home.config_edit import change_settings
from consolidator.ingest.survey import FoundProject, Survey, survey
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.text.prose import count_of


def find_histories(dialog: Dialog, clients: list[Client]) -> Survey:
    dialog.heading("Your agents")
    with dialog.working("Looking for past sessions"), app().open("read") as store:
        found = survey(store)
    for client in clients:
        count = found.sessions_by_client[client.name]
        dialog.line(f"  {client.title}: {count_of(count, 'past session') if count else 'no past sessions were found'}")
    if not clients:
        dialog.explain("No coding agent was found. Run `consolidator setup` again once you have used one.")
    return found


def leave_projects_out(dialog: Dialog, projects: list[FoundProject]) -> list[dict[str, Any]]:
    offered = [project for project in projects if not project.is_excluded]
    if projects:
        dialog.heading("Projects")
    if excluded := [project.name for project in projects if project.is_excluded]:
        dialog.explain(f"Already left out: {', '.join(excluded)}.")
    if offered:
        dialog.explain("Sessions are stored on this machine, with secrets redacted. You can leave a project out.")
        dialog.numbered([_row(project) for project in offered])
        if chosen := _ask(dialog, offered):
            _exclude(dialog, chosen)
            excluded += [project.name for project in chosen]
    return [
        {"project": project.url or project.folders[0], "folders": project.folders, "sessions": project.sessions}
        | {"excluded": project.name in excluded}
        for project in projects
    ]


def _row(project: FoundProject) -> str:
    place = short_path(project.folders[0]) if project.folders else project.url
    return f"{project.name}  ({count_of(project.sessions, 'session')}, {place})"


def _ask(dialog: Dialog, offered: list[FoundProject]) -> list[FoundProject]:
    while True:
        chosen = [offered[index] for index in dialog.pick("Leave out which?", len(offered), "none")]
        covered = ExcludedProjects([name for project in chosen for name in project.names])
        inside = [project for project in offered if project not in chosen and covered.has(*project.names)]
        if not inside:
            return chosen
        names = ", ".join(project.name for project in inside)
        dialog.explain(f"A folder is left out with all that is inside it, so this also leaves out: {names}.")
        if click.confirm("Leave those out too?"):
            return chosen + inside


def _exclude(dialog: Dialog, chosen: list[FoundProject]) -> None:
    names = dict.fromkeys(name for project in chosen for name in project.names)
    change_settings(app().home, {"exclude_projects": list(names)})
    left_out = ", ".join(project.name for project in chosen)
    dialog.explain(f"Left out {left_out}. To take that back, edit `exclude_projects` in config.toml.")
    if stored := [project.name for project in chosen if project.is_stored]:
        dialog.explain(
            f"What is already stored of {', '.join(stored)} stays, and is not sent to a model. "
            "`consolidator forget --session ID` removes a session."
        )
