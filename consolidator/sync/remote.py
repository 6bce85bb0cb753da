"""The remote, and the repository in the home that holds what was fetched from it.

That repository is not the one in `memory/`. Each sync adds one commit on top of the remote's last, so the history of
`memory/` never leaves the machine, and no push has to be forced.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from consolidator.errors import UserError
from consolidator.files.disk import replace
from consolidator.files.limits import MAX_FILE_BYTES
from consolidator.redact import redact

_BRANCH = "refs/heads/main"
_FETCHED, _OUTGOING = "refs/sync/fetched", "refs/sync/outgoing"
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "protocol.ext.allow": "never",
    "push.gpgSign": "false",
}
# The other `GIT_*` variables would point git at another repository.
_FOR_THE_CONNECTION = (
    "GIT_SSH",
    "GIT_SSL",
    "GIT_ASKPASS",
    "GIT_PROXY",
    "GIT_HTTP",
    "GIT_CONFIG_",
    "GIT_ALLOW_PROTOCOL",
)
_NEVER_ASK = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_REGULAR_FILES = (b"100644", b"100755")
_OVERTAKEN = ("fetch first", "non-fast-forward", "cannot lock ref", "failed to update ref", "incorrect old value")
_UNREACHABLE = (
    "could not resolve",
    "couldn't connect",
    "failed to connect",
    "connection refused",
    "connection reset",
    "timed out",
    "network is unreachable",
    "no route to host",
    "does not appear to be a git repository",
)
_TIME_LIMIT = 300
_LINES_SHOWN = 6
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class RemoteError(UserError):
    """Git could not do its part of a sync."""

    def __init__(self, message: str, output: str = "") -> None:
        """`output` is all that git said, of which the message may have only a part."""
        super().__init__(redact(message))
        said = (output or message).lower()
        self.is_offline = any(words in said for words in _UNREACHABLE)
        self.is_overtaken = any(words in said for words in _OVERTAKEN)


class Remote:
    """Runs git with the user's own settings and credentials. Only `fetch` and `push` use the network."""

    def __init__(self, url: str, folder: Path, environment: Mapping[str, str], may_ask: bool) -> None:
        self.url = url
        self._folder = folder
        self._may_ask = may_ask
        self._branch = _BRANCH
        self._environment = {
            name: value
            for name, value in environment.items()
            if not name.startswith("GIT_") or name.startswith(_FOR_THE_CONNECTION)
        }
        self._environment |= {"LC_ALL": "C"} | ({} if may_ask else _NEVER_ASK)

    def fetch(self, wanted: list[str]) -> str:
        """The remote's last commit, or nothing if it has none. One of the `wanted` commits is needed too."""
        if not self._find_branch():
            discard(self._folder)
            self._prepare()
            return ""
        was_there = self._folder.exists()
        try:
            head = self._fetch()
            if not (wanted and (self._folder / "shallow").exists()) or self.first_in_history(wanted, head):
                return head
        except RemoteError as error:
            if error.is_offline or not was_there:
                raise
        discard(self._folder)  # it is damaged, or does not go back far enough
        return self._fetch()

    def _find_branch(self) -> bool:
        """`main`, unless the remote has only a default branch of another name. False if it has neither."""
        refs = self._git("ls-remote", "--symref", "--", self.url, "HEAD", _BRANCH, bare=False)
        lines = os.fsdecode(refs).splitlines()
        branches = [_BRANCH for line in lines if line.endswith(f"\t{_BRANCH}")]
        branches += [line.split()[1] for line in lines if line.startswith("ref: refs/heads/")]
        self._branch = branches[0] if branches else _BRANCH
        return bool(branches)

    def _fetch(self) -> str:
        self._prepare()
        self._git(
            "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", self.url, f"+{self._branch}:{_FETCHED}"
        )
        return self._git("rev-parse", "--verify", _FETCHED).decode().strip()

    def _prepare(self) -> None:
        if not self._folder.exists():
            partial = self._folder.with_name("partial")
            _delete(partial)
            self._git("init", "--quiet", "--bare", "--template=", str(partial), bare=False)
            replace(partial, self._folder)
        for lock in [*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")]:  # left by a kill
            lock.unlink(missing_ok=True)

    def first_in_history(self, commits: list[str], head: str) -> str:
        history = set(self._git("rev-list", head).decode().split()) if head and commits else set()
        return next((commit for commit in commits if commit in history), "")

    def files_in(self, commit: str) -> dict[str, bytes | None]:
        """None stands for what is not read: a link, a submodule, a file that is no note or record, or a huge one."""
        files: dict[str, bytes | None] = {}
        wanted: dict[str, tuple[bytes, int]] = {}
        for line in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1] if commit else []:
            about, _, name = line.partition(b"\t")
            mode, _, blob, size = about.split()
            path = name.decode(errors="surrogateescape")
            files[path] = None
            is_text = mode in _REGULAR_FILES and path.lower().endswith((".md", ".jsonl", ".json"))
            if is_text and int(size) <= MAX_FILE_BYTES[".md"]:
                wanted[path] = blob, int(size)
        asked = b"".join(blob + b"\n" for blob, _ in wanted.values())
        data, end = self._git("cat-file", "--batch", stdin=asked) if asked else b"", -1
        for path, (_, length) in wanted.items():
            start = data.index(b"\n", end + 1) + 1
            end = start + length
            files[path] = data[start:end]
        return files

    def commit(self, parent: str, changes: Mapping[str, str | None], now: datetime) -> str:
        """None removes a file. Whatever else the parent holds stays as it is."""
        # Not the user's name or address, and no title of a note: a message cannot be forgotten.
        header = f"reset {_OUTGOING}\ncommit {_OUTGOING}\n"
        header += f"committer consolidator <consolidator@localhost> {int(now.timestamp())} +0000\ndata 5\nSync\n"
        parts = [(header + (f"from {parent}\n" if parent else "")).encode()]
        for path, text in sorted(changes.items()):
            quoted = b'"%s"' % path.encode().replace(b'"', b'\\"')
            if text is None:
                parts.append(b"D %s\n" % quoted)
            else:
                data = text.encode(errors="surrogateescape")
                parts.append(b"M 100644 inline %s\ndata %d\n%s\n" % (quoted, len(data), data))
        self._git("fast-import", "--quiet", "--force", "--done", stdin=b"".join([*parts, b"done\n"]))
        return self._git("rev-parse", "--verify", _OUTGOING).decode().strip()

    def push(self, commit: str) -> bool:
        """False if another machine has pushed since the fetch."""
        try:
            self._git("push", "--quiet", "--no-verify", "--no-follow-tags", "--", self.url, f"{commit}:{self._branch}")
        except RemoteError as error:
            if error.is_overtaken:
                return False
            raise
        return True

    def keep_only(self, commit: str, reason: str) -> None:
        """Drops the older commits from this machine, once for each `reason`."""
        done = self._folder / "trimmed"
        if done.exists() and done.read_text("ascii", "replace") == reason:
            return
        self._git("update-ref", "--stdin", stdin=f"update {_FETCHED} {commit}\ndelete {_OUTGOING}\n".encode())
        (self._folder / "shallow").write_bytes(f"{commit}\n".encode())
        self._git("reflog", "expire", "--expire=now", "--all")
        self._git("gc", "--quiet", "--force", "--prune=now")
        done.write_text(reason, "ascii")

    def _git(self, *arguments: str, stdin: bytes = b"", bare: bool = True) -> bytes:
        settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
        # Git must not find a repository above the home, and take that one's settings.
        above = {"GIT_CEILING_DIRECTORIES": str(self._folder.parent.parent)}
        try:
            done = subprocess.run(
                ["git", *settings, *([f"--git-dir={self._folder}"] if bare else []), *arguments],
                cwd=self._folder.parent,
                env=self._environment | above,
                input=stdin,
                capture_output=True,
                timeout=_TIME_LIMIT,
                start_new_session=not self._may_ask and sys.platform != "win32",  # so ssh has no terminal to ask on
                creationflags=_NO_WINDOW,
                check=False,
            )
        except FileNotFoundError:
            raise RemoteError("Sync needs git, which is not installed.") from None
        except subprocess.TimeoutExpired:
            raise RemoteError(f"`git {arguments[0]}` timed out after {_TIME_LIMIT} seconds.") from None
        if done.returncode:
            output = done.stderr.decode(errors="replace")
            lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith("hint:")]
            said = " ".join(lines[-_LINES_SHOWN:]) or f"exit status {done.returncode}"
            raise RemoteError(f"`git {arguments[0]}` failed: {said}", output)
        return done.stdout


def discard(folder: Path) -> None:
    """Deletes what was fetched. It is moved away first, so that a kill leaves no half of a repository."""
    partial = folder.with_name("partial")
    _delete(partial)
    if folder.exists():
        replace(folder, partial)
        _delete(partial)


def _delete(folder: Path) -> None:
    if os.name == "nt":  # which deletes no read-only file, and git's objects are that
        for path in folder.rglob("*"):
            path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
