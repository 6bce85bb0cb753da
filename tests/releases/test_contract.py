"""`contract.json` lists what programs may rely on. Names are only ever added: PIN=1 adds those that are new."""

import inspect
import json
import os
from pathlib import Path

import pytest

from consolidator import api
from consolidator.cli.commands import COMMANDS, cli
from consolidator.home.config import SETTINGS
from tests.builders import DECIDED_QUEUE, FIXED_TEST, claude, prompt, spool
from tests.checkouts import checkout
from tests.mcp_client import connected
from tests.terminal import hide_agents

CONTRACT = Path(__file__).with_name("contract.json")
# Their keys are data, not fields.
COUNTS = ("observations", "notes", "states", "unknown_types", "keywords", "weights", "ranks", "failing", "request")


def fields(value, prefix):
    if isinstance(value, list):
        return {name for item in value for name in fields(item, prefix)}
    if not isinstance(value, dict) or prefix.endswith(tuple(f".{name}" for name in COUNTS)):
        return set()
    return {name for key, item in value.items() for name in (f"{prefix}.{key}", *fields(item, f"{prefix}.{key}"))}


def printed(product):
    hide_agents(product)
    rules = product.write("managed/CLAUDE.md", "- Never deploy on Fridays.\n")
    product.configure(managed=[rules.parent])
    events = [*FIXED_TEST, *DECIDED_QUEUE, prompt("I told you, no decimals in fares")]
    sessions = product.write("in.jsonl", [*spool(events), {"v": 1}])
    notes = product.write("notes/feedback_a.md", "Never local time.\n").parent
    entry = "feedback_use-pnpm"
    product.git("init", "--quiet", "--bare", "remote.git", cwd=product.root)
    commands = [
        ["run", sessions, "--llm", "--dry-run"],
        ["run", sessions],
        ["adopt", notes, "--user"],
        ["remember", "Never deploy on Fridays.", "--keywords", "deploy"],
        ["remember", "Use pnpm.", "--keywords", "pnpm"],
        ["remember", "", "--keywords", "a"],
        *([name] for name in ("list", "status", "review", "cover", "check", "rebuild", "doctor", "demo", "report")),
        ["search", "--all-projects", "--explain", "cart"],
        ["show", "s1"],
        ["show", "s1", "--around", "cart"],
        ["show", "nothing"],
        ["why", "pnpm"],
        ["backtest", entry, "--keywords", "cart"],
        ["promote", entry],
        ["projects"],
        ["capture"],
        ["enforce", entry, "--deny-command", "pytest", "--yes"],
        ["status"],
        ["share", entry],
        ["check", "--team"],
        ["grant", product.memory / "user" / "feedback_b.md"],
        ["retire", entry],
        ["undo"],
        ["forget", entry],
        ["forget", "--session", "s1"],
        ["sync", "--remote", product.root / "remote.git"],
        ["status"],
        ["completion", "zsh"],
        ["install-instructions", "codex"],
        ["install", "codex"],
        ["uninstall", "codex"],
    ]
    assert {command[0] for command in commands} == COMMANDS.keys() - {"mcp", "setup"}
    names = {
        name for command in commands for name in fields(json.loads(product.call(*command, "--json").stdout), command[0])
    }
    product.write(".claude/projects/-home-dev-shop/c1.jsonl", claude(DECIDED_QUEUE))
    product.write(".claude/projects/-home-dev-shop/memory/feedback_a.md", "Never local time.\n")
    names |= fields(json.loads(product.call("setup", "--yes", "--json").stdout), "setup")
    return names | fields(product.json("share", "--agents-md", cwd=checkout(product, "ferry")), "share")


def offered(product):
    with connected(product) as agent:
        return {
            f"{tool.name}({name}{'' if name in tool.input_schema.get('required', []) else '='})"
            for tool in agent.tools()
            for name in tool.input_schema["properties"] or [""]
        }


def test_all_that_was_released_is_still_there(product):
    options = {
        f"{name} {option}"
        for name in COMMANDS
        for p in cli.get_command(None, name).params
        for option in (*p.opts, *p.secondary_opts)
        if "--" in option
    }
    calls = inspect.getmembers(api.Memory, inspect.isfunction)
    parameters = {f"{name} {at} {p}" for name, call in calls for at, p in enumerate(inspect.signature(call).parameters)}
    now = {"json": printed(product), "options": options, "settings": set(SETTINGS), "mcp": offered(product)}
    now["api"] = parameters | set(api.__all__)
    pinned = {part: set(names) for part, names in json.loads(CONTRACT.read_text()).items()}
    assert {part: names - now[part] for part, names in pinned.items() if names - now[part]} == {}
    if os.environ.get("PIN"):
        CONTRACT.write_text(json.dumps({part: sorted(names) for part, names in now.items()}, indent=0) + "\n")
    else:
        assert now == pinned, "there are new names; pin them with PIN=1"


def test_the_python_api(product):
    memory = api.Memory(product.home)
    changed = memory.run([product.write("in.jsonl", spool(DECIDED_QUEUE))])
    assert memory.notes() == product.notes()
    assert sorted(note["path"] for note in memory.notes()) == changed
    assert memory.search("NATS") == product.search("NATS")
    assert memory.search("NATS", project=product.root) == []
    entry = memory.remember("Use pnpm, never npm.", ["pnpm"], project=product.root)
    assert (entry["state"], memory.search("pnpm", product.root)[0]["path"]) == ("active", entry["path"])
    with pytest.raises(api.RefusedError) as refused:
        memory.remember("Use npm, never pnpm.", ["npm"])
    assert [refusal.rule for refusal in refused.value.refusals] == ["contradiction"]
    with pytest.raises(api.UserError, match="no such file"):
        memory.run("nowhere.jsonl")
