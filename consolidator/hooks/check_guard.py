"""Denies an agent's call that would switch a check on or off. An edit of the `enforce:` line is the gate's matter."""

import os

from consolidator.checkout import is_within
from consolidator.home import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidator.enforcement.calls import Call
    from consolidator.enforcement.checks import Enforced
    from consolidator.hooks.state import HookState

_DENIAL = "consolidator denied this call: only the user switches a check on or off. Ask them to do it in a terminal."
_CHANGE_ENTRIES = ("retire", "forget", "promote", "review", "remember", "undo")


def tampering(state: "HookState", call: "Call", records: "list[Enforced]") -> str:
    """Why the call is denied, or nothing."""
    commands = [run.words[1:] for run in call.runs if run.words[:1] == ["consolidator"]]
    is_tampering = _writes_checks(state, call, records) or any(_switches(state, call, words) for words in commands)
    return _DENIAL if is_tampering else ""


def _writes_checks(state: "HookState", call: "Call", records: "list[Enforced]") -> bool:
    record_file = state.path(paths.ENFORCED)
    for write in call.writes:
        path = os.path.realpath(write.path)
        if path == record_file:
            return True
        # The gate sees the result of a tool's edit, but neither a deletion nor what a shell writes.
        if call.runs or write.action == "delete":
            entries = (os.path.join(state.memory, record.path) for record in records)
            if any(entry == path or (write.action == "delete" and is_within(entry, path)) for entry in entries):
                return True
    return False


def _switches(state: "HookState", call: "Call", words: list[str]) -> bool:
    """For the arguments of our own command. With neither --yes nor --off, `enforce` only shows what it would do."""
    command = "".join(words[:1])
    if "--help" in words or "-h" in words:
        return False
    if command == "enforce":
        return "--yes" in words or "--off" in words
    if command not in _CHANGE_ENTRIES:
        return False
    from consolidator.hooks.opening import open_read_only
    from consolidator.review.switching import would_switch_checks

    with open_read_only(state) as store:
        return would_switch_checks(store, command, words[1:], call.place.cwd)
