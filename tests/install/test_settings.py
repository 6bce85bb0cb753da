"""Other people's settings, as they are really saved."""

import json
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidator.errors import UserError
from consolidator.home.config import Home
from consolidator.install import jsonc
from consolidator.install.routing import install_routing
from tests.product import FIXTURES

GEMINI, OPENCODE, CODEX = ".gemini/settings.json", ".config/opencode/opencode.jsonc", ".codex/config.toml"
SAVED = {
    "comments": (GEMINI, '// mine\n{\n  "url": "http://a/*b*/", /* c */\n  "mcpServers": {"x": {}} // last\n}\n'),
    "bom-and-crlf": (GEMINI, '\ufeff{\r\n\t"hooks": {},\r\n\t"n": 1.50\r\n}'),
    "only-a-comment": (GEMINI, "// nothing yet"),
    "trailing-commas": (OPENCODE, '{\n  "mcp": {\n    "x": {"type": "local",}, // mine\n  },\n}\n'),
    "history": (".claude.json", '{"history": ["cut \\ud83d"], "id": 1e400}'),
    "flat-hooks": (".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "echo mine"}]}}'),
    "named-hooks": (".gemini/config/hooks.json", '{"mine": {"enabled": false, "Stop": [{"command": "echo"}]}}'),
    "toml": (CODEX, '\ufeff# mine\r\n[mcp_servers.x]\r\ncommand = "x" # why\r\n\r\n# about y\r\n[y]\r\nz = 1'),
    "toml-inline": (CODEX, 'mcp_servers = {x = {command = "x"}} # mine\n'),
    "toml-dotted": (CODEX, 'mcp_servers.x.command = "x"\n'),
}


@pytest.fixture(autouse=True)
def no_real_clients(product):
    product.env["PATH"] = ""
    (product.root / ".claude").mkdir()


@pytest.mark.slow
@pytest.mark.parametrize("keeps_backup", [True, False])
@pytest.mark.parametrize(("name", "text"), SAVED.values(), ids=SAVED)
def test_every_character_of_the_users_stays(product, name, text, keeps_backup):
    path = product.write(name, text)
    product.ok("install")
    installed = iter(path.read_bytes().decode())
    assert all(character in installed for character in text)
    assert b"consolidator" in path.read_bytes()
    assert product.json("install")["changes"] == []
    assert product.json("doctor")["ok"]
    if not keeps_backup:
        path.with_name(f"{path.name}.before-consolidator").unlink()
    product.ok("uninstall")
    left = path.read_bytes().decode()
    assert left == text if keeps_backup else "consolidator" not in left and left.count("mine") == text.count("mine")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (GEMINI, '{"a": 1,}', "not valid JSON"),
        (".claude.json", "// no\n{}", "not valid JSON"),
        (".claude.json", '{"mcpServers": []}', "`mcpServers` is not a table"),
        (".claude.json", '{"mcpServers": {"consolidator": {"command": "theirs"}}}', "another MCP server"),
        (CODEX, "model = ", "not valid TOML"),
        (CODEX, "mcp_servers = 1", "`mcp_servers` is not a table"),
        (".pi/agent/extensions/consolidator.ts", "export default () => {}", "was not written by"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_stops_everything(product, name, text, cause):
    path = product.write(name, text)
    done = product.call("install")
    assert (done.returncode, f"{path}" in done.stderr, cause in done.stderr) == (1, True, True)
    product.call("uninstall")
    assert (path.read_text(), list((product.root / ".claude").iterdir())) == (text, [])


def test_what_is_added_to_linked_files_after_the_install_survives(product):
    toml, settings = product.write("dotfiles/codex.toml", "a = 1\n"), product.write(GEMINI, "{}")
    (product.root / ".codex").mkdir()
    (product.root / CODEX).symlink_to(toml)
    product.ok("install")
    moved = toml.read_text().replace("/bin/", "/gone/")
    toml.write_text(moved + "startup_timeout_sec = 30\n\n# about y\n[y]\nz = 1\n")
    settings.write_text(settings.read_text().replace('"hooks": {', '// a note\n"hooks": {', 1))
    product.ok("install")
    assert tomllib.loads(toml.read_text())["mcp_servers"]["consolidator"]["startup_timeout_sec"] == 30
    assert "/gone/" not in toml.read_text()
    product.ok("uninstall")
    assert (product.root / CODEX).is_symlink()
    assert toml.read_text() == "a = 1\n\n# about y\n[y]\nz = 1\n"
    assert settings.read_text().split() == ["{", "//", "a", "note", "}"]


def test_an_install_by_the_first_release_is_upgraded_in_place(product):
    """Codex trusts a hook by its text and position, so neither may change."""
    program = str(Path(sys.executable).parent)
    for name, text in json.loads((FIXTURES / "first-install.json").read_text("utf-8")).items():
        product.write(name, text.replace("$BIN", program).replace("$HOME", str(product.root)))
    hooks = [product.root / name for name in (".codex/hooks.json", ".claude/settings.json")]
    before = [json.loads(path.read_text())["hooks"] for path in hooks]
    assert "problem  codex MCP server" in product.call("doctor").stdout
    product.ok("install")
    after = [json.loads(path.read_text())["hooks"] for path in hooks]
    assert all(events.pop("SubagentStart") for events in after)
    claudes_tools = before[1]["PreToolUse"][0]
    claudes_tools["matcher"] = claudes_tools["matcher"].replace("Bash|", "Bash|PowerShell|")
    assert after == before
    assert product.json("doctor")["ok"]
    assert (product.root / ".claude/CLAUDE.md").read_text().count("memory_search") == 1
    product.ok("uninstall")
    left = {path.name: path.read_text() for path in product.root.glob(".c*/**/*") if path.is_file()}
    mine = {"settings.json": '{"theme":   "dark"}', "CLAUDE.md": "# Mine\n"}
    assert left == mine | {f"{name}.before-consolidator": text for name, text in mine.items()}


def test_the_default_home_is_not_named_and_moved_folders_are_followed(product):
    moved = {name: str(product.root / name) for name in ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")}
    product.ok("install", "claude", "gemini", "opencode", CONSOLIDATOR_HOME="", **moved)
    for name in ("CLAUDE_CONFIG_DIR/.claude.json", "GEMINI_CLI_HOME/.gemini/settings.json"):
        assert json.loads((product.root / name).read_text())["mcpServers"]["consolidator"]["args"] == ["mcp"]
    assert (product.root / "XDG_CONFIG_HOME/opencode/plugins/consolidator.js").exists()
    assert product.call("install", "emacs").returncode == 2


def test_doctor_sees_hooks_that_are_switched_off(product):
    product.write(GEMINI, '{"hooksConfig": {"enabled": false}}')
    product.ok("install")
    assert "problem  gemini-cli hooks: `hooksConfig.enabled: false`" in product.call("doctor").stdout


def test_opencode_goes_on_reading_the_rules_written_for_claude_code(product):
    product.write(".claude/CLAUDE.md", "# Mine\n")
    product.ok("install", "opencode", "claude-code")
    assert not (product.root / ".config/opencode/AGENTS.md").exists()


def test_routing_alone_touches_no_hooks_and_a_project_only_for_a_named_client(product):
    home, project = Home.from_environment(product.env), product.root / "shop"
    (product.root / ".cursor").mkdir()
    assert len(install_routing(home, "", project)) == 5
    assert (install_routing(home, "", project), project.exists()) == (["Nothing to change."], False)
    assert not list(product.root.glob(".*/*.json"))
    install_routing(home, "cursor", project)
    rule = project / ".cursor/rules/consolidator.mdc"
    assert "memory_search" in rule.read_text() and str(product.root) not in rule.read_text()
    product.ok("uninstall", cwd=project)
    assert not rule.exists()
    with pytest.raises(UserError, match="no client 'emacs'"):
        install_routing(home, "emacs", project)


WORDS = st.sampled_from(["a", "b", "//", '"', "},", "/*", "\\"])
VALUES = st.recursive(WORDS | st.none(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8)
TABLES = st.dictionaries(WORDS, VALUES)


@pytest.mark.slow
@given(TABLES, TABLES, st.sampled_from(["\n", " // a, b]\n", " /* } */ "]))
def test_any_change_to_commented_json_reads_back(old, new, gap):
    text = json.dumps(old, indent=1).replace("\n", gap)
    assert jsonc.parse(jsonc.rewritten(text, old, new), comments=True) == new
