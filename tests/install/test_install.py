import json
import plistlib
import stat
import subprocess

import pytest

from consolidator.home.config import Home
from consolidator.install.nightly import Nightly
from tests.product import Product

MINE = '{\n\t"colour": "青", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}\n}'


@pytest.fixture
def product(tmp_path):
    """Its paths hold spaces, and its PATH only what a test puts there: never the real clients or schedulers."""
    product = Product(tmp_path.resolve() / "a user's home")
    product.env["PATH"] = str(product.root / "bin")
    return product


def users_files(product):
    paths = (path for folder in (".claude", ".codex", ".config") for path in (product.root / folder).rglob("*"))
    return {path: path.read_bytes() for path in paths if path.is_file() and "before-consolidator" not in path.name}


def fake(product, name, script):
    product.write(f"bin/{name}", f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n").chmod(0o755)


def test_install_twice_then_uninstall_leaves_everything_else_alone(product):
    settings = product.write(".claude/settings.json", MINE)
    product.write(".claude/CLAUDE.md", "# Mine\r\n")
    (product.root / ".codex").mkdir()
    before = users_files(product)
    assert '+\t\t"SessionStart"' in product.ok("install", "--dry-run").stdout
    assert users_files(product) == before

    assert "trust" in product.ok("install").stdout
    installed = users_files(product)
    assert len(installed) == 9
    assert settings.with_name("settings.json.before-consolidator").read_text() == MINE
    assert json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"] == "echo mine"
    assert product.json("install")["changes"] == []
    assert users_files(product) == installed

    product.ok("uninstall")
    assert users_files(product) == before
    assert settings.with_name("settings.json.before-consolidator").read_text() == MINE


def test_settings_added_after_the_install_survive_the_uninstall(product):
    product.ok("install", "claude-code")
    path = product.root / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "echo mine"})
    path.write_text(json.dumps({**settings, "theme": "dark"}))
    product.ok("uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "echo mine"}]}]}, "theme": "dark"}


@pytest.mark.parametrize("text", ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"Stop": [{"hooks": 5}]}}'])
def test_a_file_that_does_not_parse_stops_everything(product, text):
    product.write(".claude/settings.json", MINE)
    product.write(".codex/hooks.json", text)
    before, done = users_files(product), product.call("install")
    assert (done.returncode, "hooks.json" in done.stderr, users_files(product)) == (1, True, before)


def test_a_link_and_its_mode_are_kept(product):
    target = product.write("dotfiles/settings.json", MINE)
    target.chmod(0o600)
    link = product.write(".claude/other", "").with_name("settings.json")
    link.symlink_to(target)
    product.ok("install")
    assert (link.is_symlink(), "consolidator-hook" in target.read_text()) == (True, True)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_the_wired_command_works_with_no_environment_and_doctor_sees_it(product):
    assert "No client was found" in product.call("install").stderr
    product.ok("install", "codex")
    path = product.root / ".codex/hooks.json"
    command = json.loads(path.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": "/", "last_assistant_message": "Done"})
    subprocess.run(["/bin/sh", "-c", command], input=payload, text=True, env={"HOME": str(product.root)}, check=True)
    checks = {check["check"]: check for check in product.json("doctor")["checks"]}
    assert checks["codex events"]["message"].startswith("last delivered 20")
    assert [checks[name]["status"] for name in ("codex hooks", "codex trust", "claude-code events")] == [
        "ok",
        "note",
        "note",
    ]

    path.write_text(path.read_text().replace("/consolidator-hook", "/gone/consolidator-hook"))
    assert "which is gone" in product.call("doctor").stdout
    product.ok("install")
    assert product.json("doctor")["ok"]
    assert len(json.loads(path.read_text())["hooks"]["Stop"]) == 1


def test_nightly_with_cron(product):
    table = product.write("crontab", "0 1 * * * echo mine\n")
    fake(product, "crontab", 'if [ "$1" = -l ]; then cat "$HOME/crontab"; else cat > "$HOME/crontab"; fi')
    for _ in range(2):
        product.ok("install", "--nightly")
    _, line = table.read_text().splitlines()
    subprocess.run(["/bin/sh", "-c", line.split(" ", 5)[5]], env={"HOME": str(product.root)}, check=True)
    assert (product.home / "consolidator.sqlite3").exists()
    product.ok("uninstall")
    assert table.read_text() == "0 1 * * * echo mine\n"


def test_nightly_with_systemd(product):
    assert "no systemd user session and no crontab" in product.call("install", "--nightly").stderr
    fake(product, "systemctl", 'echo "$@" >> "$HOME/calls"')
    product.ok("install", "--nightly")
    assert (
        f'"CONSOLIDATOR_HOME={product.home}"'
        in (product.root / ".config/systemd/user/consolidator.service").read_text()
    )
    product.ok("uninstall")
    assert users_files(product) == {}
    calls = (product.root / "calls").read_text().splitlines()
    assert calls[-2:] == ["--user enable --now consolidator.timer", "--user disable --now consolidator.timer"]


def test_nightly_with_launchd(product):
    fake(product, "launchctl", "exit 0")
    nightly = Nightly(Home.from_environment(product.env), product.env, "darwin")
    nightly.apply(nightly.plan(True), True)
    (agent,) = product.root.glob("Library/LaunchAgents/*")
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"][-1] == "run"
