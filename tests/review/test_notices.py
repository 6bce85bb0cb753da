import json
import shlex

import pytest

from tests.builders import prompt, spool

RULE = "From now on, never use npm."
OTHERS = ["From now on, never squash commits.", "From now on, never mock Redis.", "From now on, always run ruff."]


def answer(product, event="UserPromptSubmit", client="claude-code", variables=None, **fields):
    payload = {"session_id": "live", "cwd": str(product.root), "hook_event_name": event, "prompt": "hello", **fields}
    done = product.fork(client, keys=json.dumps(payload), module="consolidator.hooks", **variables or {}).wait()
    assert (done.returncode, product.hook_errors()) == (0, "")
    return json.loads(done.stdout or "{}")


def give(product, *rules, session="s1", cwd=None):
    return product.session(map(prompt, rules), session=session, cwd=cwd or str(product.root))


@pytest.mark.parametrize(
    ("client", "event"), [("claude-code", "SessionStart"), ("codex", "UserPromptSubmit"), ("gemini-cli", "BeforeAgent")]
)
def test_the_client_shows_a_new_rule_once(product, client, event):
    give(product, RULE)
    (line,) = answer(product, event, client)["systemMessage"].split("\n")
    assert "ever use npm" in line
    give(product, RULE, session="s2")
    assert "systemMessage" not in answer(product, event, client)


def test_the_command_takes_it_back_for_good(product):
    (activated,) = give(product, RULE)["activated"]
    assert give(product, "What time is it?", session="s2")["activated"] == []
    assert answer(product)["systemMessage"].endswith(activated["take_back"])
    product.ok(*shlex.split(activated["take_back"])[1:])
    give(product, RULE, session="s3")
    assert product.states() == []
    product.ok("undo")
    product.ok("undo")
    assert product.states() == ["active"]
    assert "systemMessage" not in answer(product)


def test_it_waits_for_an_event_that_a_person_sees(product):
    give(product, RULE)
    for event in ("SessionStart", "UserPromptSubmit"):
        assert "systemMessage" not in answer(product, event, variables={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert "systemMessage" not in answer(product, agent_id="subagent")
    assert "systemMessage" not in answer(product, "PostToolUse", tool_name="Read")
    assert "systemMessage" in answer(product)


def test_many_become_one_line_and_the_users_own_rules_are_no_news(product):
    product.remember("Moor twice.")
    give(product, RULE, *OTHERS)
    assert answer(product)["systemMessage"].startswith("consolidator: 4 new rules became active. `consolidator list")


def test_without_a_channel_the_agent_passes_it_on_but_learns_no_other_projects_rule(product):
    def context(session):
        fields = {"conversation_id": session, "workspace_roots": [str(product.root)]}
        return answer(product, "sessionStart", "cursor", **fields).get("additional_context", "")

    give(product, RULE)
    assert "To take it back: consolidator forget" in context("one")
    give(product, "From now on, never mock the ledger in src/tides.py.", session="s2", cwd="/home/dev/other")
    told = context("two")
    assert "1 new rule became active" in told and "tides" not in told and "take it back" not in told


def test_a_forgotten_session_leaves_nothing_to_tell(product):
    given = product.write("spool.jsonl", spool([prompt("From now on, never use zorblax.")], "secret-session"))
    assert "zorblax" not in product.ok("run", given, CONSOLIDATOR_STARTED_BY="hook").stdout
    assert (product.home / "hooks" / "untold").exists()
    product.ok("forget", "--session", "secret-session")
    assert product.holders_of("zorblax", history=False) == []
    assert "systemMessage" not in answer(product)


def test_what_was_active_before_is_not_announced(product):
    give(product, RULE)
    (product.home / "told").unlink()
    (product.home / "hooks" / "untold").unlink()
    assert product.json("run")["activated"] == []
    assert "systemMessage" not in answer(product)
