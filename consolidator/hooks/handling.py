"""What happens on each event: capture first, so that a failure to recall loses nothing."""

import os

from consolidator.checkout import is_within
from consolidator.clients import guarded_folders
from consolidator.clients.base import Client, Event
from consolidator.home.paths import DENIALS, ENFORCED, SENT_BACK, UNTOLD
from consolidator.hooks.capture import Recorder
from consolidator.hooks.state import HookState
from consolidator.privacy.clip import PROMPT_LIMIT, clean, redact_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from consolidator.hooks.reminders import Reminders

_MOVE = "*** Move to: "
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


def respond(state: HookState, client: Client, events: list[Event]) -> "dict[str, Any]":
    """The answer, in the client's own form, to the events that one payload stands for."""
    handlers = [Handler(state, client, event) for event in events if event.kind]
    if not handlers:
        return {}
    for handler in handlers:
        handler.apply_checks()
        handler.recorder.capture()
    for handler in handlers:
        handler.recall()
    last, event = handlers[-1], handlers[-1].event
    if last.denial and event.kind == "reply":
        return client.send_back_answer(event, last.denial)
    if last.denial:
        return client.denial_answer(event, last.denial)
    recalled = [(handler.text, handler.notes) for handler in handlers if handler.text]
    if client.injects_on is not None:
        from consolidator.hooks import waiting

        if event.name not in client.injects_on:
            waiting.defer(state, event.session + event.agent, recalled)
            return {}
        recalled = waiting.collect(state, event.session + event.agent) + recalled
    if notes := [path for _, paths in recalled for path in paths]:
        last.recorder.spool("shown", notes=notes)
    texts, for_user = [text for text, _ in recalled], ""
    if last.can_give_news() and os.path.exists(state.path(UNTOLD)):
        for_user, for_agent = last.news()
        texts += [for_agent] if for_agent else []
    answer = client.context_answer(event, "\n".join(texts)) if texts else {}
    return {**answer, "systemMessage": for_user} if for_user else answer


