"""The public Python API. Everything else in the package may change from one release to the next."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from consolidator.actions.remember import remember, tidy, wording_from
from consolidator.app.opening import App
from consolidator.app.results import note_json, notes_json, result_json
from consolidator.app.run import Options, consolidate
from consolidator.errors import RefusedError, UserError
from consolidator.home.config import Home
from consolidator.search.ranking import search
from consolidator.text.unicode import printable

__all__ = ["Memory", "RefusedError", "UserError"]

Folder = str | os.PathLike[str]


class Memory:
    """One store. A note is a dictionary, as `list --json` prints it. No call asks a model or downloads anything."""

    def __init__(self, home: Folder | None = None) -> None:
        named = {"CONSOLIDATOR_HOME": os.fspath(home)} if home else {}
        self._app = App(Home.from_environment({**os.environ, **named}), _warn)

    def run(self, paths: Iterable[Folder] = ()) -> list[str]:
        """Consolidates `paths`, or with none the spool and the clients' transcripts. Returns the files that changed."""
        if isinstance(paths, str | Path):
            paths = [paths]
        report = consolidate(self._app, Options([Path(path) for path in paths], may_sync=True))
        if report.intake.errors:
            raise UserError("\n".join(map(str, report.intake.errors)))
        return sorted(str(path) for path in report.files if path.suffix == ".md")

    def notes(self, kind: str | None = None, state: str | None = None) -> list[dict[str, Any]]:
        with self._app.view() as store:
            return notes_json(store, kind, state)

    def search(self, query: str, project: Folder | None = None, limit: int = 10) -> list[dict[str, Any]]:
        """In the project of that folder and the user scope; with none, everywhere. Adds `score` and `snippet`."""
        with self._app.view() as store:
            projects = store.projects()
            store.cwd = os.path.abspath(project) if project else ""
            scopes = projects.scopes_at(store.cwd) if project else None
            return [result_json(result, projects) for result in search(store, query, scopes, limit)]

    def remember(
        self, reminder: str, keywords: Iterable[str], project: Folder | None = None, why: str = ""
    ) -> dict[str, Any]:
        """Saves an active rule for the project of that folder; with none, for all. The gate raises `RefusedError`."""
        wording = wording_from(reminder, keywords if isinstance(keywords, str) else ", ".join(keywords), "")
        with self._app.open("write") as store:
            ruled = remember(store, wording, tidy(why), not project, [], os.path.abspath(project or ""))
            note = store.index.at(ruled.path)
            if note is None:
                raise UserError("\n".join(store.notices) or f"{ruled.path} could not be written.")
            return note_json(note, store.projects())


def _warn(notice: str) -> None:
    print(printable(notice), file=sys.stderr)
