"""What hooks keep between events is made again after an upgrade, also if the version number stays the same."""

import shutil
from pathlib import Path

import pytest

import consolidator
from tests.checkouts import checkout
from tests.mcp_client import connected


def upgraded(product, module, old, new):
    """The environment for a copy of the program in which one file has changed."""
    copy = product.root / "upgraded"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(Path(consolidator.__file__).parent, copy / "consolidator")
    file = copy / "consolidator" / module
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    return {"PYTHONPATH": str(copy)}


def test_the_brief_is_worded_by_the_new_program(product):
    folder = checkout(product, "ferry")
    product.remember("Use pnpm, never npm.", keywords="pnpm, npm", cwd=folder)
    assert "More: " in product.context("SessionStart", cwd=str(folder), session_id="before", source="startup")
    product.env.update(upgraded(product, "recall/brief.py", "More: ", "Read on: "))
    assert "Read on: " in product.context("SessionStart", cwd=str(folder), session_id="after", source="startup")


def test_a_path_that_the_new_program_ignores_is_not_spooled(product):
    def spooled_after_reading(content):
        call = {"tool_name": "Bash", "tool_input": {"command": "cat .harbourrc"}, "tool_response": {"stdout": content}}
        product.context("PostToolUse", **call)
        return "".join(file.read_text() for file in product.home.glob("spool/*"))

    assert "first berth" in spooled_after_reading("first berth")
    product.env.update(upgraded(product, "privacy/ignore.py", '".netrc"', '".harbourrc"'))
    assert "second berth" not in spooled_after_reading("second berth")


@pytest.mark.slow
def test_a_server_from_before_the_upgrade_leaves_no_brief_for_the_new_program(product):
    folder = checkout(product, "ferry")
    product.remember("Use pnpm, never npm.", keywords="pnpm, npm", cwd=folder)
    product.env.update(upgraded(product, "recall/brief.py", "More: ", "See: "))
    assert "See: " in product.context("SessionStart", cwd=str(folder), session_id="before", source="startup")
    with connected(product, env=product.env) as agent:
        agent.ok("search", query="pnpm")
        upgraded(product, "recall/brief.py", "More: ", "Read on: ")
        agent.ok("consolidate")
    assert "Read on: " in product.context("SessionStart", cwd=str(folder), session_id="after", source="startup")


@pytest.mark.slow
def test_a_server_whose_files_are_gone_asks_to_be_started_again(product):
    product.remember("Use pnpm, never npm.", keywords="pnpm, npm")
    environment = upgraded(product, "recall/brief.py", "More: ", "Read on: ")
    with connected(product, env=product.env | environment) as agent:
        shutil.rmtree(environment["PYTHONPATH"])
        assert "Start it again" in agent.error("consolidate")
    assert not (product.home / "check-due").exists()
