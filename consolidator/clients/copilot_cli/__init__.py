"""GitHub Copilot CLI."""

import os

from consolidator.clients.base import TIMEOUT_SECONDS, Client, Event, call_twin, table_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home

_EVENT_VARIABLE = "CONSOLIDATOR_HOOK_EVENT"
"""Set by each hook's entry, since the payloads do not name their event."""
_TERMINAL_VARIABLE = "COPILOT_LOADER_PID"
"""Undocumented, and absent under `copilot -p`. The transcript corrects a wrong guess."""


class CopilotCli(Client):
    """Has command hooks and transcripts."""

    name = "copilot-cli"
    title = "Copilot CLI"
    aliases = ("copilot", "github-copilot", "github-copilot-cli")
    programs = ("copilot",)
    kinds = {
        "sessionStart": "start",
        "preCompact": "start",
        "subagentStart": "subagent",
        "userPromptSubmitted": "prompt",
        "preToolUse": "action",
        "postToolUse": "tool",
        "postToolUseFailure": "tool",
        "agentStop": "reply",
        "sessionEnd": "end",
    }
    injects_on = (
        "sessionStart",
        "subagentStart",
        "userPromptSubmitted",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
    )
    can_send_back = True
    transcript_suffixes = ("events.jsonl",)
    transcript_side_files = (".yaml", ".db", ".db-wal", ".db-shm", "metadata.json", "files", "research", "-snapshots")
    transcript_variables = ("COPILOT_HOME",)
    credential_patterns = (
        "**/.copilot/config.json",
        "**/.copilot/providers.json",
        "mcp-oauth-config/",
        "mcp-secrets/",
    )
    project_instructions = (
        (".github/copilot-instructions.md",),
        (".github/instructions/**/*.instructions.md",),
        ("AGENTS.md",),
        ("CLAUDE.md",),
        ("GEMINI.md",),
        (".claude/rules/**/*.md",),
    )
    follows_imports = True
    hooks_file = "settings.json"
    matchers = {"preToolUse": "bash|powershell|create|edit|str_replace_editor|apply_patch"}
    denies_on_failure = can_use_powershell = allows_comments = True

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        from consolidator.clients.copilot_cli import payloads

        name = text_in(payload, "hook_event_name") or context.environment.get(_EVENT_VARIABLE, "")
        event = Event(payload, self.kinds.get(name, ""))
        event.name, event.session = name, text_in(payload, "sessionId")
        if not event.session:
            return []
        _note_subagent(event, payload, context)
        if _TERMINAL_VARIABLE not in context.environment:
            event.origin = "headless"
        if name == "preCompact":
            event.source = "compact"
        elif event.kind == "prompt":
            event.text = payloads.prompt_of(text_in(payload, "prompt"))
        elif event.kind == "reply" and not event.delegated:
            event.text = payloads.last_reply(text_in(payload, "transcriptPath"))
        elif event.kind in ("action", "tool"):
            event.tool, event.arguments = payloads.call_of(text_in(payload, "toolName"), payload.get("toolArgs"))
        if event.kind == "tool":
            output = text_in(table_in(payload, "toolResult"), "textResultForLlm") or text_in(payload, "error")
            event.text, event.exit_code = payloads.result_of(event.tool, output)
            event.failed = name == "postToolUseFailure" or bool(event.exit_code)
            if event.failed and event.exit_code is None:
                event.exit_code = 1
            elif event.tool == "Bash" and event.exit_code is None and payloads.is_still_running(output):
                event.arguments["run_in_background"] = True
            event.twin = call_twin(event.tool, event.arguments)
        return [event]

    def context_answer(self, event: Event, text: str) -> "Payload":
        return {"additionalContext": text}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def folder(self, home: "Home") -> "Path":
        return home.folder("COPILOT_HOME", ".copilot")

    def reader(self) -> "type[Reader]":
        from consolidator.clients.copilot_cli.transcript import CopilotReader

        return CopilotReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        return [self.folder(home) / "session-state"]

    def is_conditional(self, path: "Path", frontmatter: "Mapping[str, object]") -> bool:
        files = str(frontmatter.get("applyTo") or "**").strip("'\"")
        return files not in ("**", "**/*") or super().is_conditional(path, frontmatter)

    def hook_entry(self, event: str, command: str) -> "Payload":
        matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
        handler = {"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}
        return {**matcher, **handler, "env": {_EVENT_VARIABLE: event}}

    def instructions(self, home: "Home") -> "Path":
        return self.folder(home) / "copilot-instructions.md"

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / "mcp-config.json"

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"type": "local", **super().mcp_entry(command), "tools": ["*"]}


def _note_subagent(event: Event, payload: "Payload", context: "HookContext") -> None:
    """A subagent's events name it as their session. Only its start says, by the transcript, whose session it is in."""
    event.agent = text_in(payload, "agentId")
    event.delegated = bool(event.agent)
    if event.kind == "subagent":
        event.session = os.path.basename(os.path.dirname(text_in(payload, "transcriptPath"))) or event.session
        if event.agent:
            context.keep_memo(event.agent, event.session)
    elif event.delegated:
        event.session = context.memo(event.agent) or text_in(payload, "parentAgentId") or event.session


CLIENT = CopilotCli()
