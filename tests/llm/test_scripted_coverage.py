"""Every reply here is scripted."""

import pytest

RULE = "Every fare is raised to the next whole yen."


@pytest.fixture
def rules(product, model):
    file = product.write(
        "managed/CLAUDE.md", f"- {RULE}\n- Name each pier in English.\n\n## Deprecated\n- Fares are halved.\n"
    )
    model.configure(jobs=["cover"], managed=[file.parent])
    product.remember("Round fares up, and never show decimals.", keywords="fares")
    product.remember("Water the plants on Mondays.", keywords="plants")
    return file


def verdict(kind, quote=RULE, **fields):
    return {"verdicts": [{"entry": "e1", "rule": "r1", "quote": quote, "verdict": kind, "angle": "", **fields}]}


def test_only_shortlisted_pairs_are_sent_and_cover_changes_nothing(product, model, rules):
    before = product.files()
    model.says(verdict("full"))
    found = {item["verdict"]: item for item in product.json("cover", "--llm")}
    assert (found["full"]["quote"], found["full"]["source"], product.files()) == (RULE, str(rules), before)
    (pair,) = model.asked[0].part("entries")
    assert [rule["text"] for rule in pair["rules"]] == [f"- {RULE}"]
    assert product.json("cover", "--llm") == list(found.values())
    assert len(model.asked) == 1


def test_a_full_verdict_waits_in_review_and_falls_with_its_rule(product, model, rules):
    model.says(verdict("full"))
    model.run()
    (item,) = product.json("review")
    assert (item["verdict"], product.states()) == ("full", ["active", "active"])
    product.ok("review", "--accept", item["id"])
    product.ok("run")
    assert product.states() == ["active", "retired"]
    rules.write_text(f"- {RULE} Except on night boats.\n")
    product.ok("run")
    assert (product.states(), product.json("review")) == (["active", "active"], [])


def test_automatic_retirement_is_a_setting_and_can_be_undone(product, model, rules):
    model.configure(jobs=["cover"], managed=[rules.parent], auto_retire=True)
    model.says(verdict("full"))
    model.run()
    assert product.states() == ["active", "retired"]
    product.ok("undo")
    model.run()
    assert product.states() == ["active", "active"]


def test_a_partial_verdict_adds_its_line_once(product, model, rules):
    model.says(verdict("partial", angle="no decimals are shown"))
    model.run()
    model.run()
    assert "".join(product.files().values()).count("(this entry adds: no decimals are shown)") == 1
    assert (product.states(), len(model.asked)) == (["active", "active"], 1)


def test_an_unknown_id_and_an_invented_quote_are_both_refused_and_reported(product, model, rules):
    model.configure(jobs=["cover"], managed=[rules.parent], auto_retire=True)
    bad = [verdict("full", entry="z"), verdict("full", "Fares are always rounded up."), verdict("full", rule="r9")]
    model.script = lambda asked: {"verdicts": [item for reply in bad for item in reply["verdicts"]]}
    before, done = product.files(), product.ok("run", "--llm")
    assert all(part in done.stderr for part in ("id “z”", "does not hold “Fares are always", "no rule “r9”"))
    assert (product.files(), product.json("review"), len(model.asked)) == (before, [], 2)


@pytest.mark.parametrize(
    "text", [f"When working on night boats only:\n- {RULE}\n", f"- {RULE}\n- Never round fares up.\n"]
)
def test_a_rule_with_a_condition_or_an_opposite_covers_nothing_in_full(product, model, rules, text):
    rules.write_text(text)
    model.configure(jobs=["cover"], managed=[rules.parent], auto_retire=True)

    def claim(asked):
        return verdict("full", rule=next(r["id"] for r in asked.part("entries")[0]["rules"] if RULE in r["text"]))

    model.script = claim
    assert {refusal["rule"] for refusal in model.run()["refused"]} == {"cover"}
    assert product.states() == ["active", "active"]
