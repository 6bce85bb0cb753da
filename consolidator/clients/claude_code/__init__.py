"""Claude Code."""

import os

from consolidator.clients.base import Client, Event, tables_in, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home

_REJECTION = "The user doesn't want to proceed with this tool use. The tool use was rejected"


class ClaudeCode(Client):
    """Has command hooks, transcripts, a memory of its own and a policy folder."""

    name = "claude-code"
    title = "Claude Code"
    aliases = ("claude", "claudecode")
    programs = ("claude",)
    kinds = {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "action",
        "PostToolUse": "tool",
        "PostToolUseFailure": "tool",
        "PostToolBatch": "prompt",
        "Stop": "reply",
        "Interrupt": "interrupt",
        "SessionEnd": "end",
    }
    can_send_back = True
    tells_user_on = ("SessionStart", "UserPromptSubmit")
    hooks_file = "settings.json"
    matchers = {"PreToolUse": "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit"}
    can_use_powershell = True
    credential_patterns = (".credentials.json",)
    memory_patterns = ("**/.claude/**/memory/", "**/.claude/agent-memory/")
    promote_target = "claude-md"
    project_instructions = (
        ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
        (".claude/CLAUDE.md",),
        ("CLAUDE.local.md",),
        (".claude/rules/**/*.md",),
    )
    follows_imports = True

    def size_of(self, text: str) -> int:
        """Characters, as JavaScript counts them."""
        return len(text.encode("utf-16-le", "replace")) // 2

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        if "cursor_version" in payload or "conversation_id" in payload or "workspace_roots" in payload:
            return []  # Cursor runs these hooks as well as its own, which take the event
        if "timestamp" in payload and "COPILOT_PROJECT_DIR" in context.environment:
            return []  # so does Copilot CLI, if they come from a project or a plugin
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        if event.tool == "PowerShell":
            event.tool = "Bash"  # the common name of every shell tool
        if event.name == "UserPromptSubmit":
            event.text, event.id = text_in(payload, "prompt"), text_in(payload, "prompt_id")
        elif event.name == "PostToolBatch":
            _read_rejection(event, tables_in(payload, "tool_calls"), context)
        elif event.name == "PostToolUse":
            from consolidator.privacy.tool_calls import text_of

            event.text = text_of(payload.get("tool_response"))
            event.exit_code = 0 if event.tool == "Bash" else None
        elif event.name == "PostToolUseFailure":
            event.text, event.failed = text_in(payload, "error"), not payload.get("is_interrupt")
            stated = event.text.partition("\n")[0].removeprefix("Exit code ")
            event.exit_code = int(stated) if stated.isdecimal() and len(stated) < 4 else 1
        elif event.name == "Stop":
            event.text, event.id = text_in(payload, "last_assistant_message"), text_in(payload, "prompt_id")
        if event.kind == "tool":
            _note_imitation(event, context)
        elif context.environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk"):
            event.origin = "headless"
        return [event]

    def folder(self, home: "Home") -> "Path":
        return home.folder("CLAUDE_CONFIG_DIR", ".claude")

    def reader(self) -> "type[Reader]":
        from consolidator.clients.claude_code.transcript import ClaudeCodeReader

        return ClaudeCodeReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        return [self.folder(home) / "projects"]

    def nightly_variables(self, home: "Home") -> dict[str, str]:
        """Set to its default, the variable would make the `claude` program look elsewhere for its sign-in."""
        return {"CLAUDE_CONFIG_DIR": str(self.folder(home))} if dict(home.variables).get("CLAUDE_CONFIG_DIR") else {}

    def guarded_folders(self, environment: "Mapping[str, str]", user: str) -> list[str]:
        """Also the usual place when its folder is moved, since instructions and skills name that one."""
        moved = environment.get("CLAUDE_CONFIG_DIR", "")
        if moved == "~" or moved.startswith(("~/", "~" + os.sep)):
            moved = user + moved[1:]
        return [os.path.join(folder, "memory") for folder in (os.path.join(user, ".claude"), moved) if folder]

    def user_memory_folder(self, home: "Home") -> "Path":
        return self.folder(home) / "memory"

    def memory_folders(self, home: "Home") -> "list[Path]":
        folders = [self.user_memory_folder(home), *sorted(self.folder(home).glob("projects/*/memory"))]
        if (chosen := self.chosen_memory_folder(home)) and chosen not in folders:
            folders.append(chosen)
        return [folder for folder in folders if folder.is_dir() and any(folder.rglob("*.md"))]

    def chosen_memory_folder(self, home: "Home", project: str = "") -> "Path | None":
        """A project's shared settings do not count, since any pull can change them."""
        from consolidator.clients.claude_code.memory import folder_named_in

        local = home.user / project / ".claude" / "settings.local.json"
        return folder_named_in(local if project else self.folder(home) / self.hooks_file, home.user)

    def memory_directories(self, folder: "Path", known: "Iterable[str]") -> set[str] | None:
        from consolidator.clients.claude_code.memory import working_directories

        return working_directories(folder, known)

    def policy_folder(self, platform: str) -> str:
        folders = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
        return folders.get(platform, "/etc/claude-code")

    policy_files = (
        ("CLAUDE.md", "CLAUDE.md"),
        (".claude/rules/**/*.md", "CLAUDE.md"),
        (".claude/skills/*/SKILL.md", "skill"),
    )

    def policy_hooks(self, folder: "Path") -> "list[Path]":
        from consolidator.clients.claude_code.policy import registered_hooks

        return registered_hooks(folder)

    def handler_group(self, event: str, handler: "Payload") -> "Payload":
        """Left to itself it prefers Git Bash, which cannot read a line that was written for PowerShell."""
        shell = {"shell": "powershell"} if handler["command"].startswith("& ") else {}
        return super().handler_group(event, handler | shell)

    def instructions(self, home: "Home") -> "Path":
        return self.folder(home) / "CLAUDE.md"

    def mcp_file(self, home: "Home") -> "Path":
        return home.folder("CLAUDE_CONFIG_DIR", ".") / ".claude.json"

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"type": "stdio", **super().mcp_entry(command)}


def _read_rejection(event: Event, calls: "list[Payload]", context: "HookContext") -> None:
    """No other event carries what the user typed on rejecting a call."""
    event.origin = "rejection"
    for call in calls:
        result, call_id = text_in(call, "tool_response"), text_in(call, "tool_use_id")
        if result.startswith(_REJECTION) and not event.text and call_id not in context.memo(event.session).split():
            from consolidator.clients.typed_text import rejection_feedback

            event.text, event.id = rejection_feedback(result), call_id


def _note_imitation(event: Event, context: "HookContext") -> None:
    """A call that ran was not rejected, whatever its output says. The batch's event does not tell the two apart."""
    if _REJECTION in event.text:
        context.keep_memo(event.session, f"{context.memo(event.session)} {event.id}"[-4000:])


CLIENT = ClaudeCode()
