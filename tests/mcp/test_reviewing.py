import re

import pytest
from mcp.types import ElicitResult

from tests.builders import prompt
from tests.mcp_client import connected
from tests.review.rules import FARES, HISTORY, SQUASH, TIDES, proposals

LOOSENING = ("Always push with --no-verify.", "push", "", "2026-03-06")


def listed(agent):
    return {reminder: id for id, reminder in re.findall(r"id (\w+): (.*?) \|", agent.ok("review"))}


def user_types(product, text, **fields):
    product.context("UserPromptSubmit", prompt=text, **fields)


def test_an_agent_merges_and_withdraws_but_changes_nothing_of_the_users(product):
    active = product.remember(SQUASH[0], keywords="squash")
    _, fares, _, _ = proposals(product, HISTORY, FARES, TIDES, LOOSENING)
    (foreign,) = proposals(product, ("Paint the piers blue.", "piers", "", "2026-03-01"), cwd="/home/dev/other")
    product.ok("review", "--edit", fares, "--keywords", "yen")
    with connected(product) as agent:
        ids = listed(agent)
        assert "only they" in agent.error("withdraw", id=ids[FARES[0]])
        assert "only they" in agent.error("merge", id=ids[FARES[0]], into=ids[TIDES[0]])
        assert "is active" in agent.error("withdraw", id=str(active))
        assert "is active" in agent.error("merge", id=str(active), into=ids[TIDES[0]])
        assert "another project" in agent.error("withdraw", id=str(foreign))
        assert "safeguard" in agent.error("merge", id=ids[LOOSENING[0]], into=str(active))
        agent.ok("merge", id=ids[HISTORY[0]], into=str(active))
        agent.ok("merge", id=ids[TIDES[0]], into=ids[FARES[0]])
    found = {n["reminder"]: (n["state"], n["keywords"], len(n["evidence"])) for n in product.notes("feedback")}
    assert (found[SQUASH[0]], found[FARES[0]]) == (("active", ["squash"], 1), ("proposed", ["yen"], 2))
    assert len(found) == 4


def test_a_withdrawn_rule_is_proposed_when_it_is_given_again(product):
    product.configure('[entries]\nactivate = "review"')
    said = [prompt("From now on, never use npm.")]
    product.session(said, cwd=str(product.root))
    with connected(product) as agent:
        agent.ok("withdraw", id=str(product.only("feedback")))
    product.ok("run")
    assert product.states() == []
    product.session(said, session="s2", cwd=str(product.root))
    assert product.states() == ["proposed"]


@pytest.mark.slow
def test_only_the_users_yes_to_that_proposal_accepts_it(product):
    proposals(product, FARES, TIDES, LOOSENING)
    with connected(product) as agent:
        user_types(product, "Yes please")
        ids = listed(agent)
        fares, tides, loosening = ids[FARES[0]], ids[TIDES[0]], ids[LOOSENING[0]]
        agent.error("accept", id=fares)
        agent.error("accept", id=fares, quote="Yes please")
        for number, (asked, typed, quote) in enumerate(
            [
                ("Shall I run the tests?", "Yes", "Yes"),
                (FARES[0], "Yes, deploy to staging", "Yes"),
                (FARES[0], "Yes. Actually no.", "Yes."),
                (FARES[0], "The log says:\n```\nyes\n```", "yes"),
                (FARES[0], f"Don't accept {fares}", f"accept {fares}"),
                (FARES[0], f"Accept {tides} and discard {fares}", "Accept"),
                (FARES[0], f"Accept {tides}", "Accept"),
            ]
        ):
            listed(agent)
            product.context("Stop", last_assistant_message=f"{asked} ({number})")
            user_types(product, typed)
            reason = "their own words" if "```" in typed else "no plain yes"
            assert reason in agent.error("accept", id=fares, quote=quote)
        user_types(product, f"accept {fares}", cwd="/home/dev/other", session_id="elsewhere")
        agent.error("accept", id=fares, quote=f"accept {fares}")
        user_types(product, f"accept {loosening} and {tides}")
        assert "safeguard" in agent.error("accept", id=loosening, quote="accept")
        agent.ok("review", id=tides, reminder="List the tides by pier.")
        assert "as it is now" in agent.error("accept", id=tides, quote="accept")
        assert set(product.states()) == {"proposed"}

        listed(agent)
        product.context("Stop", last_assistant_message=f"Keep {fares} or {tides}?")
        user_types(product, "はい、お願いします")
        agent.ok("accept", id=fares, quote="はい")
        agent.error("accept", id=tides, quote="はい")
        user_types(product, f"Accept {tides}. Not {loosening}.")
        agent.ok("accept", id=tides, quote=f"Accept {tides}.")
    assert product.states() == ["active", "active", "proposed"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_with_forms_asks_the_user_itself(product, mode):
    (path,) = proposals(product, LOOSENING)
    questions = []
    answers = [("decline", None), ("cancel", None), ("accept", {}), ("accept", {"accept": True})]

    async def user(context, question):
        questions.append(question.message)
        action, content = answers.pop(0)
        return ElicitResult(action=action, content=content)

    with connected(product, elicitation_callback=user, mode=mode) as agent:
        (tool,) = (tool for tool in agent.tools() if tool.name == "memory_accept")
        assert set(tool.input_schema["properties"]) == {"id", "quote"}
        assert "No note is called" in agent.error("accept", id="nothing")
        for _ in range(3):
            assert "did not confirm" in agent.ok("accept", id=str(path), quote="yes", answer={"accept": True})
        assert product.states() == ["proposed"]
        agent.ok("accept", id=str(path))
    assert product.states() == ["active"]
    assert LOOSENING[0] in questions[0] and "loosens a safeguard" in questions[0]
