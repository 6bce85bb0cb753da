"""What this machine knows of its syncs: the remote, how the last one went, and what the next one starts from."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from consolidator.errors import UserError
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.config import Home, expand
from consolidator.model import Write
from consolidator.redact import find_secrets


@dataclass
class SyncState:
    """The remote, and the outcome of the last attempts. Times are UTC, and empty for what has not happened."""

    remote: str = ""
    last_success: str = ""
    last_failure: str = ""
    error: str = ""
    offline: bool = False
    pushing: list[str] = field(default_factory=list)
    """Commits whose push may or may not have arrived, newest first, and last the `Base` that they were made on."""

    @classmethod
    def load(cls, home: Home) -> "SyncState":
        given, defaults = _object_in(read_text(home.root / paths.SYNC_STATE)), asdict(cls())
        return cls(**{name: given[name] for name, value in defaults.items() if type(given.get(name)) is type(value)})

    def save(self, home: Home) -> None:
        write_atomically(home.root / paths.SYNC_STATE, [json.dumps(asdict(self), indent=2).encode()], OWNER_ONLY)

    def possible_bases(self, base: "Base | None") -> list[str]:
        """Newest first. The first one that the remote's history has is what `memory/` follows from."""
        if base is None:
            return []
        return list(map(str, self.pushing)) if self.pushing[-1:] == [base.commit] else [base.commit]

    def as_json(self) -> dict[str, object]:
        return {name: value if value != "" else None for name, value in asdict(self).items() if name != "pushing"}

    def health(self, is_automatic: bool) -> tuple[Literal["ok", "note", "problem"], str]:
        if not self.remote:
            return "problem" if is_automatic else "note", "no remote is set: `consolidator sync --remote URL`"
        worked = f"last worked {self.last_success}" if self.last_success else "has not worked yet"
        if self.error:
            failure = "could not reach it" if self.offline else "failed"
            is_passing = self.offline and bool(self.last_success)
            message = f"with {self.remote} {worked}, and {failure} {self.last_failure}: {self.error}"
            return "note" if is_passing else "problem", message
        return "ok" if self.last_success else "note", f"with {self.remote} {worked}"


@dataclass
class Base:
    """The remote's commit that `memory/` has taken in.

    It is kept inside `memory/` and lands with the merge. So a kill, a restored backup or a lost folder never makes
    the files that are missing here look like files that the user deleted.
    """

    commit: str = ""
    unsettled: list[str] = field(default_factory=list)
    """The paths that were left alone, and so do not follow from that commit."""

    @staticmethod
    def path(home: Home) -> Path:
        return home.memory / paths.RECORDS_FOLDER / "synced.json"

    @classmethod
    def load(cls, home: Home) -> "Base | None":
        given = _object_in(read_text(cls.path(home)))
        commit, unsettled = given.get("commit"), given.get("unsettled")
        if not (isinstance(commit, str) and isinstance(unsettled, list)):
            return None
        return cls(commit, list(map(str, unsettled)))

    def saving(self, home: Home) -> Write:
        return Write(self.path(home), json.dumps(asdict(self)) + "\n", "sync")


def _object_in(text: str | None) -> dict[str, Any]:
    """A damaged file counts as none: the next sync then joins the two memories, and removes nothing."""
    try:
        value = json.loads(text or "")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def remote_address(given: str, home: Home, cwd: str) -> str:
    """What the user typed, in a form that means the same from any folder."""
    given = given.strip()
    if not given or given.startswith("-") or not given.isprintable():
        raise UserError("The remote must be a git URL, such as git@example.com:you/memory.git, or a folder.")
    try:
        has_password = "://" in given and bool(urlsplit(given).password)
    except ValueError as error:
        raise UserError(f"The remote is no URL: {error}.") from None
    if has_password or find_secrets(given):
        raise UserError("The URL holds a credential, which would be stored. Use ssh, or git's credential helper.")
    if re.match(r"[^/\\]{2,}:", given):
        return given
    folder = Path(os.path.normpath(Path(cwd, expand(given, home.user))))
    if folder.resolve().is_relative_to(home.root):
        raise UserError(f"{folder} is inside {home.root}. Name a bare repository somewhere else.")
    return str(folder)
