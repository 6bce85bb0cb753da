"""Commits landed files to the git repository in `memory/`. A failure here undoes nothing."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from consolidator.files.disk import replace, stamp
from consolidator.files.git_state import git_folder, pause_notice, unfinished_operation
from consolidator.files.text import decode
from consolidator.notes.conflicts import has_conflict

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "core.excludesFile": os.devnull,
    "core.longpaths": "true",
    "commit.gpgSign": "false",
    # A killed `gc` leaves locks on the references, so `pack` does its job and no commit starts one.
    "gc.auto": "0",
    "maintenance.auto": "false",
    "pack.threads": "1",
    "pack.windowMemory": "32m",
    "pack.deltaCacheSize": "32m",
    # A detached process would inherit the store's lock and hold it.
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "user.name": "consolidator",
    "user.email": "consolidator@localhost",
}
_NOTHING_TO_COMMIT = (b"nothing to commit", b"no changes added")
_TIME_LIMIT = 300
_PATIENCE_WITH_LOCKS = 1.0
_BYTES_AT_ONCE = 8 << 20
_LOOSE_OBJECTS_WORTH_PACKING = 200
_SIGNS_OF_WORK = ("index.lock", "HEAD.lock", "packed-refs.lock", "gc.pid", "objects/maintenance.lock")
_LONGEST_WORK = 3600
"""Seconds after which a lock or an unfinished pack is taken for that of a git which was killed."""
# Windows would open a console for each git that a detached run starts.
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class GitError(Exception):
    """Git is missing, or failed."""


class Version(NamedTuple):
    """The newest commit that has a file."""

    commit: str
    is_on_a_branch: bool
    """False if only a stash, a remote or the reflog still leads to it."""


class GitRepository:
    """Runs git on `memory/`, without the user's hooks, settings or `GIT_*` variables."""

    def __init__(self, memory: Path, environment: Mapping[str, str], lock_descriptor: int | None = None) -> None:
        self._memory = memory
        self.folder = Path(git_folder(str(memory)))
        self._merged_index = ""
        """The stamp of git's index when it was last seen to have no unmerged paths."""
        self._environment = {name: value for name, value in environment.items() if not name.startswith("GIT_")}
        self._environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        # Git holds the lock with us, so a git that outlives a killed run is waited for, not raced.
        self._inherited = () if os.name == "nt" or lock_descriptor is None else (lock_descriptor,)

    def pause(self) -> str:
        """Why nothing may change in `memory/` now and what the user can do about it, or nothing."""
        memory = str(self._memory)
        if notice := unfinished_operation(memory):
            return notice
        if self._has_unmerged_paths():
            return pause_notice(memory, "left with unmerged paths", "Resolve those that `git status` lists")
        return ""

    def _has_unmerged_paths(self) -> bool:
        try:
            seen = stamp((self.folder / "index").stat())
            if seen != self._merged_index and self._git("ls-files", "--unmerged"):
                return True
        except (GitError, OSError):  # the commit reports a git that fails, and mends a damaged index
            return False
        self._merged_index = seen
        return False

    def commit(self, keys: list[str], message: str) -> None:
        """Works on a copy of git's index, so an `index.lock` neither stops it nor has to be broken."""
        if not self.folder.exists():
            self._create()
        index, copy = self.folder / "index", self.folder / "consolidator-index"
        for leftover in (copy, copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, copy)
        elif self._has_commits():
            self._git("read-tree", "HEAD", index=copy)
        self._clear_dead_ref_locks()
        linked = {parent for parent in {(self._memory / key).parent for key in keys} if self._is_linked(parent)}
        keys = [key for key in keys if (self._memory / key).parent not in linked]
        try:
            self._add(keys, copy)
        except GitError:  # the index may be damaged, and the last commit can stand in for it
            copy.unlink(missing_ok=True)
            self._git("read-tree", "HEAD" if self._has_commits() else "--empty", index=copy)
            self._add(keys, copy)
        self._refuse_staged_conflicts(copy)
        self._git("commit", "--quiet", "--no-verify", "--untracked-files=no", "-m", message, index=copy)
        if copy.exists():
            replace(copy, index)
            self._merged_index = stamp(index.stat())

    def _add(self, keys: list[str], index: Path) -> None:
        """Obeys `.gitignore` as git does: a file that is tracked already stays tracked."""
        # After `./`, no name can be taken for one of git's path patterns.
        asked = "".join(f"./{key}\0" for key in keys)
        ignored = set(_names(self._git("check-ignore", "-z", "--stdin", stdin=asked, index=index)))
        names = "".join(f"{key}\0" for key in keys if f"./{key}" not in ignored)
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names, index=index)

    def _refuse_staged_conflicts(self, index: Path) -> None:
        """A commit also takes what the user has staged."""
        marked = self._git("diff", "--cached", "--name-only", "-z", "--diff-filter=d", "-G^(<{7}|>{7}) ", index=index)
        for key in _names(marked):
            if has_conflict(decode(self._git("cat-file", "blob", f":0:{key}", index=index))):
                raise GitError(f"{key} is staged with conflict markers in it")

    def _has_commits(self) -> bool:
        return (self.folder / "packed-refs").exists() or any(
            path.suffix != ".lock" for path in self.folder.glob("refs/heads/*")
        )

    def pack(self) -> None:
        """Puts all objects into one pack. It drops none and touches no reference, so a kill leaves git whole."""
        if sum(1 for _ in self.folder.glob("objects/??/*")) < _LOOSE_OBJECTS_WORTH_PACKING:
            return
        leftovers = self.unfinished_packs()
        if self.pause() or any(map(_is_recent, [*(self.folder / name for name in _SIGNS_OF_WORK), *leftovers])):
            return
        for leftover in leftovers:
            leftover.unlink(missing_ok=True)
        self._git("repack", "-a", "-d", "-l", "-n", "-q", "--keep-unreachable")

    def unfinished_packs(self) -> list[Path]:
        return [*self.folder.glob("objects/pack/tmp_*"), *self.folder.glob("objects/pack/.tmp-*")]

    def left_behind(self, keys: list[str]) -> dict[str, Version]:
        """Of these files, those that some commit has, but none in the history of the current branch."""
        if not keys or not self.folder.exists():
            return {}
        head = self._git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--").decode().split()
        elsewhere = self._last_commits(["--all", "--reflog", "--not", *head], keys)
        if not elsewhere:
            return {}
        here = self._last_commits(head, list(elsewhere)) if head else {}
        on_branches = self._last_commits(["--branches", "--not", *head], list(elsewhere))
        return {
            key: Version(on_branches.get(key, commit), key in on_branches)
            for key, commit in elsewhere.items()
            if key not in here
        }

    def _last_commits(self, revisions: list[str], keys: list[str]) -> dict[str, str]:
        """For each of the files, the newest of these commits that added or changed it."""
        options = ("--root", "--no-renames", "--diff-filter=AM", "--name-only", "-z", "--format=/%H")
        wanted, found, commit = set(keys), dict[str, str](), ""
        for name in _names(self._git("log", *options, *revisions, "--")):
            if name.startswith("/"):
                commit = name[1:]
            elif (key := name.removeprefix("\n")) in wanted:
                found.setdefault(key, commit)
        return found

    def text_in(self, commit: str, key: str) -> str | None:
        try:
            return decode(self._git("cat-file", "blob", f"{commit}:{key}"))
        except GitError:
            return None

    def damage(self) -> str:
        """The first thing that `git fsck` objects to."""
        if not self.folder.exists():
            return ""
        self._run(["--version"])  # a git that is missing, or cannot start, says nothing about the history
        try:
            self._git("fsck", "--full", "--no-dangling", "--no-progress")
        except GitError as error:
            return str(error).removeprefix("git failed: ")
        return ""

    def objects(self) -> Iterator[tuple[str, bytes]]:
        """The id and content of every commit and every version of a file, also those that no branch leads to."""
        if not self.folder.exists():
            return
        listed = [line.split() for line in self._git("cat-file", "--batch-all-objects", "--batch-check").splitlines()]
        waiting = [(name.decode(), int(size)) for name, kind, size in listed if kind != b"tree"]
        while waiting:
            chunk, total = [], 0
            while waiting and total < _BYTES_AT_ONCE:
                name, size = waiting.pop()
                chunk.append((name, size))
                total += size
            # Git prints each object as a header line, its content and a line break.
            data = self._git("cat-file", "--batch", stdin="".join(f"{name}\n" for name, _ in chunk))
            end = -1
            for name, size in chunk:
                start = data.index(b"\n", end + 1) + 1
                end = start + size
                yield name, data[start:end]

    def paths(self) -> dict[str, str]:
        """The path that each object had."""
        lines = self._git("rev-list", "--objects", "--all").decode(errors="replace").split("\n")
        return {name: path for name, _, path in (line.partition(" ") for line in lines)}

    def run(self, *arguments: str, index: Path | None = None, stdin: str = "") -> bytes:
        """For the rewriting of the history."""
        return self._git(*arguments, index=index, stdin=stdin)

    def _is_linked(self, folder: Path) -> bool:
        return folder.resolve() != self._memory.resolve() / folder.relative_to(self._memory)

    def _create(self) -> None:
        partial = self._memory / ".git-partial"
        shutil.rmtree(partial, ignore_errors=True)
        self._run(["init", "--quiet", "--template=", "--initial-branch=main", str(partial)])
        replace(partial / ".git", self.folder)
        partial.rmdir()

    def _clear_dead_ref_locks(self) -> None:
        # A live git holds these for milliseconds.
        deadline = time.monotonic() + _PATIENCE_WITH_LOCKS
        for lock in [self.folder / "HEAD.lock", *self.folder.glob("refs/heads/**/*.lock")]:
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            lock.unlink(missing_ok=True)

    def _git(self, *arguments: str, index: Path | None = None, stdin: str = "") -> bytes:
        # Naming the repository keeps git from ever finding one above `memory/`.
        where = [f"--git-dir={self.folder}", f"--work-tree={self._memory}"]
        return self._run([*where, *arguments], stdin, {"GIT_INDEX_FILE": str(index)} if index else None)

    def _run(self, arguments: list[str], stdin: str = "", variables: Mapping[str, str] | None = None) -> bytes:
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
                creationflags=_NO_WINDOW,
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not installed") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git did not finish in {_TIME_LIMIT} seconds") from None
        nothing_to_commit = "commit" in arguments and any(words in done.stdout for words in _NOTHING_TO_COMMIT)
        nothing_ignored = "check-ignore" in arguments and done.returncode == 1
        if done.returncode and not nothing_to_commit and not nothing_ignored:
            said = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"git failed: {said or f'exit status {done.returncode}'}")
        return done.stdout


def _is_recent(path: Path) -> bool:
    try:
        return abs(time.time() - path.stat().st_mtime) < _LONGEST_WORK
    except OSError:
        return False


def _names(output: bytes) -> list[str]:
    """What git printed with `-z`."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]
