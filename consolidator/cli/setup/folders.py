"""Offers the clients' own memory folders for adoption."""

import shlex
from typing import Any

from consolidator.actions.adopt import Candidate, adopt, candidates
from consolidator.cli.context import app, working_directory
from consolidator.cli.output import warn
from consolidator.cli.setup.dialog import Dialog, short_path
from consolidator.errors import UserError
from consolidator.ingest.survey import FoundProject
from consolidator.privacy.policy import Privacy
from consolidator.text.prose import count_of


def adopt_folders(dialog: Dialog, projects: list[FoundProject]) -> list[dict[str, Any]]:
    directories = [directory for project in projects for directory in project.folders]
    with app().open("read") as store:
        privacy = Privacy(store.home, store.config, ())
        found = [
            folder
            for folder in candidates(store, working_directory(), directories)
            if not any(map(privacy.excludes, folder.directories, folder.projects))
        ]
    adopted = [folder for folder in found if folder.adopted]
    offered = [folder for folder in found if not folder.adopted and _is_clear(folder)]
    if found:
        dialog.heading("Memory that your agents already have")
    if adopted:
        dialog.line(f"Already adopted: {count_of(len(adopted), 'folder')}.")
    if offered:
        dialog.explain("An adopted folder's notes reach all your agents. It stays where it is, and is only read.")
        dialog.numbered([f"{short_path(folder.path)}  ({_owner(folder)})" for folder in offered])
        for index in dialog.pick("Adopt which?", len(offered), "all"):
            if _adopt(dialog, offered[index]):
                adopted.append(offered[index])
    for folder in found:
        if not folder.adopted and not _is_clear(folder):
            dialog.line(f"It is not clear which project {short_path(folder.path)} belongs to. To adopt it, run:")
            dialog.line(f"  consolidator adopt {shlex.quote(str(folder.path))} --project FOLDER")
    return [{"path": folder.path, "adopted": folder in adopted, "ambiguous": not _is_clear(folder)} for folder in found]


def _is_clear(folder: Candidate) -> bool:
    return folder.user or len(folder.projects) == 1


def _owner(folder: Candidate) -> str:
    return "for all projects" if folder.user else f"for {short_path(folder.projects[0])}"


def _adopt(dialog: Dialog, folder: Candidate) -> bool:
    cwd = working_directory() if folder.user else folder.directories[0]
    try:
        with app().open("write") as store:
            record = adopt(store, folder.path, user=folder.user, project=None, write=None, cwd=cwd)
            count = sum(note.is_relative_to(record.path) for note in store.index.paths())
    except UserError as error:
        warn(f"{folder.path} was not adopted. {error}")
        return False
    dialog.line(f"Adopted {count_of(count, 'note')} {_owner(folder)}.")
    return True
