"""The routing snippet goes in the one instruction file that a client reads, and hides none of the user's."""

import pytest

OWN = "Answer briefly.\n"
FILES = [("pi", ".pi/agent/CLAUDE.md"), ("pi", ".pi/agent/AGENTS.override.md"), ("codex", ".codex/AGENTS.override.md")]


@pytest.mark.parametrize(("client", "name"), FILES)
def test_the_snippet_joins_the_users_rules_and_a_file_that_held_only_it_goes(product, client, name):
    product.ok("install", client)
    own = product.write(name, OWN)
    assert own.with_name("AGENTS.md").exists()
    product.ok("install", client)
    assert own.read_text().startswith(OWN) and "memory_search" in own.read_text()
    assert not own.with_name("AGENTS.md").exists()
    product.ok("uninstall", client)
    assert own.read_text() == OWN


def test_an_empty_override_stays_empty_and_uninstall_finds_a_snippet_that_is_no_longer_read(product):
    usual, override = product.write(".codex/AGENTS.md", OWN), product.write(".codex/AGENTS.override.md", "")
    product.ok("install", "codex")
    assert "memory_search" in usual.read_text() and override.read_text() == ""
    override.write_text("For today, answer at length.\n")
    product.ok("uninstall", "codex")
    assert usual.read_text() == OWN
