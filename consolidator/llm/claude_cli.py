"""The user's own signed-in `claude` program, started once for each request. Its credentials are never read."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.effort import effort_of
from consolidator.llm.faults import CUT_OFF, DECLINED, TIMED_OUT, fit_to_show, passing_fault, refusal
from consolidator.llm.programs import run_program
from consolidator.llm.provider import Answer, Failure, Reply, Request
from consolidator.model import Usage
from consolidator.text.patterns import lazy

_OPTIONS = (
    "--print",
    "--safe-mode",  # no hooks, plugins or CLAUDE.md; unlike `--bare`, it keeps the sign-in
    *("--setting-sources", "user"),
    *("--tools", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    *("--max-turns", "2"),  # it asks again by itself after a reply of the wrong shape
    *("--output-format", "json"),
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@name` in a transcript would send that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}
# An API key would silently replace the sign-in, and a hook inherits the address and modes of one project's session.
_WITHHELD = ("ANTHROPIC_", "CLAUDE")
_SIGN_IN = (
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_USE_",
    "ANTHROPIC_VERTEX_PROJECT_ID",
    "ANTHROPIC_FOUNDRY_RESOURCE",
)
_PLAN_LIMIT = lazy(r"(?i)usage_limit|hit your .{0,30}limit|limit reached|out of (?:extra )?usage")
_NO_CONNECTION = lazy(r"(?i)connect|timed? ?out")


class ClaudeCliProvider:
    """Claude Code with no tools, hooks, attachments or session file."""

    server = "Claude Code"
    key = None
    caution = (
        "Each request starts your own `claude` program, so it draws on your Claude plan's limits, "
        "and the plan's terms apply."
    )

    def __init__(self, home: Home, config: Config, environment: Mapping[str, str]) -> None:
        self._home, self._config, self._environment = home, config, environment

    def check_set_up(self) -> None:
        if self._config.llm_base_url:
            raise UserError("The claude-cli provider goes where Claude Code does. Remove `base_url` under [llm].")
        self._program()

    def _program(self) -> str:
        # Its own installer's folder is not on a scheduler's PATH.
        folders = [self._environment.get("PATH", ""), str(self._home.user / ".local" / "bin")]
        found = shutil.which("claude", path=os.pathsep.join(filter(None, folders)))
        if found is None:
            raise UserError("The `claude` program is not on PATH, so the model was not asked.")
        return os.path.abspath(found)

    def request_body(self, request: Request) -> dict[str, Any]:
        arguments = [*_OPTIONS, "--model", request.model]
        if effort := effort_of(self._config):
            arguments += ["--effort", effort]
        arguments += ["--json-schema", json.dumps(request.schema), "--system-prompt", request.system]
        variables = _VARIABLES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.most.output)}
        return {"arguments": arguments, "variables": variables, "input": request.user}

    def ask(self, request: Request) -> Reply:
        body = self.request_body(request)
        inherited = {
            name: value
            for name, value in self._environment.items()
            if name.startswith(_SIGN_IN) or not name.startswith(_WITHHELD)
        }
        timeout = max(1, self._config.llm_timeout_seconds)
        try:
            command = [self._program(), *body["arguments"]]
            done = run_program(command, body["input"], inherited | body["variables"], self._home.root, timeout)
        except subprocess.TimeoutExpired:
            return TIMED_OUT
        except (OSError, UserError) as error:
            return Failure("set-up", f"`claude` could not be started: {fit_to_show(error).rstrip('.')}")
        result = _result_in(done.stdout)
        return _as_reply(result) if result else _without_result(done)


def _result_in(output: str) -> dict[str, Any] | None:
    """With the user's `verbose` setting it prints a list of events, and a wrapper script may print lines before."""
    for line in reversed(output.split("\n")):
        with suppress(ValueError):
            printed = json.loads(line)
            events = printed if isinstance(printed, list) else [printed]
            for event in events:
                if isinstance(event, dict) and event.get("type") == "result":
                    return event
    return None


def _without_result(done: subprocess.CompletedProcess[str]) -> Failure:
    said = fit_to_show(done.stderr.strip() or done.stdout.strip()).rstrip(".") or f"exit status {done.returncode}"
    advice = ". Update Claude Code" if "unknown option" in said else ""
    return Failure("set-up", f"`claude` gave no result: {said}{advice}", Usage() if done.returncode > 0 else None)


def _as_reply(result: dict[str, Any]) -> Reply:
    usage = _usage(result)
    if result.get("is_error"):
        return _failure(result, usage)
    structured = result.get("structured_output")
    return Answer(str(result.get("result") or "") if structured is None else json.dumps(structured), usage)


def _failure(result: dict[str, Any], usage: Usage | None) -> Failure:
    """What it gives no known reason for is taken as a fault of the set-up, such as being signed out."""
    said = fit_to_show(result.get("result") or result.get("errors") or result.get("subtype")).rstrip(".")
    reason, status = f"{result.get('api_error')} {said}", result.get("api_error_status")
    if result.get("stop_reason") == "refusal":
        return Failure("reply", DECLINED, usage)
    if result.get("api_error") == "max_output_tokens":
        return Failure("reply", CUT_OFF, usage)
    if result.get("subtype") in ("error_max_turns", "error_max_structured_output_retries"):
        return Failure("reply", "the reply has the wrong shape", usage)
    cause, spent = f"`claude` says: {said}", usage or Usage()
    if result.get("terminal_reason") == "prompt_too_long":
        return Failure("too-large", cause, spent)
    if _PLAN_LIMIT.search(reason) or (not status and _NO_CONNECTION.search(reason)):
        return Failure("unreachable", cause, spent)
    if isinstance(status, int) and refusal(status, said, "", "").fault != "set-up":
        return Failure(passing_fault(status, said), cause, spent, status)
    return Failure("set-up", f"{cause}. Start `claude` to mend that", spent)


def _usage(result: dict[str, Any]) -> Usage | None:
    with suppress(TypeError, ValueError, AttributeError, KeyError):
        counts = result["usage"]
        cached = int(counts.get("cache_read_input_tokens") or 0)
        fresh = int(counts["input_tokens"]) + int(counts.get("cache_creation_input_tokens") or 0)
        if fresh + cached > 0:
            return Usage(fresh + cached, max(0, int(counts["output_tokens"])), cached)
    return None
