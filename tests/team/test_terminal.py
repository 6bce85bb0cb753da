"""The questions that the team scope asks on a terminal."""

import pytest

from tests.review.test_screen import MENU, at_the_terminal
from tests.team.rules import PNPM, accept, put, waiting

pytestmark = pytest.mark.slow


def test_one_key_accepts_or_rejects_a_team_rule_and_none_edits_it(product, repo):
    put(repo, name="a.md")
    put(repo, "Commit the lockfile after each install.", "b.md")
    shown = at_the_terminal(product, (MENU, b"a"), (MENU, b"r"), cwd=repo)
    assert "[e]dit" not in shown and not waiting(product, repo)
    assert [note["reminder"] for note in product.json("list", "--kind", "feedback", cwd=repo)] == [PNPM]


def test_agents_md_changes_only_after_a_yes(product, repo):
    put(repo)
    accept(product, repo)
    for answer in (b"no\n", b"y\n"):
        assert not (repo / "AGENTS.md").exists()
        assert PNPM in at_the_terminal(product, (b"[y/N]", answer), command="share --agents-md", cwd=repo)
    assert PNPM in (repo / "AGENTS.md").read_text()