class Handler:
    """Applies the checks to one event, and finds what to tell the agent about it."""

    def __init__(self, state: HookState, client: Client, event: Event) -> None:
        if not redact_field(event.session):
            raise ValueError(f"{event.name} came with no session_id")
        self._state = state
        self._client = client
        self.event = event
        self.recorder = recorder = Recorder(state, client, event)
        self._root, self._folder, self._url = recorder.root, recorder.folder, recorder.url
        self.denial = self.text = ""
        self.notes: list[str] = []
        """The paths of the notes that `text` shows."""
        path = event.arguments.get("file_path")
        if isinstance(path, str) and path.startswith("~/"):
            event.arguments["file_path"] = state.user + path[1:]

    def apply_checks(self) -> None:
        """Sets `denial` if one of the user's checks stops the agent. It never raises, and never stops a prompt."""
        state, event = self._state, self.event
        subject = f"{event.arguments.get('command')} {event.arguments.get('file_path')}"
        may_switch_on = event.kind == "action" and ("enforce" in subject or "--accept" in subject)
        if not (may_switch_on or os.path.exists(state.path(ENFORCED))):
            return
        try:
            if event.kind == "prompt":
                self._start_turn()
            elif event.kind in ("action", "tool", "reply"):
                from consolidator.hooks.checks import Checks

                checks = Checks(state, self._client, event, [self._root, self._folder], self._url)
                self.denial = checks.apply()
                if checks.denied_by and not self.recorder.is_excluded:
                    lines = "".join(f"{state.time} {name}\n" for name in checks.denied_by)
                    state.write(state.path(DENIALS), lines.encode(), append=True)
        except Exception as error:
            state.log(f"checks: {type(error).__name__}: {error}")

    def _start_turn(self) -> None:
        """A client also sends prompts of its own, such as the one that sends the agent back. Those start no turn."""
        mark = self._state.session_file(SENT_BACK, self.event.session)
        if os.path.exists(mark) and self.event.origin != "rejection" and not self.event.delegated:
            from consolidator.clients.typed_text import typed_text

            if clean(typed_text(self.event.text), PROMPT_LIMIT).strip():
                os.unlink(mark)

    def recall(self) -> None:
        """Sets `text`, `notes` and `denial`."""
        if self.denial:
            return
        event, paths = self.event, self._written_paths()
        in_memory = any(map(self._is_in_memory, paths))
        if event.kind == "action":
            self._before_action(paths, in_memory or self._is_in_a_clients_memory(paths))
            return
        if in_memory:
            from consolidator.hooks.opening import index_now

            index_now(self._state)
        if event.kind == "start" and event.source in ("compact", "clear"):
            self._reminders().start_afresh()
        if event.kind == "subagent":
            self.text = self._reminders().for_subagent(self._root)
        elif event.kind == "start" and not (event.source == "resume" and self._client.keeps_start_text):
            has_events = self.recorder.is_overdue  # at a session's start, any event in the spool counts as overdue
            compacted = event.source == "compact"
            self.text = self._reminders().brief(self._root, self._folder, self._url, has_events, compacted)
        elif event.kind == "prompt" and event.text and event.origin != "rejection":
            hints = self.recorder.settings["correction_hints"]
            self.text = self._reminders().for_prompt(event.text, self._root, hints)
        elif event.failed and event.tool == "Bash":
            self.text = self._reminders().for_failure(event.text)
        elif event.kind == "tool" and event.tool.startswith(("mcp", "EnterPlanMode", "ExitPlanMode")):
            # No hook runs before these. What one said would reach the model with the result, as this does.
            self.text = self._reminders().for_action(event.tool, {}, event.cwd, self._root)

    def can_give_news(self) -> bool:
        """Whether a person is there to read it. At a session's start, few clients say so."""
        event, client = self.event, self._client
        if event.delegated or event.origin != "typed" or (event.kind == "prompt" and not event.text):
            return False
        if client.tells_user_on:
            return event.name in client.tells_user_on
        return event.kind == "prompt" or (event.kind == "start" and client.injects_on is not None)

    def news(self) -> tuple[str, str]:
        """Of the entries that became active by themselves: for the user, or else for the agent to pass on."""
        from consolidator.hooks import notices

        if self._client.tells_user_on:
            return notices.for_user(self._state), ""
        return "", notices.for_agent(self._state, self._state.scopes(self._folder, self._url))

    def _before_action(self, paths: list[str], in_memory: bool) -> None:
        event = self.event
        command = event.arguments.get("command") if event.tool == "Bash" else ""
        if in_memory:
            from consolidator.hooks.guard import guard

            self.denial, self.text = guard(self._state, event, self._patch_folder())
        elif command or paths:
            self.text = self._reminders().for_action(event.tool, event.arguments, event.cwd, self._root)

    def _reminders(self) -> "Reminders":
        from consolidator.hooks.reminders import Reminders

        # A subagent shares its parent's session, but not what its parent was shown.
        session, scopes = self.event.session + self.event.agent, self._state.scopes(self._folder, self._url)
        return Reminders(self._state, self._client.name, session, scopes, self._root, self.notes.extend)

    def _written_paths(self) -> list[str]:
        event = self.event
        patch = event.arguments.get("command")
        if event.tool in _WRITING_TOOLS:
            paths = [str(event.arguments.get("file_path") or event.arguments.get("notebook_path") or "")]
        elif (
            isinstance(patch, str)
            and "*** Begin Patch" in patch
            and "apply_patch" in event.tool + patch.partition("*** Begin")[0]
        ):
            from consolidator.tool_calls.patches import split_patch

            paths = [path for _, path, _, _ in split_patch(patch)]
            paths += [line.removeprefix(_MOVE).strip() for line in patch.split("\n") if line.startswith(_MOVE)]
        else:
            return []
        return [os.path.normpath(os.path.join(self._patch_folder(), path)) for path in paths if path]

    def _patch_folder(self) -> str:
        """A patch that goes through the shell may follow a `cd`."""
        event = self.event
        command = str(event.arguments.get("command", "")).lstrip()
        if event.tool != "Bash" or not command.startswith("cd "):
            return event.cwd
        from consolidator.tool_calls.shell import split_commands

        folder = split_commands(command.partition("\n")[0])[0].words[-1]
        return os.path.join(event.cwd, self._state.user + folder[1:] if folder.startswith("~/") else folder)

    def _is_in_memory(self, path: str) -> bool:
        forms = (path, os.path.realpath(path))
        return any(is_within(form, folder) for form in forms for folder in self.recorder.memory_folders)

    def _is_in_a_clients_memory(self, paths: list[str]) -> bool:
        """Only a note is judged there. The other clients are imported only for a path that speaks of memory."""
        notes = [path for path in paths if path.lower().endswith(".md")]
        if not notes:
            return False
        forms = [os.path.realpath(form) for path in notes for form in (path, os.path.dirname(path))]
        if any("memory" in form.lower() for form in notes + forms):
            folders = guarded_folders(self._state.environment, self._state.user)
        else:  # its own folder may be a link to one of any name
            own = self._client.guarded_folders(self._state.environment, self._state.user)
            folders = [os.path.realpath(folder) for folder in own]
        return any(is_within(form, folder) for form in forms for folder in folders)
