"""The refusal that every write meets while the user's git is at work in `memory/`."""

from consolidator.errors import RefusedError
from consolidator.model import Refusal


class PausedError(RefusedError):
    """`memory/` is in the middle of a merge or the like, has unmerged paths, or is not on a branch."""

    def __init__(self, notice: str) -> None:
        super().__init__([Refusal("git", notice)])
        self.notice = notice
