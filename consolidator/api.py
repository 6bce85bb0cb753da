"""The public Python API. Everything else in the package may change from one release to the next."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from consolidator.actions.remember import remember, tidy, wording_from
from consolidator.app import run as pipeline
from consolidator.app.opening import opened, viewed
from consolidator.cli.output import note_json, warn
from consolidator.cli.search import result_json
from consolidator.errors import RefusedError, UserError
from consolidator.home.config import Home
from consolidator.search.ranking import search
from consolidator.search.semantic.backlog import embed_backlog

__all__ = ["Memory", "RefusedError", "UserError"]

Folder = str | os.PathLike[str]


class Memory:
    """One store. A note is a dictionary, as `list --json` prints it. No call asks a model or downloads anything."""

    def __init__(self, home: Folder | None = None) -> None:
        named = {"CONSOLIDATOR_HOME": os.fspath(home)} if home else {}
        self._home = Home.from_environment({**os.environ, **named})

    def run(self, paths: Iterable[Folder] = ()) -> list[str]:
        """Consolidates `paths`, or with none the spool and the clients' transcripts. Returns the files that changed."""
        with opened("write", self._home) as store:
            report = pipeline.run(store, [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths)))
        embed_backlog(self._home, store.config, warn, may_download=False)
        if report.intake.errors:
            raise UserError("\n".join(map(str, report.intake.errors)))
        return sorted(str(path) for path in report.files if path.suffix == ".md")

    def notes(self, kind: str | None = None, state: str | None = None) -> list[dict[str, Any]]:
        with viewed(self._home) as store:
            projects, stale = store.projects(), store.flags.reasons()
            return [note_json(note, projects, stale.get(note.path)) for note in store.index.notes(kind, state)]

    def search(self, query: str, project: Folder | None = None, limit: int = 10) -> list[dict[str, Any]]:
        """In the project of that folder and the user scope; with none, everywhere. Adds `score` and `snippet`."""
        with viewed(self._home) as store:
            projects = store.projects()
            scopes = projects.scopes_at(os.path.abspath(project)) if project else None
            return [result_json(result, projects) for result in search(store, query, scopes, limit)]

    def remember(
        self, reminder: str, keywords: Iterable[str], project: Folder | None = None, why: str = ""
    ) -> dict[str, Any]:
        """Saves an active rule for the project of that folder; with none, for all. The gate raises `RefusedError`."""
        wording = wording_from(reminder, keywords if isinstance(keywords, str) else ", ".join(keywords), "")
        with opened("write", self._home) as store:
            ruled = remember(store, wording, tidy(why), not project, [], os.path.abspath(project or ""))
            note = store.index.at(ruled.path)
            if note is None:
                raise UserError("\n".join(store.notices) or f"{ruled.path} could not be written.")
            return note_json(note, store.projects())
