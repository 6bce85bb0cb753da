from pathlib import Path

import pytest

from tests.builders import bash, edit, prompt, reply
from tests.enforcement.agent import answer_to, denial, edited, enforced, ran, shell
from tests.upkeep.test_outcomes import AGAIN, RULE, advice, say


def test_a_suggested_check_is_previewed_needs_a_yes_and_is_counted(product):
    calls = [bash("cd web && npm install"), bash("echo 'npm install'"), bash("pnpm test")]
    product.session([prompt("Set it up"), *calls], cwd=str(product.root))
    product.session([prompt("Set it up"), bash("npm ci")], session="elsewhere")
    entry = product.remember(RULE)
    assert (
        "`consolidator enforce feedback_use-pnpm-never-npm.md --deny-command npm`"
        in product.ok("promote", entry).stderr
    )
    shown = product.ok("enforce", entry, keys="y\n").stdout
    assert "In 3 calls of 1 session, it would have stopped 1:\n  2026-03-01  cd web && npm install" in shown
    assert (shell(product, "npm ci"), "enforce:" in entry.read_text()) == ("", False)

    product.ok("enforce", entry, "--yes")
    assert "\nenforce: --deny-command npm\n" in entry.read_text()
    product.lose_database(backup_too=True)
    assert f"{RULE} ({entry})" in shell(product, "npm ci")
    product.ok("rebuild")
    assert shell(product, "npm ci", cwd="/srv/another") == ""
    status = product.json("status")
    assert (status["denials"], [(c["denials"], c["mismatch"]) for c in status["checks"]]) == (1, [(1, None)])
    page = Path(product.json("report")["path"]).read_text()
    assert "<b>enforced</b>, 1 denial" in page and "1 denial by checks" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--require", "make"], "go together"),
        (["--in", "*.ts"], "--in goes with"),
        (["--deny-command", "a && b"], "one command"),
        (["--protect", " "], "is empty"),
        (["--forbid-text", "a\nreminder: b"], "one line"),
        (["--off", "--hold"], "no other check"),
        (["--hold"], "which call to hold"),
        ([], "No check follows"),
    ],
)
def test_bad_options_are_named(product, options, message):
    done = product.call("enforce", product.remember("Round child fares down."), *options, "--yes")
    assert done.returncode and message in done.stderr


def test_a_required_command_must_have_passed_since_the_last_edit(product):
    enforced(product, "--require", "make lint", "--before", "commit")
    assert "has not run" in shell(product, "git commit")
    ran(product, "make lint", status=2)
    assert "has not passed" in shell(product, "git commit")
    ran(product, "make lint | tail")
    assert "was hidden" in shell(product, "git commit")
    ran(product, "make lint > lint.txt", agent_id="helper")
    ran(product, "make lint && git commit", status=1)
    edited(product, "/elsewhere/notes.md")
    assert (shell(product, "git commit"), bool(shell(product, "git commit", session_id="other"))) == ("", True)
    edited(product, agent_id="helper")
    assert shell(product, "git commit")
    ran(product, "make lint && sed -i s/a/b/ cart.py")
    assert shell(product, "git commit")


def test_without_an_exit_status_the_transcript_decides_and_then_the_output(product):
    enforced(product, "--require", "pytest", "--before", "push")
    item = {"type": "CommandExecution", "id": "quiet", "exit_code": 1}
    rollout = {"transcript_path": str(product.write("rollout.jsonl", [{"payload": {"item": item}}]))}

    def may_push(call, output):
        fields = {"tool_name": "Bash", "tool_use_id": call, **rollout}
        answer_to(product, "PostToolUse", "codex", tool_input={"command": "pytest"}, tool_response=output, **fields)
        answer = answer_to(product, "PreToolUse", "codex", tool_input={"command": "git push"}, **fields)
        return "permissionDecision" not in str(answer)

    outcomes = [may_push("quiet", ""), may_push("a", "test_errors.py 3 passed, 0 failed"), may_push("b", "1 failed")]
    assert outcomes == [False, True, False]


def test_the_agent_is_sent_back_once_a_turn(product):
    product.session([prompt("Fix"), edit("a"), reply("Done"), prompt("Test"), bash("pytest"), reply("Done")])
    entry = product.remember("Moor twice.", "--user")
    previewed = product.json("enforce", entry, "--require", "pytest", "--before", "finish", "--yes")
    assert [stopped["text"] for stopped in previewed["stopped"]] == ["the end of a turn"]
    assert answer_to(product, "Stop") == {}
    edited(product)
    assert answer_to(product, "Stop", stop_hook_active=True) == {}
    answer = answer_to(product, "Stop")
    assert answer["decision"] == "block" and "Moor twice." in answer["reason"]
    for text in (answer["reason"], "<task-notification>done</task-notification>"):
        assert "decision" not in answer_to(product, "UserPromptSubmit", prompt=text)
        assert answer_to(product, "Stop") == {}
    assert "decision" not in answer_to(product, "UserPromptSubmit", prompt="Go on")
    assert answer_to(product, "Stop")["decision"] == "block"
    answer_to(product, "UserPromptSubmit", prompt="Go on")
    ran(product, "pytest -q")
    assert answer_to(product, "Stop") == {}


def test_a_hold_lets_the_retry_pass(product):
    enforced(product, "--hold", rule="Ask before you push.")
    assert shell(product, "git status") == ""
    assert ["Ask before you push." in shell(product, "git -C . push") for _ in range(2)] == [True, False]
    assert shell(product, "git push", agent_id="helper") and shell(product, "git push", session_id="next")


def test_a_check_that_cannot_be_evaluated_lets_the_call_pass(product):
    enforced(
        product, "--hold", "--require", "make", "--before", "push", "--protect", "db/", rule="Ask before you push."
    )
    assert denial(product, "Edit", file_path=7, edits="no") + denial(product, "Bash", command=None) == ""
    product.write("store/hooks/progress", "not a folder")
    with (product.home / "enforced.jsonl").open("a") as record:
        record.write("{damaged\n")
    for command, is_denied in (("git push", False), ("rm db/a", True)):
        answer = answer_to(product, "PreToolUse", tool_name="Bash", tool_input={"command": command})
        assert ("permissionDecision" in str(answer)) == is_denied
    assert "is damaged" in product.ok("status").stderr


def test_in_an_excluded_project_checks_apply_and_are_not_counted(product):
    enforced(product, "--deny-command", "npm", saved=["--user"])
    product.configure('exclude_projects = ["/srv/secret"]')
    assert shell(product, "npm i", cwd="/srv/secret")
    assert product.json("status")["denials"] == 0


def test_review_offers_a_check_when_a_shown_rule_was_corrected_again(product):
    product.remember(RULE, keywords="pnpm, install dependencies")
    say(product, "a", "install dependencies")
    ran(product, "npm install", session_id="a")
    say(product, "a", AGAIN)
    product.ok("run")
    (item,) = advice(product)
    assert (item["checks"], [call["text"] for call in item["stopped"]]) == (["--deny-command npm"], ["npm install"])
    assert "only the user" in shell(product, f"consolidator review --accept {item['id']}")
    product.ok("review", "--accept", item["id"])
    assert (RULE in shell(product, "npm i"), advice(product)) == (True, [])
