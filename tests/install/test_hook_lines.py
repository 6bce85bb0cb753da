"""The line that starts a hook, in each shell that a client may give it to."""

import json
import shlex
import subprocess

import pytest

from consolidator.clients import find_client
from consolidator.home.config import Home
from consolidator.install.hook_line import hook_line, words_of
from consolidator.install.hook_wiring import hooks_part, installed_commands


def test_gemini_is_not_blocked_once_the_program_is_gone(tmp_path):
    line = hook_line(find_client("gemini"), [str(tmp_path / "consolidator-hook"), "gemini-cli"], "linux")
    done = subprocess.run(line, shell=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_an_upgrade_keeps_the_users_wrapper_before_geminis_hook(product):
    product.ok("install", "gemini")
    path = product.root / ".gemini/settings.json"
    wrapped = path.read_text().replace('"command": "', '"command": "nice ', 1)
    path.write_text(wrapped.replace(" 2>/dev/null || true", ""))
    product.ok("install", "gemini")
    assert path.read_text() == wrapped


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_the_line_that_codex_trusts_stays_as_it_was(platform):
    words = ["/opt/my tools/consolidator-hook", "codex"]
    assert hook_line(find_client("codex"), words, platform) == shlex.join(words)


@pytest.mark.parametrize(
    ("folder", "start"),
    [
        ("C:\\Users\\太郎", "C:/Users/太郎/consolidator-hook.exe codex"),
        ("C:\\Ann O'Neil $x\u2019", "& 'C:/Ann O''Neil $x\u2019\u2019/consolidator-hook.exe' 'codex'"),
    ],
)
def test_on_windows_the_program_is_bare_or_called_with_the_operator(folder, start):
    line = hook_line(find_client("codex"), [f"{folder}\\consolidator-hook.exe", "codex"], "win32")
    assert line == start
    assert words_of(line) == [folder.replace("\\", "/") + "/consolidator-hook.exe", "codex"]


def test_claude_code_is_told_when_a_line_is_for_powershell(tmp_path):
    client = find_client("claude")
    home = Home.from_environment({"HOME": str(tmp_path), "CONSOLIDATOR_HOME": str(tmp_path / "my store")})
    part = hooks_part(client, home, "win32")
    text = part.added(hooks_part(client, home, "linux").added(None))
    (handler,) = json.loads(text)["hooks"]["Stop"][0]["hooks"]
    assert handler["shell"] == "powershell" and handler["command"].startswith("& '")
    assert installed_commands(client, part.path, text)[0][-1] == str(home.root)
    assert part.added(text) == text and "consolidator" not in (part.removed(text) or "")
