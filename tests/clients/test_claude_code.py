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


def test_adopt_offers_the_folders_that_the_users_settings_name(product):
    for name in ("everywhere", "shop", "pulled"):
        product.write(f"notes/{name}/MEMORY.md", "- The north pier closes in winter\n")
    product.write(".claude/settings.json", "\ufeff" + json.dumps({"autoMemoryDirectory": "~/notes/everywhere"}))
    product.write("shop/.claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/notes/shop"}))
    product.write("shop/.claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes/pulled"}))
    offers = product.json("adopt", cwd=product.root / "shop")
    projects = {offer["path"].rpartition("/")[2]: offer["candidates"] for offer in offers}
    assert projects.keys() == {"everywhere", "shop"}
    assert projects["everywhere"] == [] and "shop" in projects["shop"][0]
    for broken in ("{", "[]", '{"autoMemoryDirectory": "notes/shop"}', '{"autoMemoryDirectory": "~"}'):
        product.write(".claude/settings.json", broken)
        assert product.json("adopt") == []
