"""What a session has done so far, as far as checks depend on it. It holds none of the session's words."""

from zlib import crc32

from consolidator.enforcement.calls import Call
from consolidator.enforcement.commands import does_the_work_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _key(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


class Progress:
    """A list of marks, one for each thing that happened. A hook keeps them in a file, and a replay in memory."""

    def __init__(self, marks: list[str], exit_code_of: "Callable[[str], int | None] | None" = None) -> None:
        """`exit_code_of` looks up, by its id, a call whose status the client did not give at the time."""
        self.new_marks: list[str] = []
        self.has_edited = False
        self._results: dict[str, tuple[str, str]] = {}
        self._spent: set[str] = set()
        self._exit_code_of = exit_code_of
        for mark in marks:
            self._apply(mark)

    def _apply(self, mark: str) -> None:
        kind, key, call_id, *_ = *mark.split(" "), "", ""
        if kind == "edited":
            self.has_edited = True
            self._results.clear()
        elif kind == "once":
            self._spent.add(key)
        elif kind in ("passed", "failed", "hidden"):
            self._results[key] = kind, call_id

    def add(self, mark: str) -> None:
        self.new_marks.append(mark)
        self._apply(mark)

    def is_first(self, occasion: str) -> bool:
        """True the first time that it is asked about an occasion."""
        if _key(occasion) in self._spent:
            return False
        self.add(f"once {_key(occasion)}")
        return True

    def result_of(self, command: str) -> str:
        """Since the last edit: `passed`, `failed`, `hidden` by a pipe or the like, or nothing if it has not run."""
        result, call_id = self._results.get(_key(command), ("", ""))
        status = self._exit_code_of(call_id) if call_id and self._exit_code_of else None
        if status is None:
            return result
        return "failed" if status else "passed"

    def note_call(self, call: Call, required: set[str], has_failed: bool, unconfirmed_id: str = "") -> None:
        """After a call. With `unconfirmed_id`, `has_failed` is only what its output suggests."""
        for run, writes in call.steps:
            if call.edits_project(writes) and (run or not has_failed):
                self.add("edited")
            for command in sorted(required):
                if run is None or not does_the_work_of(run, command):
                    continue
                has_passed = self.result_of(command) == "passed"
                if not run.ends_line or call.is_in_background:
                    if not has_passed:
                        self.add(f"hidden {_key(command)}")
                elif not has_failed:
                    self.add(f"passed {_key(command)} {unconfirmed_id}".strip())
                elif run is call.runs[-1] or not has_passed:  # or else a later command may have been the one to fail
                    self.add(f"failed {_key(command)} {unconfirmed_id}".strip())
