"""Looks at what a project's checkout holds, and once held. It only reads."""

import os
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from consolidator.files.text import decode

_NOT_ITS_OWN = {"node_modules", "venv", "vendor", "target", "dist", "build", "__pycache__", "site-packages"}
_MOST_FILES = 100_000
_LARGEST_FILE = 1 << 20
_COMMITS_SEARCHED = "300"
_OLD_VERSIONS = 200
_TIME_LIMIT = 20


class Checkout:
    """One of a project's folders on this machine, with its git history if it has one."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self.root = root
        self.has_history = (root / ".git").exists()
        self._environment = {name: value for name, value in environment.items() if not name.startswith("GIT_")}

    @cached_property
    def files(self) -> list[str] | None:
        """Its own files and folders, relative to the root; or None if they are too many or cannot all be listed."""
        found, errors = list[str](), list[OSError]()
        for parent, folders, names in os.walk(self.root, onerror=errors.append):
            prefix = Path(parent).relative_to(self.root).as_posix().removesuffix(".")
            found += [f"{prefix}/{name}" if prefix else name for name in (*folders, *names)]
            folders[:] = [f for f in folders if f not in _NOT_ITS_OWN and (f[0] != "." or f in (".github", ".ci"))]
            if len(found) > _MOST_FILES:
                return None
        return None if errors else found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.files or []:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def has(self, path: str) -> bool | None:
        """From the root, or from any folder below it. None if that cannot be told."""
        if os.path.lexists(self.root / path):
            return True
        found = any(f"/{known}".endswith(f"/{path}") for known in self._by_name.get(path.rpartition("/")[2], []))
        return None if self.files is None else found

    def read(self, path: str) -> str | None:
        file = self.root / path
        try:
            return decode(file.read_bytes()) if file.is_file() and file.stat().st_size < _LARGEST_FILE else None
        except OSError:
            return None

    def once_had(self, paths: list[str]) -> set[str] | None:
        """Those of `paths` that the current branch's history has. None without git."""
        specs = [f":(glob)**/{path}{below}" for path in paths for below in ("", "/**")]
        listed = self._git("log", "--format=", "--name-only", "--no-renames", "-z", "--diff-filter=A", "--", *specs)
        names = "".join(f"/{name.strip()}/\n" for name in os.fsdecode(listed or b"").split("\0"))
        return None if listed is None else {path for path in paths if f"/{path}/" in names}

    def old_versions(self, paths: tuple[str, ...]) -> list[tuple[str, str]]:
        """The name and text of what files with these patterns held in recent commits."""
        specs = [f":(glob)**/{path}" for path in paths]
        listed = self._git(
            "log", "-n", _COMMITS_SEARCHED, "--format=", "--raw", "--no-abbrev", "--no-renames", "--", *specs
        )
        changes = (line.split(maxsplit=5) for line in decode(listed or b"").split("\n") if line.startswith(":"))
        blobs = {fields[3]: fields[5].strip('"').rpartition("/")[2] for fields in changes if fields[3].strip("0")}
        wanted = list(blobs)[:_OLD_VERSIONS]
        data = self._git("cat-file", "--batch", given="".join(f"{blob}\n" for blob in wanted)) if wanted else None
        if not data:
            return []
        found, position = [], 0
        for blob in wanted:
            end = data.index(b"\n", position)
            header, position = data[position:end].split(), end + 1
            if len(header) == 3:  # else it is missing from a partial clone
                found.append((blobs[blob], decode(data[position : position + int(header[2])])))
                position += int(header[2]) + 1
        return found

    def _git(self, *arguments: str, given: str = "") -> bytes | None:
        # Nothing that the repository's own settings name is run, and a partial clone fetches nothing.
        settings = ["-c", "log.showSignature=false", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]
        try:
            done = subprocess.run(
                ["git", "--no-pager", *settings, *arguments],
                cwd=self.root,
                env={**self._environment, "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
                input=given.encode(),
                capture_output=True,
                timeout=_TIME_LIMIT,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout
