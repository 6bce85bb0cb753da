"""The home as a hook sees it: paths, settings from a snapshot, and the small files that hooks keep."""

import marshal
import os
import sys
import time

from consolidator import BUILD_ID
from consolidator.files import quickjson
from consolidator.home import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_COOLDOWN_SECONDS = 15 * 60
_LARGEST_LOG = 200_000


class HookState:
    """The files in the home that a hook reads and writes. It never writes to the database."""

    def __init__(self, environment: "Mapping[str, str]", now: float) -> None:
        self.environment = environment
        self.now = now
        self.user = environment.get("HOME") or environment.get("USERPROFILE") or os.path.expanduser("~")
        root = environment.get("CONSOLIDATOR_HOME") or paths.DEFAULT_HOME
        if root == "~" or root.startswith(("~/", "~" + os.sep)):
            root = self.user + root[1:]
        self.root = os.path.realpath(root)
        self.memory = self.path(paths.MEMORY)
        self.spool = self.path(paths.SPOOL)
        self.database = self.path(paths.DATABASE)
        self._names_given = 0
        self._is_paused: bool | None = None

    def path(self, name: str) -> str:
        """Where one of `home.paths` is."""
        return os.path.join(self.root, name)

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(self.now)) + f".{int(self.now % 1 * 1000):03}Z"

    def spool_name(self) -> str:
        """Names sort by time, and those of one process in the order in which they were given."""
        self._names_given += 1
        return f"{int(self.now * 1e6) + self._names_given}-{os.urandom(6).hex()}"

    def write(self, path: str, data: bytes, append: bool = False) -> bool:
        """A failure is only logged, and returns false: on a full disk, reminders and the guard still have to work."""
        try:
            self._write(path, data, append)
        except OSError as error:
            self.log(f"{path} could not be written: {error.strerror}")
            return False
        return True

    def _write(self, path: str, data: bytes, append: bool) -> None:
        """Whole or not at all: under a temporary name and then renamed, or as one appending write."""
        folder, name = os.path.split(path)
        target = path if append else os.path.join(folder, f".{name}.{os.getpid()}.tmp")
        if not os.path.isdir(folder):
            os.makedirs(self.root, 0o700, exist_ok=True)
            os.makedirs(folder, exist_ok=True)
        try:
            with open(target, "ab" if append else "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
            if not append:
                os.replace(target, path)
        except OSError:
            if not append and os.path.exists(target):
                os.unlink(target)
            raise

    def settings(self) -> "dict[str, Any]":
        """From a snapshot that is remade when the settings or the program change: parsing TOML and globs is slow."""
        stamp = (BUILD_ID, self.user, _stamp(self.path(paths.CONFIG)), _stamp(self.path(paths.CAPTURE_OFF)))
        path = self.path(paths.HOOK_SETTINGS)
        try:
            settings: dict[str, Any] = marshal.loads(read_file(path))
            if settings["stamp"] == stamp:
                return settings
        except (ValueError, EOFError, TypeError, KeyError):
            pass
        from consolidator.hooks.snapshot import compile_settings

        settings = {**compile_settings(self.environment), "stamp": stamp}
        self.write(path, marshal.dumps(settings))
        return settings

    def records(self, name: str) -> "list[dict[str, Any]]":
        """The lines of one of the store's record files, such as `projects`."""
        data = read_file(os.path.join(self.memory, paths.RECORDS_FOLDER, f"{name}.jsonl"))
        copy = os.path.join(self.root, paths.KNOWN_RECORDS, f"{name}.jsonl")
        known = read_file(copy)
        # Asking git's state is the slow part, and matters only if our copy differs.
        if known != data and os.path.exists(copy) and self.is_paused():
            data = known
        return quickjson.loads_records(data)

    def is_paused(self) -> bool:
        """Whether the user's git is at work in `memory/`, so that the files there are not the ones that we know."""
        if self._is_paused is None:
            from consolidator.files.git_state import unfinished_operation

            self._is_paused = bool(unfinished_operation(self.memory))
        return self._is_paused

    def scopes(self, folder: str, url: str) -> list[str]:
        """The slugs of the project at a checkout, the current one first."""
        from consolidator.checkout.matching import scopes_at

        return scopes_at(self.records("projects"), folder, url)

    def session_file(self, folder: str, session: str) -> str:
        """A session's file in a folder of `home.paths`. A run removes these a day after their last change."""
        from consolidator.privacy.clip import redact_field

        name = "".join(filter(str.isalnum, redact_field(session)))[:100]
        return os.path.join(self.root, folder, name or "none")

    def memo(self, session: str) -> str:
        return read_file(self.session_file(paths.MEMOS, session)).decode()

    def keep_memo(self, session: str, text: str) -> None:
        self.write(self.session_file(paths.MEMOS, session), text.encode())

    def last_shown(self, session: str) -> dict[str, int]:
        """When the session was last shown each note, since it began or was compacted."""
        text = read_file(self.session_file(paths.SHOWN, session)).decode(errors="replace")
        lines = (line.partition(" ") for line in text.split("\n"))
        return {key: int(when) for when, _, key in lines if when.isdecimal()}

    def recently_shown(self, session: str) -> set[str]:
        return {key for key, when in self.last_shown(session).items() if 0 <= self.now - when < _COOLDOWN_SECONDS}

    def forget_shown(self, session: str) -> None:
        try:
            os.unlink(self.session_file(paths.SHOWN, session))
        except OSError:  # nothing was shown
            return

    def note_shown(self, session: str, keys: list[str]) -> None:
        lines = "".join(f"{int(self.now)} {key}\n" for key in keys)
        self.write(self.session_file(paths.SHOWN, session), lines.encode(), append=True)

    def note_delivery(self, client: str) -> None:
        """`doctor` reports the time of this file."""
        path = self.path(paths.LAST_EVENT.format(client=client))
        try:
            os.utime(path, (self.now, self.now))
        except OSError:
            self.write(path, b"", append=True)

    def request_database_check(self) -> None:
        self.write(self.path(paths.CHECK_DUE), b"", append=True)

    def log(self, message: str) -> None:
        from consolidator.privacy.clip import clean

        path = self.path(paths.HOOK_ERROR_LOG)
        line = " ".join(clean(message, 600).split())
        try:
            if os.path.exists(path) and os.path.getsize(path) > _LARGEST_LOG:
                os.replace(path, path + ".old")
            self._write(path, f"{self.time} {line}\n".encode(errors="replace"), append=True)
        except OSError:  # the client's own debug log is the only place left
            sys.stderr.buffer.write(f"consolidator: {line}\n".encode(errors="replace"))
            sys.stderr.buffer.flush()


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""
