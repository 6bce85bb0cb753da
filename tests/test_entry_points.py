"""Nearly every other test runs its commands in a fork. These start each entry point as a user or a client does."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt, spool
from tests.mcp_client import connected

BIN = Path(sys.executable).parent
SESSION = spool([*FIXED_TEST, *DECIDED_QUEUE, prompt("From now on, use pnpm instead of npm")])
API_RUN = "import sys; from consolidator.api import Memory; Memory().run([sys.argv[1]])"


def output_of(product, command, given=""):
    done = subprocess.run(command, input=given, env=product.env, cwd=product.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    "command",
    [[BIN / "consolidator", "run"], [sys.executable, "-m", "consolidator", "run"], [sys.executable, "-c", API_RUN]],
    ids=["script", "module", "api"],
)
def test_a_new_interpreter_writes_what_a_fork_writes(product, other, command):
    """It also has another hash seed, so this finds output that follows the order of a set."""
    output_of(product, [*command, product.write("in.jsonl", SESSION)])
    other.run(SESSION)
    assert product.files() == other.files() != {}


@pytest.mark.parametrize(
    "command", [[BIN / "consolidator-hook"], [sys.executable, "-m", "consolidator.hooks"]], ids=["script", "module"]
)
def test_the_hook(product, command):
    product.remember("Check the ferry twice.", "--user")
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Is the ferry in the harbour?"}
    assert "Check the ferry twice." in output_of(product, [*command, "claude-code"], json.dumps(payload))


def test_the_mcp_server(product):
    product.remember("Check the ferry twice.", "--user")
    with connected(product, env=product.env) as agent:
        assert "Check the ferry twice." in agent.ok("search", query="ferry")


@pytest.mark.parametrize(
    "event",
    [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Is the ferry in the harbour?"},
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git status && npm test"}},
        {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": ""},
    ],
    ids=lambda event: event["hook_event_name"],
)
def test_an_ordinary_hook_imports_nothing_slow(product, event):
    product.ok("enforce", product.remember("Check the ferry twice.", "--user"), "--deny-command", "yarn", "--yes")
    product.context("UserPromptSubmit", prompt="Hello")  # which makes the snapshot of the settings
    launcher = ("-X", "importtime", "-c", "from consolidator.hooks.main import main; main()")
    payload = json.dumps({**event, "session_id": "s", "cwd": str(product.root)})
    lines = product.ok("claude-code", keys=payload, launcher=launcher).stderr.splitlines()
    imported = [line.rpartition("|")[2].strip() for line in lines]
    by_the_hook = set(imported[imported.index("site") :])
    assert "consolidator.hooks.handling" in by_the_hook and product.hook_errors() == ""
    assert not by_the_hook & {"re", "functools", "json", "typing", "pathlib", "dataclasses"}
