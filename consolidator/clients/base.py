"""What a client's module provides. The defaults are the conventions that Claude Code set and others took up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path
    from typing import Any, Protocol

    from consolidator.home.config import Home

    Payload = dict[str, Any]

    class Surroundings(Protocol):
        """What a hook knows besides its payload."""

        @property
        def environment(self) -> Mapping[str, str]: ...

        def memo(self, session: str) -> str:
            """What `keep_memo` was last given for the session, if that was within a day."""

        def keep_memo(self, session: str, text: str) -> None: ...


TIMEOUT_SECONDS = 10


class Event:
    """A hook event in one shape, whichever client sent it. Tools are named as in `capture.vocabulary`.

    `kind` is a spool kind, `action` for a tool call about to run, or empty for an event of no interest.
    """

    def __init__(self, payload: "Payload", kind: str = "") -> None:
        self.kind = kind
        self.name = text_in(payload, "hook_event_name")
        self.session = text_in(payload, "session_id")
        self.cwd = text_in(payload, "cwd")
        self.transcript = text_in(payload, "transcript_path")
        self.agent = text_in(payload, "agent_id")
        self.delegated = bool(self.agent)
        self.source = text_in(payload, "source")
        self.id = text_in(payload, "tool_use_id")
        self.tool = text_in(payload, "tool_name")
        given = payload.get("tool_input")
        self.arguments: dict[str, Any] = given if isinstance(given, dict) else {"command": given} if given else {}
        self.text = ""
        """A prompt, a reply or a tool's output."""
        self.origin = "typed"
        self.exit_code: int | None = None
        self.failed = False
        self.twin = ""
        """What the transcript's record of this event is known by, if that is neither the id nor the text."""


class Client:
    name: str
    aliases: tuple[str, ...] = ()
    programs: tuple[str, ...]
    kinds: "Mapping[str, str]"
    """The events to subscribe to, each with the kind that it gives."""
    injects_on: tuple[str, ...] | None = None
    """The events whose answer reaches the model, if not all do. What others have to say waits for one of these."""
    keeps_start_text = False
    """A resumed session still has the brief in its history, and would get it twice."""

    hooks_file = "hooks.json"
    hooks_key = "hooks"
    hooks_file_needs: "Mapping[str, object]" = {}
    plugin = ""
    """The file in `plugins/` that is installed as `hooks_file`, for a client that has no command hooks."""
    matchers: "Mapping[str, str]" = {}
    allows_comments = allows_trailing_commas = False
    mcp_key = "mcpServers"
    advice = ""

    def parse(self, payload: "Payload", surroundings: "Surroundings") -> list[Event]:
        raise NotImplementedError

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **denial}}

    def users_environment(self, environment: "Mapping[str, str]", cwd: str) -> "Mapping[str, str]":
        """For the run that a hook starts, which works on every project."""
        return environment

    def folder(self, home: "Home") -> "Path":
        """Holds `hooks_file` and the skills."""
        raise NotImplementedError

    def has_been_used(self, home: "Home") -> bool:
        return self.folder(home).is_dir()

    def hook_entry(self, event: str, command: str) -> "Payload":
        """An item of the event's list in `hooks_file`."""
        timeout = 3 if event == "SessionEnd" else TIMEOUT_SECONDS
        return self.grouped(event, {"type": "command", "command": command, "timeout": timeout})

    def grouped(self, event: str, handler: "Payload") -> "Payload":
        return {**({"matcher": self.matchers[event]} if event in self.matchers else {}), "hooks": [handler]}

    def instructions(self, home: "Home") -> "Path | None":
        """The file that the client reads in every session."""
        return self.folder(home) / "AGENTS.md"

    def project_rule(self, directory: "Path") -> "Path | None":
        """Stands in for `instructions` where a client reads such a file only from a project."""
        return None

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / "mcp.json"

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"command": command[0], "args": command[1:]}

    def off_switch(self, settings: "Payload") -> str:
        """Names the setting in `hooks_file` that keeps our hooks from running, if there is one."""
        return "`disableAllHooks`" if settings.get("disableAllHooks") else ""

    def awaits_trust(self, home: "Home") -> bool:
        return False


def text_in(payload: "Payload", name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def table_in(payload: "Payload", name: str) -> "Payload":
    value = payload.get(name)
    return value if isinstance(value, dict) else {}


def tables_in(payload: "Payload", name: str) -> "list[Payload]":
    value = payload.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
