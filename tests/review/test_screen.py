import os
import pty
import select
import subprocess
import sys
import termios
import time

import pytest

from tests.review.rules import FARES, HISTORY, SQUASH, TIDES, proposals

MENU = b"[q]uit"


def at_the_terminal(product, *steps, command="review", cwd=None):
    """Types each step's keys once its text is on the screen. Returns all that was shown."""
    screen, terminal = pty.openpty()
    arguments = [sys.executable, "-m", "consolidator", *command.split()]
    shown = b""
    with subprocess.Popen(
        arguments, env=product.env, stdin=terminal, stdout=terminal, stderr=terminal, cwd=cwd or product.root
    ) as process:
        try:
            for text, keys in steps:
                start = len(shown)
                while text not in shown[start:]:
                    assert select.select([screen], [], [], 60)[0], shown
                    shown += os.read(screen, 4096)
                # A key is read in raw mode, and entering it discards what was typed before.
                while len(keys) == 1 and termios.tcgetattr(terminal)[3] & termios.ICANON:
                    time.sleep(0.01)
                os.write(screen, keys)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    return shown.decode()


def test_a_proposal_is_edited_in_place(product):
    if "libedit" in pytest.importorskip("readline").__doc__:
        pytest.skip("libedit starts with an empty line")
    proposals(product, HISTORY)
    at_the_terminal(
        product,
        (MENU, b"e"),
        (b"reminder: Keep every", b"\x01Always \x04k\n"),
        (b"keywords: rebase, commits", b", merging\n"),
        (b"triggers: gh", b"\x15\n"),
        (MENU, b"c"),
        (MENU, b"a"),
    )
    (entry,) = product.notes("feedback")
    assert (entry["state"], entry["project"]) == ("active", None)
    assert entry["reminder"] == "Always keep every commit when merging a branch."
    assert (entry["keywords"], entry["triggers"]) == (["rebase", "commits", "merging"], [])


def test_one_key_merges_and_one_rejects_the_rest(product):
    proposals(product, SQUASH, TIDES, FARES, HISTORY, ("Paint the piers blue.", "piers", "", "2026-03-01"))
    shown = at_the_terminal(
        product,
        (MENU, b"m"),
        (b"[b]ack", b"1"),
        (MENU, b"s"),
        (MENU, b"r"),
        (MENU, b"x"),
        (b"[y/N]", b"n"),
        (MENU, b"x"),
        (b"2 proposals? [y/N]", b"y"),
    )
    assert f"[1] {HISTORY[0]}" in shown and "[2]" not in shown
    assert "in 2 sessions" in shown
    assert [entry["reminder"] for entry in product.notes("feedback")] == [TIDES[0]]
    product.ok("undo")
    assert product.states() == ["proposed"] * 3


def test_a_rule_that_a_run_announces_on_the_terminal_is_not_announced_again(product):
    product.context("UserPromptSubmit", prompt="From now on, never use npm.")
    at_the_terminal(product, (b"To take it back: consolidator forget", b""), command="run")
    assert not (product.home / "hooks" / "untold").exists()
