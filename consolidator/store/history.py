"""Commits landed files to the git repository in `memory/`. A failure here undoes nothing."""

import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "commit.gpgSign": "false",
    # A detached process would inherit the store's lock and hold it.
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "user.name": "consolidator",
    "user.email": "consolidator@localhost",
}
_TIME_LIMIT = 300
_PATIENCE_WITH_LOCKS = 1.0


class GitError(Exception):
    pass


class History:
    def __init__(self, memory: Path, environment: Mapping[str, str], lock_descriptor: int) -> None:
        self._memory = memory
        self._git_dir = memory / ".git"
        self._environment = {name: value for name, value in environment.items() if not name.startswith("GIT_")}
        self._environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        # Git holds the lock with us, so a git that outlives a killed run is waited for, not raced.
        self._inherited = () if os.name == "nt" else (lock_descriptor,)

    def commit(self, keys: list[str], message: str) -> None:
        """Works on a copy of git's index, so an `index.lock` neither stops it nor has to be broken."""
        if not self._git_dir.exists():
            self._create()
        index, copy = self._git_dir / "index", self._git_dir / "consolidator-index"
        for leftover in (copy, copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, copy)
        self._clear_dead_ref_locks()
        linked = {parent for parent in {(self._memory / key).parent for key in keys} if self._is_linked(parent)}
        names = "".join(f"{key}\0" for key in keys if (self._memory / key).parent not in linked)
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, index=copy)
        self._git("commit", "--quiet", "--no-verify", "--untracked-files=no", "-m", message, index=copy)
        if copy.exists():
            os.replace(copy, index)

    def _is_linked(self, folder: Path) -> bool:
        return folder.resolve() != self._memory.resolve() / folder.relative_to(self._memory)

    def _create(self) -> None:
        partial = self._memory / ".git-partial"
        shutil.rmtree(partial, ignore_errors=True)
        self._run(["init", "--quiet", "--template=", "--initial-branch=main", str(partial)])
        os.replace(partial / ".git", self._git_dir)
        partial.rmdir()

    def _clear_dead_ref_locks(self) -> None:
        # A live git holds these for milliseconds.
        deadline = time.monotonic() + _PATIENCE_WITH_LOCKS
        for lock in [self._git_dir / "HEAD.lock", *self._git_dir.glob("refs/heads/**/*.lock")]:
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            lock.unlink(missing_ok=True)

    def _git(self, *arguments: str, index: Path, stdin: str = "") -> None:
        # Naming the repository keeps git from ever finding one above `memory/`.
        where = [f"--git-dir={self._git_dir}", f"--work-tree={self._memory}"]
        self._run([*where, *arguments], stdin, {"GIT_INDEX_FILE": str(index)})

    def _run(self, arguments: list[str], stdin: str = "", variables: Mapping[str, str] | None = None) -> None:
        settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                cwd=self._memory,
                env={**self._environment, **(variables or {})},
                input=stdin.encode(),
                capture_output=True,
                timeout=_TIME_LIMIT,
                pass_fds=self._inherited,
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not installed") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git did not finish in {_TIME_LIMIT} seconds") from None
        nothing_to_commit = b"nothing to commit" in done.stdout or b"no changes added" in done.stdout
        if done.returncode and not nothing_to_commit:
            said = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"git failed: {said or f'exit status {done.returncode}'}")
