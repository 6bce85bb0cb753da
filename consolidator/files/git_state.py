"""Whether the user's git is in the middle of something. Hooks ask too, so this starts no process and imports little."""

import os

_FINISH = "Finish it with `git {0} --continue`, or give it up with `git {0} --abort`"
# What git keeps in its folder meanwhile. The order matters: a rebase may stop at a merge or a cherry-pick.
_OPERATIONS = (
    ("rebase-apply/applying", "in the middle of `git am`", _FINISH.format("am")),
    ("rebase-apply", "in the middle of a rebase", _FINISH.format("rebase")),
    ("rebase-merge", "in the middle of a rebase", _FINISH.format("rebase")),
    ("MERGE_HEAD", "in the middle of a merge", _FINISH.format("merge")),
    ("CHERRY_PICK_HEAD", "in the middle of a cherry-pick", _FINISH.format("cherry-pick")),
    ("REVERT_HEAD", "in the middle of a revert", _FINISH.format("revert")),
    ("sequencer/todo", "in the middle of a cherry-pick or a revert", "`git status` says how to finish it"),
    ("BISECT_LOG", "in the middle of a bisection", "End it with `git bisect reset`"),
)


def git_folder(checkout: str) -> str:
    """`.git`, or the folder that it names if it is a file."""
    folder = os.path.join(checkout, ".git")
    pointer = _first_line(folder)
    return os.path.join(checkout, pointer.removeprefix("gitdir: ")) if pointer.startswith("gitdir: ") else folder


def unfinished_operation(checkout: str) -> str:
    """Why nothing may change in the checkout and what to do about it, or nothing. It does not see unmerged paths."""
    folder = git_folder(checkout)
    for name, state, remedy in _OPERATIONS:
        if os.path.exists(os.path.join(folder, name)):
            return pause_notice(checkout, state, remedy)
    if _first_line(os.path.join(folder, "HEAD")).isalnum():  # a commit's id, and not `ref: ...`
        return pause_notice(checkout, "not on a branch (detached HEAD)", "Go back to your branch with `git switch`")
    return ""


def pause_notice(checkout: str, state: str, remedy: str) -> str:
    return f"The git repository in {checkout} is {state}, so consolidator changes nothing there for now. {remedy}."


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
