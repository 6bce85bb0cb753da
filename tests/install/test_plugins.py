"""The committed plugins, alone and beside `install`. e2e/plugins.py runs them in the real clients."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from consolidator import __version__
from consolidator.cli.plugin.main import HOOKS_FILES
from consolidator.clients import find_client
from consolidator.home.config import Home
from plugins.generate import generated_files
from tests.product import ROOT

PLUGIN = ROOT / "plugins/consolidator"
ID = "consolidator@consolidator"
PROMPT_EVENTS = {"claude-code": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini-cli": "BeforeAgent"}
HOOKS = {
    "claude-code": PLUGIN / "hooks/claude-code.json",
    "codex": PLUGIN / "hooks/codex.json",
    "gemini-cli": ROOT / "hooks/hooks.json",
}
each_client = pytest.mark.parametrize("name", PROMPT_EVENTS)


@pytest.fixture
def product(product):
    """Its PATH has the plugins' program, and no client."""
    folder = product.root / "bin"
    program = product.write(
        "bin/consolidator-plugin", f'#!/bin/sh\nexec "{sys.executable}" -m consolidator.cli.plugin "$@"'
    )
    program.chmod(0o755)
    for tool in ("sh", "cat", "mkdir", "git"):
        (folder / tool).symlink_to(shutil.which(tool))
    product.env["PATH"] = str(folder)
    return product


def add_plugin(product, name, version=__version__):
    """Writes what the real client does on installing it."""
    if name == "claude-code":
        product.write(".claude/settings.json", json.dumps({"enabledPlugins": {ID: True}}))
        installed = {"version": 2, "plugins": {ID: [{"scope": "user", "version": version}]}}
        product.write(".claude/plugins/installed_plugins.json", json.dumps(installed))
    elif name == "codex":
        product.write(".codex/config.toml", f'[plugins."{ID}"]\nenabled = true\n')
        shutil.copytree(PLUGIN, product.root / ".codex/plugins/cache/consolidator/consolidator" / version)
    else:
        product.write(".gemini/settings.json", "// Mine.\n{}\n")
        product.write(
            ".gemini/extensions/consolidator/gemini-extension.json", (ROOT / "gemini-extension.json").read_text()
        )


def trust_in_codex(product, position="0:0", more=""):
    key = f"{product.root}/.codex/hooks.json:user_prompt_submit:{position}"
    product.write(".codex/config.toml", f'[hooks.state."{key}"]\ntrusted_hash = "sha256:0"\n{more}')


def run_line(product, name, event):
    """The committed command, as the client would run it."""
    line = json.loads(HOOKS[name].read_text())["hooks"][event][0]["hooks"][0]["command"]
    line = re.sub(r"\$\{\w*PLUGIN_ROOT\}", str(PLUGIN), line).replace("${extensionPath}", str(ROOT))
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(product.root), "prompt": "Book the ferry."}
    done = subprocess.run(line, shell=True, input=json.dumps(payload), env=product.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def plugin_records_a_prompt(product, name):
    shutil.rmtree(product.home / "spool", ignore_errors=True)
    event = PROMPT_EVENTS[name]
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(product.root), "prompt": "Book the ferry."}
    done = product.fork("hook", name, event, keys=json.dumps(payload), module="consolidator.cli.plugin").wait()
    assert (done.returncode, done.stderr, product.hook_errors()) == (0, "", "")
    return any((product.home / "spool").glob("*.json"))


def findings(product, name):
    checks = json.loads(product.call("doctor", "--json").stdout)["checks"]
    ours = (found for found in checks if found["check"].startswith(name) and found["check"] != f"{name} events")
    return {found["check"].removeprefix(f"{name} "): found["status"] for found in ours}


def test_the_committed_files_are_what_the_tables_give():
    stale = [path for path, text in generated_files().items() if (ROOT / path).read_text("utf-8") != text]
    assert not stale, "run `make plugins`"


@each_client
def test_the_quick_look_reads_the_file_that_install_writes(name, tmp_path):
    client, (variable, default, file) = find_client(name), HOOKS_FILES[name]
    moved = Home.from_environment({"HOME": str(tmp_path), variable: str(tmp_path / "moved")})
    assert client.folder(moved) / client.hooks_file == tmp_path / "moved" / file
    usual = Home.from_environment({"HOME": str(tmp_path)})
    assert client.folder(usual) / client.hooks_file == tmp_path / default.lstrip("~/") / file


@each_client
def test_the_committed_line_reminds(product, name):
    product.remember("Book a week ahead.", "--user")
    assert (
        "Book a week ahead." in run_line(product, name, PROMPT_EVENTS[name])["hookSpecificOutput"]["additionalContext"]
    )


@each_client
def test_without_the_program_no_hook_fails_and_one_says_so_once(product, name):
    (product.root / "bin/consolidator-plugin").unlink()
    answers = [run_line(product, name, event) for event in [*find_client(name).kinds] * 2]
    (answer,) = filter(None, answers)
    assert list(answer) == ["systemMessage"] and "cannot start consolidator-plugin" in answer["systemMessage"]


def test_a_notice_that_cannot_be_remembered_is_not_given(product):
    product.write("bin/consolidator-plugin", "#!/no/such/python\n")
    product.write(".local", "a file, so that no folder can be made in it")
    assert run_line(product, "gemini-cli", "BeforeAgent") == {}


