"""Cursor, from its documented payloads and from what is published about its histories."""

from consolidator.clients.base import TIMEOUT_SECONDS, Client, Event, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home


class Cursor(Client):
    """Has command hooks and three kinds of history, and reads instructions only from a project."""

    name = "cursor"
    title = "Cursor"
    aliases = ("cursor-agent", "cursor-cli")
    programs = ("cursor", "cursor-agent")
    project_instructions = (("AGENTS.md",), (".cursorrules",), (".cursor/rules/**/*.mdc",))
    kinds = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "action",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "afterAgentResponse": "reply",
        "stop": "interrupt",
        "sessionEnd": "end",
    }
    injects_on = ("sessionStart", "postToolUse")
    hooks_file_needs = {"version": 1}
    transcript_side_files = (".json",)
    transcript_variables = ("CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR", "XDG_CONFIG_HOME")
    credential_patterns = ("state.vscdb*", "**/.cursor/auth.json", "**/.config/cursor/auth.json")

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        from consolidator.clients.cursor import payloads
        from consolidator.privacy.tool_calls import text_of

        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        event.session = text_in(payload, "conversation_id") or event.session
        event.cwd = event.cwd or text_of(payload.get("workspace_roots")).partition("\n")[0]
        if not event.tool:
            event.id = text_in(payload, "generation_id")
        event.tool, event.arguments = payloads.call_of(event.tool, payload.get("tool_input"))
        if event.kind == "tool":
            event.twin = payloads.twin_of(event.tool, event.arguments)
        if event.kind == "prompt":
            event.text = payloads.prompt_of(text_in(payload, "prompt"))
        elif event.kind == "reply":
            event.text = text_in(payload, "text")
        elif event.name == "postToolUse":
            output = payloads.decoded(payload.get("tool_output"))
            status = output.get("exitCode") if isinstance(output, dict) else None
            event.text = text_of(output)
            event.exit_code = status if type(status) is int else None
            event.failed = bool(event.exit_code)
        elif event.name == "postToolUseFailure":
            if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
                return []  # the call says nothing about the code
            event.text, event.failed = text_in(payload, "error_message"), True
            event.exit_code = 124 if payload.get("failure_type") == "timeout" else 1
        elif event.name == "stop" and payload.get("status") != "aborted":
            return []
        return [event]

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"additional_context": text}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def folder(self, home: "Home") -> "Path":
        return home.user / ".cursor"

    def reader(self) -> "type[Reader]":
        from consolidator.clients.cursor.transcript import CursorReader

        return CursorReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        from consolidator.clients.cursor.histories import transcripts_in_no_database

        return transcripts_in_no_database(home)

    def transcript_files(self, home: "Home") -> "list[Path]":
        from consolidator.clients.cursor.histories import cli_databases, editor_databases

        return editor_databases(home) + cli_databases(home)

    def hook_entry(self, event: str, command: str) -> "Payload":
        return {"command": command, "timeout": TIMEOUT_SECONDS}

    def instructions(self, home: "Home") -> None:
        """Rules for every project live in the app's settings, and not in a file."""

    def is_conditional(self, path: "Path", frontmatter: "Mapping[str, object]") -> bool:
        return path.suffix == ".mdc" and frontmatter.get("alwaysApply") != "true"

    def project_rule(self, directory: "Path") -> "Path":
        return directory / ".cursor" / "rules" / "consolidator.mdc"


CLIENT = Cursor()
