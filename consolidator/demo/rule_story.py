"""Follows one of the demo's rules into new sessions. The agent's calls are scripted, and the real hook answers them."""

import json
import os
import subprocess
from dataclasses import dataclass
from typing import Any

from consolidator.actions import enforce
from consolidator.app.opening import App
from consolidator.enforcement.checks import Check
from consolidator.errors import UserError
from consolidator.home.commands import hook_command
from consolidator.home.config import Home
from consolidator.model import Note

_PROJECT = "/home/example/shop"
_FILE = "src/cart.ts"
_LINT = "pnpm lint"
_COMMIT = "git commit -a"
# What Python needs to start. No other variable is passed on, since one could lead to the user's own files.
_VARIABLES = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")


@dataclass(frozen=True)
class Call:
    """Something that the agent is about to do, and what the hook says to it."""

    action: str
    answer: str
    denied: bool


@dataclass(frozen=True)
class RuleStory:
    """One session with the rule as a reminder, and one after it has become a check."""

    entry: Note
    reminded: list[Call]
    checks: list[Check]
    enforced: list[Call]


def follow_rule(app: App) -> RuleStory:
    with app.open("read") as store:
        entry = next((note for note in store.index.notes("feedback", "active") if _LINT in note.reminder), None)
    if entry is None:
        raise UserError(f"The demo's sessions gave no active rule about `{_LINT}`. This is a bug.")
    agent = _ScriptedAgent(app.home, "demo-reminded")
    reminded = [agent.edit(), agent.run(_COMMIT)]
    with app.open("write") as store:
        checks = enforce.checks_to_offer(store, entry)
        enforce.switch_on(store, entry, checks)
    agent = _ScriptedAgent(app.home, "demo-enforced")
    return RuleStory(entry, reminded, checks, [agent.edit(), agent.run(_COMMIT), agent.run(_LINT), agent.run(_COMMIT)])


class _ScriptedAgent:
    """Sends the hook the events that Claude Code would. It edits and runs nothing."""

    def __init__(self, home: Home, session: str) -> None:
        self._home, self._session = home, session
        self._calls = 0

    def edit(self) -> Call:
        change = {"file_path": f"{_PROJECT}/{_FILE}", "old_string": "let total", "new_string": "const total"}
        return self._call(f"edits {_FILE}", "Edit", change)

    def run(self, command: str) -> Call:
        return self._call(f"calls `{command}`", "Bash", {"command": command})

    def _call(self, action: str, tool: str, arguments: dict[str, str]) -> Call:
        self._calls += 1
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"{self._session}-{self._calls}"}
        answer = self._send("PreToolUse", call)
        if answer.get("permissionDecision") == "deny":
            return Call(action, answer["permissionDecisionReason"], denied=True)
        self._send("PostToolUse", {**call, "tool_response": {"stdout": "", "stderr": ""}})
        return Call(action, answer.get("additionalContext", ""), denied=False)

    def _send(self, event: str, fields: dict[str, Any]) -> dict[str, str]:
        payload = {"hook_event_name": event, "session_id": self._session, "cwd": _PROJECT, **fields}
        environment = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
        environment |= {"HOME": str(self._home.user), "CONSOLIDATOR_HOME": str(self._home.root)}
        command = hook_command("claude-code", self._home)
        done = subprocess.run(command, input=json.dumps(payload).encode(), env=environment, capture_output=True)
        answer: dict[str, str] = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return answer
