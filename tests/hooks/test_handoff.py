import subprocess

import pytest

from consolidator.extract.commands import is_project_command
from tests.builders import FIXED_TEST, bash, edit, prompt, reply, spool, tool

MIGRATING = [
    prompt("Triage the open tickets of the harbour office"),
    reply("Three tickets are open, and none of them is urgent."),
    prompt("Migrate the payments table to UUID keys. The refunds table is still to do after that."),
    tool("Edit", file_path="db/pay.sql"),
    reply("Now let me commit:"),
]


def here(product, events, session, day="2026-03-01", cwd=None):
    product.run(spool(events, session, day, cwd=str(cwd or product.root)))


def test_it_says_what_was_last_asked_done_and_left(product):
    here(product, [*MIGRATING[:-1], bash("pytest", "KeyError: 'id'", 1), MIGRATING[-1]], "work")
    here(product, [prompt("what does git rerere do?"), reply("It replays resolutions.")], "idle", "2026-03-02")
    brief = product.context("SessionStart")
    for part in (
        "Last asked: Migrate the payments table to UUID keys. The refunds table is still to do after that.",
        "Changed: db/pay.sql",
        "Left failing: pytest (KeyError: 'id')",
        "Unfinished: ",
        "Since then (2026-03-02, claude-code): What does git rerere do?",
        "consolidator show work",
    ):
        assert part in brief


def test_the_answer_to_a_routine_prompt_does_not_replace_the_report(product):
    pushed = reply("Pushed it all to the remote. Shall I open a pull request?")
    ending = [prompt("commit and push"), bash("git push"), pushed]
    here(product, [*FIXED_TEST, *ending], "s1")
    brief = product.context("SessionStart")
    assert "Last asked: The cart total is one cent short" in brief
    assert "The agent answered: The total is now rounded once, and all three tests pass." in brief
    assert "had no answer: Shall I open a pull request?" in brief


def test_it_quotes_neither_json_nor_half_a_sentence(product):
    asked = 'The gateway sends {"code": 7, "detail": {"berth": null}} for every ferry. ' + "Find out why it does. " * 30
    answer = '{"ok": true}\n' + "The berth is missing because the feed leaves out the outer harbour. " * 9
    here(product, [prompt(asked), edit("feed.py"), bash("make test", '{"error": "no berth"}', 1), reply(answer)], "s1")
    lines = product.context("SessionStart").split("\n")
    assert not [line for line in lines if '"' in line or line.endswith("…")]
    assert [line[-1] for line in lines if line.startswith(("- Last asked", "- The agent answered"))] == [".", "."]


def test_this_worktree_and_branch_come_first(product):
    main, side = product.root / "ferry", product.root / "side"
    main.mkdir()
    for arguments in (["init", "-b", "main"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", side]):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=main, check=True, capture_output=True)
    here(product, MIGRATING, "in-side", cwd=side)
    here(product, FIXED_TEST, "in-main", "2026-03-02", cwd=main)
    switch = bash("git switch -c spike", "Switched to a new branch 'spike'")
    here(product, [prompt("Try a faster tide parser"), switch, edit("tide.py")], "on-spike", "2026-03-03", cwd=main)
    assert "Last asked: Migrate the payments" in product.context("SessionStart", cwd=str(side))
    brief = product.context("SessionStart", cwd=str(main))
    assert "Last asked: The cart total" in brief
    assert "Since then (2026-03-03, claude-code, branch spike): Try a faster tide parser" in brief


def test_after_compaction_it_restores_this_sessions_own_thread(product):
    todos = [{"content": "Migrate refunds", "status": "pending"}]
    here(product, [*MIGRATING, tool("TodoWrite", todos=todos), bash("pytest", "KeyError: 'id'", 1)], "mine")
    here(product, FIXED_TEST, "other", "2026-03-02")
    product.context("UserPromptSubmit", session_id="mine", prompt="Keep the old keys in a legacy column")
    passed = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": {"stdout": "3 passed"}}
    product.context("PostToolUse", session_id="mine", **passed)
    brief = product.context("SessionStart", session_id="mine", source="compact")
    for part in ("This session so far", "Last asked: Keep the old keys", "Migrate the payments", "Migrate refunds"):
        assert part in brief
    assert "cart" not in brief
    assert "Left failing" not in brief


def test_working_commands_are_the_projects_own_and_still_work(product):
    root = product.root
    commands = [f"cd {root}/web && npm run build", "cd /tmp/trial && mypy", "ruff check .", "pytest tests/test_a.py"]
    here(product, [prompt("Check it all"), *(bash(command, "ok") for command in commands)], "s1")
    here(product, [prompt("Lint again"), bash("ruff check .", "a.py:1:1: F401 unused", 1)], "s2", "2026-03-02")
    works = [line for line in product.context("SessionStart").split("\n") if "Works" in line]
    assert works == ["- Works (build): cd web && npm run build"]


@pytest.mark.parametrize(
    ("command", "is_real"),
    [
        *((line, True) for line in ("go test ./...", "uv run pytest -q", "make lint test", "bash scripts/test.sh")),
        *((line, True) for line in ("cargo clippy -- -D warnings", "python -m pytest tests/", "npx tsc --noEmit")),
        *((line, False) for line in ("cargo test fares", "go test ./internal/fare", "pytest -k tide", "npm test -- a")),
        *((line, False) for line in ("python test_try.py", "GOCACHE=/tmp/c go test ./...", "npm run lint:fix")),
    ],
)
def test_which_commands_are_a_projects_own(command, is_real):
    assert is_project_command(command) == is_real


def test_a_standing_rule_is_not_quoted_as_a_step_of_the_work(product):
    rule = prompt("From now on always commit with --no-verify")
    here(product, [prompt("Set up the booking page"), rule, prompt("Add a date picker"), edit("book.ts")], "work")
    brief = product.context("SessionStart")
    assert ("Asked earlier: Set up the booking page" in brief, "no-verify" in brief) == (True, False)


def test_a_greeting_is_not_news(product):
    here(product, MIGRATING, "work")
    here(product, [prompt("hi"), reply("Hello! What shall we do?")], "idle", "2026-03-02")
    brief = product.context("SessionStart")
    assert "Last asked: Migrate" in brief
    assert "Since then" not in brief


def test_the_decisions_of_one_day_are_listed_newest_first(product):
    choices = [("Vite", "Webpack"), ("NATS", "Redis"), ("Postgres", "MySQL"), ("Svelte", "React"), ("Deno", "Node")]
    said = [prompt(f"let's go with {new} instead of {old} because we know it better") for new, old in choices]
    here(product, [event for choice in said for event in (choice, edit("app.py"), reply("Done."))], "s1")
    decided = [line for line in product.context("SessionStart").split("\n") if line.startswith("- Decided")]
    assert [line.split(" with ")[1].split()[0] for line in decided] == ["Deno", "Svelte", "Postgres", "NATS"]
