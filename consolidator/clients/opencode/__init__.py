"""OpenCode. `plugin.js` passes each callback on as `{hook, input, output, session, cwd, headless}`."""

import os

from consolidator.clients.base import Client, Event, table_in, tables_in, text_in
from consolidator.clients.opencode import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home


class OpenCode(Client):
    """Calls the hook through a plugin, and keeps its sessions in SQLite."""

    name = "opencode"
    title = "OpenCode"
    aliases = ("open-code",)
    programs = ("opencode",)
    project_instructions = (("AGENTS.md", "CLAUDE.md"),)
    context_limit = 200_000
    kinds = {
        "start": "start",
        "chat.message": "prompt",
        "tool.execute.before": "action",
        "tool.execute.after": "tool",
        "tool.error": "tool",
        "reply": "reply",
        "interrupt": "interrupt",
        "dispose": "end",
    }
    hooks_file = "plugins/consolidator.js"
    plugin = os.path.join(os.path.dirname(__file__), "plugin.js")
    allows_comments = allows_trailing_commas = True
    mcp_key = "mcp"
    transcript_omits_headless = True
    transcript_variables = ("XDG_DATA_HOME",)
    credential_patterns = ("**/opencode/auth.json",)

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        given, output = table_in(payload, "input"), table_in(payload, "output")
        event = self._event(payload)
        event.id = text_in(given, "callID")
        event.tool, event.arguments = payloads.call_of(text_in(given, "tool"), given.get("args") or output.get("args"))
        if event.kind == "prompt":
            is_headless = payload.get("headless") is True
            text = payloads.prompt_of(tables_in(output, "parts"))
            event.text = payloads.unquoted(text) if is_headless else text
            event.origin = "headless" if is_headless or payloads.is_headless(table_in(payload, "session")) else "typed"
            event.id = event.twin = text_in(table_in(output, "message"), "id")
        elif event.kind == "reply":
            event.text, event.id = text_in(given, "text"), text_in(given, "id")
            event.twin = event.id
        elif event.name == "tool.execute.after":
            event.text, event.exit_code = payloads.result_of(event.tool, output)
            event.failed = bool(event.exit_code)
        elif event.name == "tool.error":
            error = text_in(output, "error")
            if error.startswith(payloads.REJECTED):  # the call never ran, so only the user's words count
                event.kind, event.text, event.origin = "prompt", payloads.feedback_in(error), "rejection"
            else:
                event.text, event.exit_code = error, 1
        if event.delegated and event.kind == "start":
            event.kind = "subagent"
        elif event.delegated and event.kind not in ("action", "tool"):
            return []  # a subagent's prompts and replies are not the user's conversation
        return [event]

    def _event(self, payload: "Payload") -> Event:
        session, name = table_in(payload, "session"), text_in(payload, "hook")
        event = Event(payload, self.kinds.get(name, ""))
        event.name, event.cwd = name, text_in(session, "directory") or event.cwd
        event.session = text_in(table_in(payload, "input"), "sessionID")
        if parent := text_in(session, "parentID"):
            event.session, event.agent, event.delegated = parent, event.session, True
        return event

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"context": text}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"deny": reason}

    def folder(self, home: "Home") -> "Path":
        return home.folder("XDG_CONFIG_HOME", ".config") / "opencode"

    def reader(self) -> "type[Reader]":
        from consolidator.clients.opencode.transcript import OpenCodeReader

        return OpenCodeReader

    def transcript_files(self, home: "Home") -> "list[Path]":
        """Each release channel has its own database."""
        return sorted((home.folder("XDG_DATA_HOME", ".local/share") / "opencode").glob("opencode*.db"))

    def instructions(self, home: "Home") -> "Path | None":
        """Until it has a file of its own, OpenCode reads Claude Code's. Making one would hide the user's rules."""
        from consolidator.clients.own_rules import has_own_rules

        own = self.folder(home) / "AGENTS.md"
        if own.exists():
            return own
        return None if has_own_rules(home.user / ".claude" / "CLAUDE.md") else own

    def mcp_file(self, home: "Home") -> "Path":
        """Both files are read, so the one that has our entry keeps it."""
        files = [self.folder(home) / name for name in ("opencode.json", "opencode.jsonc")]
        found = [file for file in files if file.is_file()]
        with_our_entry = [file for file in found if b'"consolidator"' in file.read_bytes()]
        return (with_our_entry or found or files)[0]

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"type": "local", "command": command}


CLIENT = OpenCode()
