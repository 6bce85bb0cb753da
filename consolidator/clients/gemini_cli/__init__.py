"""Gemini CLI."""

import os

from consolidator.clients.base import TIMEOUT_SECONDS, Client, Event, call_twin, table_in, text_in
from consolidator.clients.gemini_cli import payloads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from consolidator.clients.base import HookContext, Payload
    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home


class GeminiCli(Client):
    """Has command hooks and transcripts, which share no ids."""

    name = "gemini-cli"
    title = "Gemini CLI"
    aliases = ("gemini",)
    programs = ("gemini",)
    project_instructions = (("GEMINI.md",),)
    follows_imports = True
    kinds = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "action",
        "AfterTool": "tool",
        "AfterAgent": "reply",
        "SessionEnd": "end",
    }
    # Not SessionStart: headless, its text joins the prompt, which a resume then drops; after /clear it is lost.
    injects_on = ("BeforeAgent", "AfterTool")
    context_limit = 200_000
    can_send_back = True
    tells_user_on = ("BeforeAgent",)
    keeps_start_text = True
    hooks_file = "settings.json"
    matchers = {"BeforeTool": "run_shell_command|write_file|replace"}
    denies_on_failure = can_use_powershell = True
    allows_comments = True
    transcript_suffixes = (".jsonl", ".json")
    transcript_omits_headless = True
    transcript_variables = ("GEMINI_CLI_HOME",)
    credential_patterns = ("**/.gemini/oauth_creds.json",)

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        event = Event(payload, self.kinds.get(text_in(payload, "hook_event_name"), ""))
        event.tool, event.arguments = payloads.call_of(event.tool, event.arguments)
        # With no ids, the time of sending is what tells a second delivery from a repeat.
        event.id = text_in(payload, "timestamp")
        if event.kind == "prompt":
            event.text = payloads.prompt_of(text_in(payload, "prompt"))
            event.origin = "headless" if payloads.is_headless_prompt(event.text) or _runs_headless() else "typed"
        elif event.kind == "tool":
            response = table_in(payload, "tool_response")
            given = response.get("llmContent") if response else payload.get("tool_response")
            event.text, event.exit_code = payloads.result_of(event.tool, given)
            if response.get("error") and not event.exit_code:
                event.text, event.exit_code = text_in(table_in(response, "error"), "message") or event.text, 1
            event.failed, event.twin = bool(event.exit_code), call_twin(event.tool, event.arguments)
        elif event.kind == "reply":
            event.text = text_in(payload, "prompt_response").removeprefix("[no response text]")
            event.twin = payloads.reply_twin(payloads.ending_of(event.text))
        return [event]

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        return {"decision": "deny", "reason": reason}

    def send_back_answer(self, event: Event, reason: str) -> "Payload":
        return self.denial_answer(event, reason)

    def run_environment(self, environment: "Mapping[str, str]", cwd: str) -> "Mapping[str, str]":
        """Hooks are given the project's `.env`, whose keys and addresses are not meant for us."""
        from pathlib import Path

        loaded = set()
        for folder in (Path(cwd), *Path(cwd).parents):
            if str(folder) != environment.get("HOME"):
                for file in (folder / ".gemini" / ".env", folder / ".env"):
                    loaded |= _variables_set_by(file, environment)
        loaded -= {"HOME", "PATH"}
        return {name: value for name, value in environment.items() if name not in loaded}

    def folder(self, home: "Home") -> "Path":
        return home.folder("GEMINI_CLI_HOME", ".") / ".gemini"

    def reader(self) -> "type[Reader]":
        from consolidator.clients.gemini_cli.transcript import GeminiReader

        return GeminiReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        return sorted(self.folder(home).glob("tmp/*/chats"))

    def has_been_used(self, home: "Home") -> bool:
        """Antigravity keeps its files in the same folder."""
        if not self.folder(home).is_dir():
            return False
        names = os.listdir(self.folder(home))
        is_shared = any(name == "config" or name.startswith("antigravity") for name in names)
        return not is_shared or "settings.json" in names or "tmp" in names

    def hook_entry(self, event: str, command: str) -> "Payload":
        handler = {"name": "consolidator", "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}
        return self.handler_group(event, handler)

    def instructions(self, home: "Home") -> "Path":
        return self.folder(home) / "GEMINI.md"

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / self.hooks_file

    def disabling_setting(self, settings: "Payload") -> str:
        switches = table_in(settings, "hooksConfig")
        if switches.get("enabled") is False:
            return "`hooksConfig.enabled: false`"
        return "`hooksConfig.disabled`" if "consolidator" in str(switches.get("disabled")) else ""


def _variables_set_by(file: "Path", environment: "Mapping[str, str]") -> set[str]:
    """The variables that have the value which this `.env` file gives them."""
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return set()
    names = set()
    for line in file.read_text("utf-8-sig", "replace").splitlines():
        name, _, value = map(str.strip, line.strip().removeprefix("export ").partition("="))
        if name in environment and environment[name] in value:
            names.add(name)
    return names


def _runs_headless() -> bool:
    """Neither the payload nor the environment says so, but the client's own process does."""
    process = os.getppid()
    try:
        for _ in range(3):  # a shell may stand between
            parent, words = _parent_and_command(process)
            if any(os.path.basename(word) in ("gemini", "gemini.js") for word in words[:4]):
                source = f"/proc/{process}/fd/0"
                is_piped = os.path.islink(source) and not os.readlink(source).startswith(("/dev/pts/", "/dev/tty"))
                return is_piped or any(word.partition("=")[0] in ("-p", "--prompt") for word in words)
            process = parent
    except (OSError, ValueError, IndexError):
        pass
    return False


def _parent_and_command(process: int) -> tuple[int, list[str]]:
    if os.path.isdir("/proc/self"):
        with open(f"/proc/{process}/stat", "rb") as status, open(f"/proc/{process}/cmdline", "rb") as line:
            return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(line.read()).split("\0")
    import subprocess

    listed = subprocess.run(["ps", "-o", "ppid=,args=", "-p", str(process)], capture_output=True).stdout
    parent, *words = os.fsdecode(listed).split()
    return int(parent), words


CLIENT = GeminiCli()
