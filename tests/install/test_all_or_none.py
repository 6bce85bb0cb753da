import json

import pytest

from tests.faults.injected import read_only


def files(product):
    paths = [path for top in product.root.glob(".claude*") for path in (top, *top.rglob("*"))]
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_client_with_a_file_that_cannot_be_changed_is_left_whole_and_the_others_are_done(product, command):
    product.write(".claude/settings.json", b'{\r\n  "theme": "dark"\r\n}').chmod(0o640)
    instructions = product.write("dotfiles/mine.md", "# Mine\n")
    (product.root / ".claude/CLAUDE.md").symlink_to(instructions)
    if command == "uninstall":
        product.ok("install", "claude-code", "codex")
    before = files(product)
    done = product.call(command, "claude-code", "codex", "--json", fault=read_only(instructions.parent))
    assert done.returncode == 1
    assert "CLAUDE.md" in done.stderr and str(instructions) in done.stderr
    assert files(product) == before
    assert json.loads(done.stdout)["clients"] == ["codex"]
    assert (product.root / ".codex/AGENTS.md").exists() == (command == "install")
