"""The lines that `install` writes on Windows, in a real PowerShell: `make test-powershell`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from consolidator.clients import find_client
from consolidator.install.hook_line import hook_line
from tests.product import Product

pytestmark = [pytest.mark.slow, pytest.mark.powershell]

AWKWARD = "Ann O'Neil\u2019s $HOME `x` (太郎); & 100%"
PROMPT = "フェリーを予約して: book the ferry"


def in_powershell(line, product, payload):
    program = shutil.which("pwsh")
    assert program, "pwsh is not on the PATH"
    environment = {**product.env, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    del environment["CONSOLIDATOR_HOME"]  # so that only `--home` can name it
    command = [program, "-NoProfile", "-NonInteractive", "-Command", line]
    data = json.dumps(payload, ensure_ascii=False).encode()
    return subprocess.run(command, input=data, env=environment, cwd=product.root, capture_output=True, timeout=120)


@pytest.mark.parametrize(
    ("name", "event", "folder"),
    [
        ("claude-code", "UserPromptSubmit", AWKWARD),
        ("codex", "UserPromptSubmit", AWKWARD),
        ("gemini-cli", "BeforeAgent", AWKWARD),
        ("codex", "UserPromptSubmit", "太郎"),
    ],
    ids=["claude-quoted", "codex-quoted", "gemini-quoted", "bare"],
)
def test_the_hook_gets_its_arguments_and_its_input_and_is_heard(tmp_path, name, event, folder):
    product = Product(tmp_path.resolve() / folder)
    product.remember("フェリーは一週間前に予約する。", "--user")
    program = product.root / "consolidator-hook"
    program.symlink_to(Path(sys.executable).with_name("consolidator-hook"))
    line = hook_line(find_client(name), [str(program), name, "--home", str(product.home)], "win32")
    assert line.startswith("& '") == (folder == AWKWARD)

    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(product.root), "prompt": PROMPT}
    done = in_powershell(line, product, payload)
    assert done.returncode == 0, done.stderr
    assert "フェリーは一週間前に予約する。" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    events = [json.loads(path.read_text()) for path in (product.home / "spool").glob("*.json")]
    assert [event["text"] for event in events if event["kind"] == "prompt"] == [PROMPT]


def test_a_program_that_is_gone_gives_the_status_that_gemini_takes_for_a_warning(product):
    line = hook_line(find_client("gemini"), [str(product.root / AWKWARD / "consolidator-hook"), "gemini-cli"], "win32")
    done = in_powershell(line, product, {})
    assert done.returncode == 1 and b"consolidator-hook" in done.stderr
