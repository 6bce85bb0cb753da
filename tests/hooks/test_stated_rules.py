"""A client is not reminded of what it reads in the project's own instruction file."""

import pytest

RULE = "Use pnpm, never npm."


@pytest.fixture
def instructions(product):
    file = product.write("ferry/CLAUDE.md", "# Ferry\n\n@docs/tools.md\n")
    product.git("init", cwd=file.parent)
    product.remember(RULE, "--triggers", "npm install", keywords="pnpm, npm", cwd=file.parent)
    product.remember("Moor twice.", keywords="mooring", cwd=file.parent)
    return product.write("ferry/docs/tools.md", "- Always use `pnpm` instead of `npm`.\n")


def told(product, event, session, client="claude-code", **fields):
    return product.context(event, client, session_id=session, cwd=str(product.root / "ferry"), **fields)


def prompted(product, session, client="claude-code"):
    return told(product, "UserPromptSubmit", session, client, prompt="Install it with npm")


def test_only_the_client_that_loads_the_file_is_spared_the_rule(product, instructions):
    brief = told(product, "SessionStart", "a")
    assert "Moor twice." in brief and RULE not in brief + prompted(product, "a")
    assert RULE in told(product, "PreToolUse", "a", tool_name="Bash", tool_input={"command": "npm install"})
    assert RULE in told(product, "SessionStart", "b", "codex")
    assert RULE in prompted(product, "c", "codex")


def test_the_rule_comes_back_as_soon_as_its_line_is_gone(product, instructions):
    product.ok("run")
    assert RULE not in prompted(product, "a")
    assert product.states() == ["active", "active"]
    instructions.write_text("- Be kind.\n")
    assert RULE in prompted(product, "a")
    assert RULE in told(product, "SessionStart", "b")


def test_a_damaged_cache_costs_only_a_reminder(product, instructions):
    product.ok("run")
    (cache,) = product.home.glob("hooks/stated/claude-code-*")
    assert b"pnpm" not in cache.read_bytes()
    cache.write_bytes(b"\0damaged")
    assert RULE in prompted(product, "a")
    assert RULE not in told(product, "SessionStart", "b") + prompted(product, "b")
