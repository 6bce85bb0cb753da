"""Claude Code's PowerShell tool, and the memory folders that its settings name."""

import json
import re


def test_a_powershell_command_gets_its_reminder(product):
    product.remember("Never force-push.", "--user", "--triggers", "git push --force")
    assert product.context("PreToolUse", tool_name="PowerShell", tool_input={"command": "Get-Date"}) == ""
    shown = product.context("PreToolUse", tool_name="PowerShell", tool_input={"command": "git push --force"})
    assert "Never force-push." in shown
    product.ok("install", "claude-code")
    (group,) = json.loads((product.root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    assert re.fullmatch(group["matcher"], "PowerShell")
