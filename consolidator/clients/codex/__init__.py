"""Codex."""

import os

from consolidator.clients.base import Client, Event, table_in, text_in
from consolidator.files import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home

_ROLLOUT_END = 4 << 20


class Codex(Client):
    """Has command hooks, which the user must accept, and transcripts that it calls rollouts."""

    name = "codex"
    title = "Codex"
    aliases = ("codex-cli",)
    programs = ("codex",)
    project_instructions = (("AGENTS.override.md", "AGENTS.md"),)
    instruction_names = ("AGENTS.override.md", "AGENTS.md")
    instruction_byte_limit = 32 << 10
    kinds = {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "action",
        "PostToolUse": "tool",
        "Stop": "reply",
        "Interrupt": "interrupt",
        "SessionEnd": "end",
    }
    can_send_back = True
    tells_user_on = ("UserPromptSubmit",)
    keeps_start_text = True
    can_use_powershell = True
    transcript_suffixes = (".jsonl", ".jsonl.zst")
    mcp_key = "mcp_servers"
    advice = "Codex runs no hook until you trust it: start `codex` once, and accept the hooks when it asks."
    credential_patterns = ("**/.codex/auth.json",)
    memory_patterns = ("**/.codex/memories/",)
    promote_target = "agents-md"

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        if event.kind == "prompt":
            event.text, event.id = text_in(payload, "prompt"), text_in(payload, "turn_id")
            event.origin = "headless" if _is_headless(event.transcript) else "typed"
        elif event.kind == "tool":
            from consolidator.privacy.tool_calls import text_of

            # The payload has no exit status, so only the output can show a failure.
            event.text = text_of(payload.get("tool_response"))
            if event.tool == "Bash":
                output = event.text.lower()
                event.failed = any(word in output for word in ("error", "fail", "panic", "fatal"))
        elif event.kind == "reply":
            event.text, event.id = text_in(payload, "last_assistant_message"), text_in(payload, "turn_id")
        return [event]

    def exit_code_of(self, event: Event, call_id: str) -> int | None:
        """The rollout has what the payload lacks."""
        try:
            with open(event.transcript, "rb") as file:
                file.seek(max(0, os.path.getsize(event.transcript) - _ROLLOUT_END))
                lines = [line for line in file if call_id.encode() in line and b"CommandExecution" in line]
            items = [table_in(table_in(quickjson.loads_payload(line), "payload"), "item") for line in lines]
        except (OSError, ValueError, AttributeError):
            return None
        codes = [item.get("exit_code") for item in items if item.get("id") == call_id]
        return next((code for code in reversed(codes) if type(code) is int), None)

    def folder(self, home: "Home") -> "Path":
        return home.folder("CODEX_HOME", ".codex")

    def reader(self) -> "type[Reader]":
        from consolidator.clients.codex.transcript import CodexReader

        return CodexReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        return [self.folder(home) / "sessions", self.folder(home) / "archived_sessions"]

    def nightly_variables(self, home: "Home") -> dict[str, str]:
        return {"CODEX_HOME": str(self.folder(home))}

    def policy_folder(self, platform: str) -> str:
        return "/etc/codex"

    policy_files = (("skills/*/SKILL.md", "skill"),)

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / "config.toml"

    def awaits_trust(self, home: "Home") -> bool:
        import tomllib

        from consolidator.files.text import read_text

        try:
            states = tomllib.loads(read_text(self.mcp_file(home)) or "").get("hooks", {}).get("state", {})
        except (tomllib.TOMLDecodeError, AttributeError):
            return True
        return not any(key.startswith(str(self.folder(home) / self.hooks_file)) for key in states)


def _is_headless(transcript: str) -> bool:
    """Only the rollout's header says so."""
    try:
        with open(transcript, "rb") as file:
            return b'"source":"exec"' in file.read(4096).replace(b" ", b"")
    except (OSError, ValueError):
        return False


CLIENT = Codex()
