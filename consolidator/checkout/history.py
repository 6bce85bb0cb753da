"""What a checkout's git directory says of its past. Too slow for hooks."""

import os
import subprocess
from collections.abc import Mapping

from consolidator.checkout import git_directory, read_git_file

_TIME_LIMIT = 3
_MOST_ROOTS = 8
_HASH_LENGTH = 12


def root_commits(folder: str, environment: Mapping[str, str]) -> list[str]:
    """The first commits of its branches, which clones and forks share. None are known of a shallow clone."""
    git_dir = git_directory(folder)
    if not git_dir or os.path.exists(os.path.join(git_dir, "shallow")):
        return []
    variables = {name: value for name, value in environment.items() if not name.startswith("GIT_")}
    listing = ["rev-list", "--max-parents=0", "--first-parent", "--branches"]
    try:
        done = subprocess.run(
            ["git", "-c", "protocol.allow=never", f"--git-dir={git_dir}", *listing],
            env={**variables, "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIME_LIMIT,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return sorted(commit[:_HASH_LENGTH] for commit in done.stdout.decode().split()[-_MOST_ROOTS:])


def worktrees_of(folder: str) -> list[str]:
    """The folders of its linked worktrees. Git lists a deleted one until it is pruned."""
    git_dir = git_directory(folder)
    listed = os.path.join(git_dir, "worktrees")
    try:
        entries = [os.path.join(listed, name) for name in os.listdir(listed)] if git_dir else []
    except OSError:
        return []
    pointers = ((entry, read_git_file(os.path.join(entry, "gitdir")).strip()) for entry in entries)
    return [os.path.dirname(os.path.normpath(os.path.join(entry, path))) for entry, path in pointers if path]
