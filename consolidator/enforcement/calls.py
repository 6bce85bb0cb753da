"""A tool call as checks see it: the commands that it runs and the files that it changes."""

import os

from consolidator.checkout import is_within
from consolidator.tool_calls.writes import FileWrite, absolute, tool_writes, writes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from consolidator.tool_calls.runs import Run

_LARGEST_FILE = 4 << 20


class Place:
    """Where a session works. For a stored one, `on_disk` is false, since its files have changed since."""

    def __init__(self, cwd: str, checkouts: list[str], user_home: str, on_disk: bool) -> None:
        self.cwd = cwd
        self.checkouts = checkouts
        """The checkout that holds `cwd`, then the main checkout."""
        self.user_home = user_home
        self.on_disk = on_disk

    def inside(self, path: str) -> list[str]:
        """The path relative to the project, as it is written and with links followed. Empty if it is outside."""
        forms, checkouts = [path], self.checkouts
        if self.on_disk:
            forms, checkouts = [path, os.path.realpath(path)], [*checkouts, os.path.realpath(checkouts[0])]
        found = []
        for form in forms:
            top = next((checkout for checkout in checkouts if is_within(form, checkout)), None)
            if top is not None:
                found.append(form[len(top) :].lstrip("/\\"))
        return list(dict.fromkeys(found))

    def read(self, path: str) -> str | None:
        """Empty for a file that is not there, and None if its content cannot be known."""
        if not self.on_disk:
            return None
        if not os.path.exists(path):
            return ""
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
            return None
        with open(path, "rb") as file:
            data = file.read()
        if b"\r" not in data and b"\0" not in data:  # plain UTF-8, which spares the slow imports
            return data.decode(errors="replace")
        from consolidator.files.text import decode

        return decode(data)


class Call:
    """Its `steps` are in the order in which they happen: each a command, if it is one, and what that writes."""

    def __init__(self, tool: str, arguments: "dict[str, Any]", place: Place) -> None:
        self.place = place
        self.is_in_background = bool(arguments.get("run_in_background"))
        line = arguments.get("command")
        self.runs: list[Run] = []
        if tool == "Bash" and isinstance(line, str):
            from consolidator.tool_calls.runs import runs_in  # an edit is spared the shell reader

            self.runs = runs_in(line)
        self.steps: list[tuple[Run | None, list[FileWrite]]] = [(run, writes_of(run)) for run in self.runs]
        if tool != "Bash":
            self.steps = [(None, tool_writes(tool, arguments))]
        self.writes = [write for _, writes in self.steps for write in writes]
        cwd = absolute(str(arguments.get("workdir") or "."), place.cwd, place.user_home)
        for write in self.writes:
            write.path = absolute(write.path, cwd, place.user_home)
        self._inside: dict[str, list[str]] = {}
        self._contents: dict[str, str] = {}

    def inside(self, write: FileWrite) -> list[str]:
        """See `Place.inside`. A path that depends on a variable is not known to be inside."""
        if write.path not in self._inside:
            is_unknown = write.path.startswith(os.path.join(self.place.cwd, "$"))
            self._inside[write.path] = [] if is_unknown else self.place.inside(write.path)
        return self._inside[write.path]

    def edits_project(self, writes: list[FileWrite]) -> bool:
        """A log or a commit message that is kept in git's own folder is no edit."""
        paths = (path.replace("\\", "/") for write in writes for path in self.inside(write))
        return any(not (path.startswith(".git/") or path.endswith(".log")) for path in paths)

    def adds(self, write: FileWrite, text: str) -> bool:
        """Whether the file will hold the text more often than it does now."""
        if not any(new for _, new, _ in write.edits):
            return False
        if write.action == "replace":
            added = _count(text, write.edits[0][1])
            if not added:
                return False
            before = self.place.read(write.path) if self.place.on_disk else ""
            return before is not None and added > _count(text, before)
        if write.path not in self._contents:
            self._contents[write.path] = self.place.read(write.path) or ""
        before = after = self._contents[write.path]
        for old, new, everywhere in write.edits:
            if old and old in after:  # the text may come about where the new part meets the old
                after = after.replace(old, new, -1 if everywhere else 1)
            else:
                before, after = f"{before}\n{old}", f"{after}\n{new}"
        return _count(text, after) > _count(text, before)


def _count(text: str, content: str) -> int:
    """Not inside a longer word: `has anything` does not hold `as any`."""
    count, at = 0, content.find(text)
    while at >= 0:
        end = at + len(text)
        if not (_is_one_word(content[at - 1 : at] + text[0]) or _is_one_word(text[-1] + content[end : end + 1])):
            count += 1
        at = content.find(text, end)
    return count


def _is_one_word(pair: str) -> bool:
    return len(pair) == 2 and pair.isascii() and pair.replace("_", "a").isalnum()
