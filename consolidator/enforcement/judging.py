"""Decides which checks a call breaks. The hook and the replay of stored sessions share it."""

from consolidator.enforcement.calls import Call
from consolidator.enforcement.checks import ACTS, Check, Enforced
from consolidator.enforcement.globs import matches_path
from consolidator.lightweight import cached
from consolidator.scopes import is_shared
from consolidator.tool_calls.writes import FileWrite, absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from consolidator.enforcement.progress import Progress

_HELD = "This call is held once, so that you see the rule first. If the call keeps to it, repeat the call."
_RESULTS = {
    "": "It has not run since the last edit. Run it",
    "failed": "It has not passed since the last edit. Fix what it reports, and run it again",
    "hidden": "Its exit status was hidden by a pipe, `;`, `||` or the background. Run it by itself",
}


class Judge:
    """Each method gives what to tell the agent about one check, or nothing if the check lets it go on."""

    def __init__(self, progress: "Callable[[], Progress]", agent: str = "") -> None:
        """`progress` is asked for only when a check depends on it. `agent` tells a subagent from its parent."""
        self._progress = progress
        self._agent = agent

    def before_call(self, enforced: Enforced, check: Check, call: Call) -> str:
        if check.kind == "require":
            return self._requirement(check, call)
        if check.kind == "hold":
            is_held = _is_about(enforced, call) and self._progress().is_first(f"{enforced.id} {self._agent}")
            return _HELD if is_held else ""
        if check.kind == "deny-command":
            is_broken = _runs(call, check.value)
        elif check.kind == "protect":
            is_broken = any(_is_at(call, write, check.value, enforced) for write in call.writes)
        else:
            writes = (write for write in call.writes if _is_at(call, write, check.detail, enforced))
            is_broken = any(call.adds(write, check.value) for write in writes)
        return f"Its check {check.describe()}. Do not work around it." if is_broken else ""

    def before_finish(self, check: Check) -> str:
        """A session that has changed nothing has nothing to test."""
        if check.kind != "require" or check.detail != "finish" or not self._progress().has_edited:
            return ""
        result = self._progress().result_of(check.value)
        return "" if result == "passed" else _demand(check, result)

    def _requirement(self, check: Check, call: Call) -> str:
        """The line itself may edit, and may run the command in a way that stops the act if it fails."""
        if check.detail == "finish" or not any(check.detail in _acts_of(*run.words) for run in call.runs):
            return ""
        from consolidator.enforcement.commands import does_the_work_of

        result, chain = self._progress().result_of(check.value), None
        for run, writes in call.steps:
            if call.edits_project(writes):
                result, chain = "", None
            if run and does_the_work_of(run, check.value):
                result, chain = result if result == "passed" else "hidden", run.chain
            elif run and check.detail in _acts_of(*run.words):
                is_guarded = chain is not None and run.chain is chain
                if result != "passed" and not is_guarded:
                    return _demand(check, result)
        return ""


def _demand(check: Check, result: str) -> str:
    return f"`{check.value}` must pass before {ACTS[check.detail]}. {_RESULTS[result]}, then go on."


def _runs(call: Call, command: str) -> bool:
    if not call.runs:
        return False
    from consolidator.enforcement.commands import is_command

    return any(is_command(run, command) for run in call.runs)


@cached(maxsize=64)  # each required command asks
def _acts_of(*words: str) -> set[str]:
    from consolidator.moments.actions import moments_of_command

    return moments_of_command(list(words))


def _is_at(call: Call, write: FileWrite, glob: str, enforced: Enforced) -> bool:
    """No glob stands for the whole project. Outside it, an absolute glob counts, and any of a rule for all projects."""
    inside, is_removal = call.inside(write), write.action == "delete"
    if not glob:
        return bool(inside)
    if any(matches_path(path, glob, is_removal) for path in inside):
        return True
    if glob.startswith(("/", "~/")) or glob[1:2] == ":":
        return matches_path(write.path, absolute(glob, "", call.place.user_home), is_removal)
    return not inside and is_shared(enforced.scope) and not glob.startswith("./") and matches_path(write.path, glob)


def _is_about(enforced: Enforced, call: Call) -> bool:
    for trigger in enforced.triggers:
        if _runs(call, trigger):
            return True
        if " " not in trigger and any(_is_at(call, write, trigger, enforced) for write in call.writes):
            return True
    if not enforced.moments:
        return False
    from consolidator.moments.actions import moments_of_path

    moments = {moment for run in call.runs for moment in _acts_of(*run.words)}
    moments.update(moment for write in call.writes for path in call.inside(write) for moment in moments_of_path(path))
    return not moments.isdisjoint(enforced.moments)
