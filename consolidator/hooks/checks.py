"""Applies the user's checks to one event. Whatever cannot be evaluated lets the agent go on."""

import os

from consolidator.enforcement.checks import Check, Enforced
from consolidator.files import quickjson
from consolidator.home import paths
from consolidator.hooks.state import read_file
from consolidator.lightweight import cached_property
from consolidator.scopes import visible_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from consolidator.clients.base import Client, Event
    from consolidator.enforcement.calls import Call
    from consolidator.enforcement.progress import Progress
    from consolidator.hooks.state import HookState

_MOST_REASONS = 3
_WATCHED_TOOLS = ("Bash", "Write", "Edit", "MultiEdit", "NotebookEdit", "apply_patch")


class Checks:
    """The checks that hold where an event took place."""

    def __init__(self, state: "HookState", client: "Client", event: "Event", checkouts: list[str], url: str) -> None:
        """`checkouts` are the one that holds the working directory, and the main one."""
        self._state = state
        self._client = client
        self._event = event
        self._checkouts = checkouts
        self._url = url
        self.denied_by: list[str] = []
        """The ids of the records whose checks stopped the agent."""

    def apply(self) -> str:
        """Why the call is denied or the agent is sent back, or nothing."""
        event = self._event
        if event.kind == "action" and event.tool in _WATCHED_TOOLS:
            return self._tampering() or self._before_call()
        if event.kind == "tool" and event.tool in _WATCHED_TOOLS:
            self._after_call()
        elif event.kind == "reply" and self._client.can_send_back and not (event.delegated or event.was_sent_back):
            return self._before_finish()
        return ""

    @cached_property
    def _records(self) -> list[Enforced]:
        records = []
        for line in quickjson.saved_text(read_file(self._state.path(paths.ENFORCED))).split("\n"):
            try:
                if line.strip():
                    records.append(Enforced(quickjson.loads(line)))
            except (ValueError, TypeError, KeyError):
                self._state.log(f"a line of {paths.ENFORCED} is damaged, so its checks are off")
        return [record for record in records if record.checks]

    @cached_property
    def _here(self) -> list[tuple[Enforced, Check]]:
        scopes = visible_from(self._state.scopes(self._checkouts[1], self._url))
        records = [record for record in self._records if record.scope in scopes]
        if any("/team/" in record.path for record in records):  # a team rule's checks end with the rule
            from consolidator.checkout.team_folder import accepted_version, versions_in

            in_force = {"", *versions_in(self._checkouts[0])}
            records = [record for record in records if accepted_version(record.path) in in_force]
        return [(record, check) for record in records for check in record.checks]

    @cached_property
    def _call(self) -> "Call":
        from consolidator.enforcement.calls import Call, Place

        place = Place(self._event.cwd, self._checkouts, self._state.user, on_disk=True)
        return Call(self._event.tool, self._event.arguments, place)

    @cached_property
    def _progress_file(self) -> str:
        """One for a session and its subagents, which change the same files."""
        return self._state.session_file(paths.PROGRESS, self._event.session)

    @cached_property
    def _progress(self) -> "Progress":
        from consolidator.enforcement.progress import Progress

        marks = read_file(self._progress_file).decode(errors="replace").split("\n")
        return Progress(marks, lambda call_id: self._client.exit_code_of(self._event, call_id))

    def _save_progress(self) -> bool:
        lines = "".join(f"{mark}\n" for mark in self._progress.new_marks)
        return not lines or self._state.write(self._progress_file, lines.encode(errors="replace"), append=True)

    def _tampering(self) -> str:
        from consolidator.hooks.check_guard import tampering

        return tampering(self._state, self._call, self._records)

    def _before_call(self) -> str:
        if not self._here:
            return ""
        from consolidator.enforcement.judging import Judge

        judge = Judge(lambda: self._progress, self._event.agent)
        lines = self._reasons(lambda record, check: judge.before_call(record, check, self._call))
        return "\n".join(["consolidator denied this call, by a rule of the user's.", *lines]) if lines else ""

    def _after_call(self) -> None:
        event = self._event
        required = {check.value for _, check in self._here if check.kind == "require"}
        if not required:
            return
        if event.exit_code is not None or event.tool != "Bash":
            self._progress.note_call(self._call, required, event.failed or bool(event.exit_code))
        else:
            from consolidator.enforcement.output import reports_failure

            self._progress.note_call(self._call, required, reports_failure(event.text), "".join(event.id.split()))
        self._save_progress()

    def _before_finish(self) -> str:
        """The mark of having sent the agent back is removed by the user's next prompt."""
        mark = self._state.session_file(paths.SENT_BACK, self._event.session)
        if os.path.exists(mark) or all(check.detail != "finish" for _, check in self._here):
            return ""
        from consolidator.enforcement.judging import Judge

        judge = Judge(lambda: self._progress)
        lines = self._reasons(lambda _, check: judge.before_finish(check))
        if not lines or not self._state.write(mark, b"", append=True):
            self.denied_by = []
            return ""
        from consolidator.hooks.reminders import escape_tags

        # A client hands this on as a message from the user. In these tags, it is not learned from as one.
        lead = "consolidator sent you back, by a rule of the user's."
        return "\n".join(["<memory-surface>", lead, *map(escape_tags, lines), "</memory-surface>"])

    def _reasons(self, judge: "Callable[[Enforced, Check], str]") -> list[str]:
        broken = []
        for record, check in self._here:
            try:
                if reason := judge(record, check):
                    broken.append((record, check, reason))
            except Exception as error:  # the other checks still apply
                self._state.log(f"a check of {record.path} could not be evaluated: {type(error).__name__}: {error}")
        if any(check.kind in ("require", "hold") for _, check, _ in broken):
            # If the session's progress cannot be kept, nothing that the agent does would lift these two.
            self._progress.add("denied")
            if not self._save_progress():
                broken = [found for found in broken if found[1].kind not in ("require", "hold")]
        self.denied_by = list(dict.fromkeys(record.id for record, _, _ in broken))
        broken.sort(key=lambda found: found[1].kind != "hold")  # a hold is spent by now, so it must be shown
        return [self._line(record, reason) for record, _, reason in broken[:_MOST_REASONS]]

    def _line(self, record: Enforced, reason: str) -> str:
        path = os.path.join(self._state.memory, record.path)
        if os.path.exists(path):
            return f"- {record.reminder} ({path}) {reason}"
        return f"- {record.reminder} {reason} Its entry is gone: the user can run `consolidator enforce --off {path}`."
