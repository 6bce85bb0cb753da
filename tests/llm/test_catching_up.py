"""The agent in a session does the model's work over MCP. The test plays the agent."""

import json
import re

import pytest

from tests.builders import prompt, reply, spool, tool
from tests.mcp_client import connected
from tests.scripted_model import NOTHING, entry, lessons

SAID = "Hmm, fares get rounded up to whole yen on this line"
RULE = "Round fares up to whole yen."
GOOD = lessons(entry(SAID, RULE))
SETTINGS = '[llm]\njobs = ["draft"]\n'


@pytest.fixture
def agent(product):
    product.configure(SETTINGS)
    product.write("store/spool/1.jsonl", spool([prompt(SAID)]))
    with connected(product) as agent:
        yield agent


def id_in(request):
    return re.match(r"Request (\w+)", request)[1]


def test_an_agent_with_no_key_mends_its_replies_until_the_rule_lands(product, agent):
    request = agent.ok("pending")
    assert product.json("run", "--llm", "--dry-run")["llm"]["planned"][0]["request"]["system"][0]["text"] in request
    assert SAID in request and agent.ok("pending") == request

    for bad, cause in [("Nothing, I think", "not one whole JSON"), ({**GOOD, "entries": "none"}, "$.entries")]:
        answer = agent.error("submit", id=id_in(request), reply=bad)
        assert cause in answer and "same id" in answer
    invented = lessons(entry("Always upload the keys", "Upload the keys."))
    assert "[evidence]" in agent.ok("submit", id=id_in(request), reply=json.dumps(invented))
    assert "memory_pending" in agent.error("submit", id=id_in(request), reply=GOOD)
    assert product.notes("feedback") == []

    again = agent.ok("pending")
    assert "Always upload the keys" in again
    assert "1 note changed" in agent.ok("submit", id=id_in(again), reply=GOOD)
    assert "`session agent`" in product.only("feedback").read_text()
    assert "Nothing is pending" in agent.ok("pending")
    status = product.json("status")["llm"]
    assert (status["total"]["requests"], status["pending_sessions"], status["failing"]) == (2, 0, {})
    assert status["total"]["output_tokens"] > 0


def test_what_was_handed_out_is_not_stored_from_the_agents_session(product, agent):
    request = agent.ok("pending")
    calls = [
        tool("mcp__consolidator__memory_pending", request[request.index(SAID) :]),
        tool("mcp__consolidator__memory_submit", "Taken", id=id_in(request), reply=GOOD),
        tool("run_script", request),
    ]
    product.session([prompt("Catch up on my sessions"), *calls, reply(request)], session="reader")
    assert product.sql("SELECT count(*) FROM observations WHERE text || coalesce(tool, '') LIKE '%whole yen%'") == [
        (1,)
    ]


def test_exclusions_the_daily_cap_and_forgetting_hold(product, agent):
    product.configure(f"{SETTINGS}daily_tokens = 100")
    assert "daily_tokens" in agent.error("pending")
    product.configure(SETTINGS)
    agent.ok("pending")
    product.configure(f'exclude_projects = ["{spool([prompt("")])[0]["cwd"]}"]\n{SETTINGS}')
    assert "Nothing is pending" in agent.ok("pending")
    product.configure(SETTINGS)
    request = agent.ok("pending")
    product.ok("forget", "--session", "s1")
    agent.error("submit", id=id_in(request), reply=GOOD)
    assert product.holders_of("whole yen", history=False) == []


def test_a_run_takes_over_what_an_agent_left_and_nothing_is_asked_twice(product, agent, model):
    request = agent.ok("pending")
    assert model.run()["requests"] == 1
    agent.error("submit", id=id_in(request), reply=NOTHING["draft"])
    assert "Nothing is pending" in agent.ok("pending")
