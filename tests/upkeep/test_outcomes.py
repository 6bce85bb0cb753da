import json

import pytest

from tests.builders import claude, prompt, spool

RULE = "Use pnpm, never npm."
AGAIN = "No, use pnpm, never npm"


@pytest.fixture
def entry(product):
    return product.remember(RULE, keywords="pnpm, install dependencies")


def say(product, session, *prompts):
    return [product.context("UserPromptSubmit", session_id=session, prompt=text) for text in prompts]


def outcome(product):
    product.ok("run")
    (found,) = product.json("status")["outcomes"]
    return found["shown"], found["corrected_again"], found["corrected_after_shown"]


def advice(product):
    return [item for item in product.json("review") if item["type"] == "outcome"]


def history(product, prompts):
    product.session([prompt(text) for text in prompts], cwd=str(product.root), session="history")


@pytest.mark.slow
def test_a_reminder_that_is_shown_and_still_corrected_should_be_a_hook(product, entry):
    say(product, "quiet", "install dependencies")
    say(product, "a", "install dependencies", AGAIN)
    assert (outcome(product), len(advice(product))) == ((2, 1, 1), 1)
    product.ok("promote", entry, "--user")
    say(product, "b", "install dependencies", AGAIN)
    assert outcome(product) == (3, 2, 2)
    assert "shown 3 times, corrected again twice: make it a hook" in product.ok("status").stdout
    product.ok("review", "--accept", advice(product)[0]["id"])
    product.ok("rebuild")
    assert (outcome(product), advice(product)) == ((3, 2, 2), [])
    product.ok("forget", "--session", "b")
    assert outcome(product) == (2, 1, 1)


def test_a_reminder_that_the_correction_itself_brought_up_came_too_late(product, entry):
    assert [RULE in shown for shown in say(product, "a", "add lodash to the web app", AGAIN)] == [False, True]
    product.run(claude([prompt("add lodash to the web app"), prompt(AGAIN)], "a", "2099-01-01", str(product.root)))
    assert outcome(product) == (1, 1, 0)
    (item,) = advice(product)
    assert item["why"][0].startswith("corrected again, but the reminder was not shown: add this keyword: lodash")
    product.ok("review", "--accept", item["id"])
    assert (RULE in say(product, "b", "add lodash to the web app")[0], advice(product)) == (True, [])


def test_a_miss_at_a_forbidden_command_asks_for_a_trigger(product):
    product.write("store/memory/user/feedback_pnpm.md", f"reminder: {RULE}\nkeywords: pnpm\ntriggers: yarn\n")
    product.ok("run")
    say(product, "a", "set the project up")
    call = {"tool_name": "Bash", "tool_input": {"command": "cd web && npm ci"}, "tool_response": "ok"}
    product.context("PostToolUse", session_id="a", **call)
    say(product, "a", AGAIN)
    product.ok("run")
    product.ok("review", "--accept", advice(product)[0]["id"])
    assert RULE in product.context("PreToolUse", session_id="b", **call)


def test_the_repeats_that_made_an_entry_do_not_count_against_it(product):
    product.run([record for name in "abc" for record in spool([prompt(AGAIN)], name)])
    assert (product.states(), product.json("status")["outcomes"]) == (["active"], [])


def test_a_keyword_that_fires_on_a_third_of_all_prompts_is_named(product):
    entry = product.remember("Never deploy on Fridays.", keywords="ferry, deploy")
    history(product, [f"Add {'ferry' if n % 3 == 0 else 'pier'} number {n}" for n in range(30)])
    (item,) = advice(product)
    assert item["why"] == ["fires on a third of all prompts (10 of 30): narrow these keywords: ferry"]
    product.ok("review", "--reject", item["id"])
    assert advice(product) == []
    product.ok("undo")
    product.ok("review", "--accept", item["id"])
    assert (product.json("show", entry)["keywords"], advice(product)) == (["deploy"], [])


def test_backtest_tries_keywords_and_changes_nothing(product):
    entry = product.remember("Never deploy on Fridays.", keywords="ferry, deploy")
    history(product, ["Add a ferry", "deploy the site", "本番に配備して", "Rename the pier"])
    product.session([prompt("deploy the shop")], session="elsewhere")
    before, result = product.files(), product.json("backtest", entry, "--keywords", "deploy, 配備")
    assert (result["prompts"], result["fires"], result["keywords"]) == (4, 2, {"ferry": 1, "deploy": 1})
    assert [[item["text"] for item in result[name]] for name in ("gained", "lost")] == [
        ["本番に配備して"],
        ["Add a ferry"],
    ]
    assert "fires on 2 of 4 prompts (50%)" in product.ok("backtest", entry.name).stdout
    assert product.files() == before


def test_why_agrees_with_the_hook_and_explains_the_rest(product, entry):
    other = product.root / "other"
    other.mkdir()
    product.remember("Never deploy on Fridays.", keywords="deploy", cwd=other)
    product.ok("retire", product.remember("Deploy with the script.", keywords="deploy"))
    product.remember("Keep fares in yen.", keywords="price, cost, fare, total, tax")
    product.remember("配備の前に dry-run を実行する。", "--user", keywords="配備")
    texts = [
        "deploy it with pnpm, the tax page is slow",
        "本番に配備して",
        "fix the price",
        "--help me",
        "<task-notification>pnpm",
    ]
    for number, text in enumerate(texts):
        explained = product.ok("why", "--json", "--", text)
        shown = say(product, f"s{number}", text)[0]
        assert all(item["shown"] == (item["reminder"] in shown) for item in json.loads(explained.stdout))
    reasons = {item["reminder"][:5]: item["reason"] for item in product.json("why", texts[0])}
    assert (reasons["Use p"], reasons["Deplo"], reasons["Never"]) == (
        "matches pnpm",
        "is retired",
        f"belongs to {other}",
    )
    assert ("only mentions tax" in reasons["Keep "], "no keyword" in reasons["配備の前に"]) == (True, True)
    assert "triggers it" in product.ok("why", "npm ci").stdout


def test_corrections_that_are_older_than_the_entry_do_not_count_against_it(product, entry):
    history(product, ["add lodash to the web app", AGAIN])
    assert (len(product.json("show", entry)["evidence"]), product.json("status")["outcomes"]) == (1, [])
