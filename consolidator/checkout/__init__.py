"""Finds which project a working directory belongs to, by reading git's files rather than starting git."""

import os

from consolidator.lightweight import re
from consolidator.redact import redact

# Where tools keep worktrees inside the main checkout; used when the folder itself is gone.
_NESTED_WORKTREE = r"[\\/](?:\.git|\.worktrees|\.claude[\\/]worktrees|\.conductor)[\\/].*"
# Beside it, as in `shop.worktrees/fix`.
_SIBLING_WORKTREE = r"(?<=[^\\/._-])(?:\.|-|__)worktrees[\\/].*"
# In a folder of the tool's own. What follows the match is the repository's name, after an id in the case of Codex.
_WORKSPACES = (
    r"[\\/](?:conductor[\\/]workspaces|\.cursor[\\/]worktrees|\.claude-worktrees|(\.codex)[\\/]worktrees)[\\/]"
)
_USER_HOME = r"(?:[A-Za-z]:)?(?:[\\/](?:home|Users)[\\/][^\\/]+|/root|/tmp)?[\\/]?"


def normalize_url(url: str) -> str:
    """`git@host:a/b.git` and `https://user:pw@host/a/b` both give `host/a/b`. A local path gives nothing."""
    url = url.strip()
    if "://" in url:
        scheme, _, rest = url.partition("://")
        host, _, path = rest.rpartition("@")[2].partition("/")
        host = "" if scheme == "file" else host.partition(":")[0]
    elif match := re.fullmatch(r"(?:[^/\s]*@)?([\w.-]{2,}):(.+)|([\w-]+(?:\.[\w-]+)+)/(.+)", url):
        host, path = match[1] or match[3], match[2] or match[4]
    else:
        return ""
    path = path.partition("?")[0].partition("#")[0].strip("/").removesuffix(".git")
    # In lower case, a token would no longer be known by its shape.
    return redact(f"{host}/{path}").lower() if host and path else ""


def locate(cwd: str) -> tuple[str, str, str, bool]:
    """The checkout that holds `cwd`, the main checkout, the origin URL, and whether these were seen on disk."""
    cwd = cwd.rstrip("/\\") or cwd
    if not os.path.isabs(cwd):
        return cwd, _guess_main_checkout(cwd), "", False
    exists = os.path.isdir(cwd)
    folder = cwd
    while not (git_dir := _git_dir(folder)):
        folder, name = os.path.split(folder)
        # A folder that is gone was more likely a repository of its own than part of one for dotfiles.
        if not name or (not exists and holds_many_projects(folder)):
            return cwd, os.path.realpath(cwd) if exists else _guess_main_checkout(cwd), "", exists
    common = os.path.realpath(os.path.join(git_dir, read_git_file(os.path.join(git_dir, "commondir")).strip()))
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else None
    if main is None:  # a submodule, or a worktree of a bare repository
        main = os.path.realpath(folder) if common == os.path.realpath(git_dir) else common
    lost_worktree = not exists and re.search(_NESTED_WORKTREE, cwd[len(folder) :])
    return cwd if lost_worktree else folder, main, _origin(read_git_file(os.path.join(common, "config"))), True


def branch_of(checkout: str) -> str:
    """Empty if no branch is checked out."""
    git_dir = _git_dir(checkout)
    head = read_git_file(os.path.join(git_dir, "HEAD")).strip() if git_dir else ""
    branch = head.partition("ref: refs/heads/")[2]
    return "" if branch == ".invalid" else branch  # which stands there when the references are kept in a reftable


def holds_many_projects(folder: str) -> bool:
    """Whether it is a root, a user's home or `/tmp`."""
    return re.fullmatch(_USER_HOME, folder) is not None


def from_home(folder: str) -> str:
    """With `~` for a user's home folder, so that it reads the same on each of their machines."""
    return re.sub(r"(?:[A-Za-z]:)?/(?:(?:home|Users)/[^/]+|root)(?=/)", "~", folder.replace("\\", "/"), count=1)


def _guess_main_checkout(cwd: str) -> str:
    """For a tool's workspace, a folder that stands for all of that repository's workspaces."""
    if tool := re.search(_WORKSPACES, cwd):
        names = re.split(r"[\\/]", cwd[tool.end() :], maxsplit=2)
        return cwd[: tool.end()] + (names[:2][-1] if tool[1] else names[0])
    folder = re.sub(_SIBLING_WORKTREE, "", re.sub(_NESTED_WORKTREE, "", cwd))
    return cwd if holds_many_projects(folder) else folder


def workspace_of(folder: str) -> str:
    """The repository's name, if `folder` is the one that stands for its workspaces."""
    tool = re.search(_WORKSPACES, folder)
    return folder[tool.end() :] if tool else ""


def git_directory(folder: str) -> str:
    """That of a main checkout, or a bare repository itself."""
    if not os.path.isabs(folder):
        return ""
    is_bare = os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))
    git_dir = _git_dir(folder) or (folder if is_bare else "")
    return git_dir if os.path.isdir(git_dir) else ""


def is_within(path: str, folder: str) -> bool:
    folder = folder.rstrip("/\\")
    return bool(folder) and path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/", "\\")


def _git_dir(folder: str) -> str:
    entry = os.path.join(folder, ".git")
    if os.path.isdir(entry):
        return entry
    pointer = read_git_file(entry)
    return os.path.join(folder, pointer[7:].strip()) if pointer.startswith("gitdir:") else ""


def _origin(config: str) -> str:
    for line in config.partition('[remote "origin"]')[2].split("\n"):
        key, _, value = line.strip().partition("=")
        if key.startswith("["):
            break
        if key.strip().lower() == "url":
            return normalize_url(value.strip().strip('"'))
    return ""


def read_git_file(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(1 << 20)
    except (OSError, ValueError):
        return ""
