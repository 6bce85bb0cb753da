"""Finds the sessions that the user has had Pi keep outside its own folder."""

import json
from contextlib import suppress
from pathlib import Path

from consolidator.home.config import Home, expand


def moved_session_folders(own_folder: Path, home: Home) -> list[Path]:
    """A relative path stands for a folder in each project, which cannot be found from here."""
    names = [dict(home.variables).get("PI_CODING_AGENT_SESSION_DIR")]
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        names.append(json.loads((own_folder / "settings.json").read_bytes()).get("sessionDir"))
    folders = [expand(name, home.user) for name in names if isinstance(name, str) and "\0" not in name]
    return [folder for folder in folders if folder.is_absolute()]