@pytest.mark.parametrize("name", ["claude-code", "gemini-cli"])
def test_the_hook_stands_aside_only_while_that_of_install_can_run(product, name):
    add_plugin(product, name)
    assert "also has the consolidator plugin" in product.ok("install", name).stdout
    assert not plugin_records_a_prompt(product, name)
    assert findings(product, name)["plugin"] == "note"

    path = next(product.root.glob(".*/settings.json"))
    wired = path.read_text()
    path.write_text(wired.replace("/consolidator-hook", "/gone/consolidator-hook"))
    assert plugin_records_a_prompt(product, name)
    path.write_text(wired.replace(PROMPT_EVENTS[name], "AnotherEvent"))
    assert plugin_records_a_prompt(product, name)
    path.write_text(wired[:-9])
    assert plugin_records_a_prompt(product, name)

    path.write_text(wired)
    assert "still has the consolidator plugin" in product.ok("uninstall", name).stdout
    assert plugin_records_a_prompt(product, name)


@pytest.mark.parametrize(
    ("name", "removal", "is_listed_twice"),
    [
        ("claude-code", f"claude plugin uninstall {ID}", True),
        ("codex", f"codex plugin remove {ID}", True),
        ("gemini-cli", "gemini extensions uninstall consolidator", False),
    ],
)
def test_with_both_doctor_says_how_to_keep_one(product, name, removal, is_listed_twice):
    add_plugin(product, name)
    product.ok("install", name)
    said = product.ok("doctor").stdout
    assert f"`{removal}`" in said and ("skills are listed a second time" in said) == is_listed_twice
    assert f"`consolidator uninstall {name}` and then `consolidator install`" in said

    product.ok("uninstall", name)
    product.ok("install")
    assert set(findings(product, name)) - {"trust"} == {"plugin"}
    assert not list(product.root.glob(".*/skills/*/SKILL.md"))


def test_a_plugin_that_cannot_start_is_not_offered_as_the_one_to_keep(product):
    add_plugin(product, "claude-code")
    (product.root / "bin/consolidator-plugin").unlink()
    said = product.ok("install").stdout
    assert "remove the plugin" in said and "consolidator uninstall" not in said


def test_in_codex_the_hook_stands_aside_only_for_one_that_is_trusted(product):
    product.write(".codex/hooks.json", json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "mine"}]}]}}))
    product.ok("install", "codex")
    trust_in_codex(product, "0:0")
    assert plugin_records_a_prompt(product, "codex")
    trust_in_codex(product, "1:0")
    assert not plugin_records_a_prompt(product, "codex")
    trust_in_codex(product, "1:0", "enabled = false\n")
    assert plugin_records_a_prompt(product, "codex")


def tools_of_the_plugins_server(product):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with product.start("mcp", "claude-code", launcher=("-m", "consolidator.cli.plugin")) as server:
        for number, (method, parameters) in enumerate([("initialize", hello), ("tools/list", {})]):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            answer = json.loads(server.stdout.readline())
    return [tool["name"] for tool in answer["result"]["tools"]]


@pytest.mark.slow
def test_the_server_has_no_tools_beside_that_of_install(product):
    assert "memory_search" in tools_of_the_plugins_server(product)
    product.ok("install", "claude-code")
    assert tools_of_the_plugins_server(product) == []


@each_client
def test_a_client_with_the_plugin_gets_only_the_snippet(product, name):
    add_plugin(product, name)
    trust = {"trust": "note"} if name == "codex" else {}
    assert findings(product, name) == {"plugin": "ok", "routing snippet": "note", **trust}
    done = product.json("install")
    assert [change["about"] for change in done["changes"]] == ["routing snippet"]
    assert "from the consolidator plugin" in done["advice"][0]
    assert findings(product, name) == {"plugin": "ok", **trust}


def test_setup_leaves_the_rest_to_the_plugin(product):
    add_plugin(product, "claude-code")
    assert "from the consolidator plugin" in " ".join(product.ok("setup", "--yes").stdout.split())
    assert (product.root / ".claude/CLAUDE.md").exists()
    assert "hooks" not in (product.root / ".claude/settings.json").read_text()


def test_a_plugin_that_cannot_find_the_program_is_a_problem_that_install_mends(product):
    add_plugin(product, "claude-code")
    (product.root / "bin/consolidator-plugin").unlink()
    assert findings(product, "claude-code")["plugin"] == "problem"
    product.ok("install")
    assert findings(product, "claude-code")["hooks"] == "ok"


def test_doctor_notes_a_plugin_of_another_version(product):
    add_plugin(product, "codex", version="0.0.1")
    assert "it is version 0.0.1" in product.ok("doctor").stdout


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("claude-code", ".claude/settings.json", json.dumps({"enabledPlugins": {ID: False}})),
        ("claude-code", ".claude/plugins/installed_plugins.json", '{"plugins": 7'),
        ("codex", ".codex/config.toml", f'[plugins."{ID}"]\nenabled = false\n'),
        ("gemini-cli", ".gemini/extensions/extension-enablement.json", '{"consolidator": {"overrides": ["!HOME/*"]}}'),
    ],
)
def test_a_plugin_that_is_off_or_unreadable_does_not_count(product, name, file, text):
    add_plugin(product, name)
    product.write(file, text.replace("HOME", str(product.root)))
    assert findings(product, name) == {"hooks": "note"}
