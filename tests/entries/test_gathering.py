from pathlib import Path

import pytest

from consolidator.language.rule_index import RuleIndex
from consolidator.language.stance import relation
from tests.builders import prompt, spool

WORDINGS = [
    "ok, use a topic branch for the fare change and open a PR",
    "please don't commit to main",
    "mainに直接コミットしないでください",
]


def sessions(*texts):
    return [spool([prompt(text)], f"s{n}", day=f"2026-03-0{n + 1}") for n, text in enumerate(texts)]


def rules(product):
    return sorted((note["reminder"], note["state"], len(note["evidence"])) for note in product.notes("feedback"))


def test_paraphrases_make_one_entry_in_the_best_words_whether_read_whole_or_in_pieces(product, other):
    product.run(*sessions(*WORDINGS))
    for session in sessions(*WORDINGS):
        other.run(session)
    assert rules(product) == rules(other) == [("Don't commit to main.", "active", 3)]
    assert product.files()["projects/shop/MEMORY.md"] == (
        "- [Don't commit to main](feedback_dont-commit-to-main.md) — Don't commit to main.\n"
    )


def test_an_opposite_or_a_standing_rule_is_not_gathered(product):
    said = ["No, don't mock the fare gateway", "No, you must mock the fare gateway in booking tests"]
    product.run(*sessions(*said, "From now on, don't mock the fare gateway clock"))
    assert [quotes for _, _, quotes in rules(product)] == [1, 1, 1]


@pytest.mark.parametrize(("line", "quotes"), [("**Drafted by:** a model", [1, 1]), ("My own note.", [2])])
def test_an_entry_that_somebody_else_wrote_in_keeps_its_words(product, line, quotes):
    first, second = sessions(*WORDINGS[:2])
    product.run(first)
    path = Path(product.notes("feedback")[0]["path"])
    path.write_text(f"{path.read_text()}\n{line}\n")
    product.run(second)
    assert [count for _, _, count in rules(product)] == quotes
    assert rules(product)[-1][0].startswith("Use a topic branch")


def test_a_rejected_rule_does_not_return_as_a_paraphrase(product):
    first, second = sessions(*WORDINGS[:2])
    product.run(first)
    product.ok("review", "--reject", product.notes("feedback")[0]["path"])
    product.run(second)
    assert rules(product) == []


def test_words_that_a_script_turns_out_to_have_sent_leave_the_reminder(product):
    product.run(*sessions(*WORDINGS[:2]))
    product.run(spool([prompt(WORDINGS[1], origin="headless")], "s1", day="2026-03-02"))
    assert ("Use a topic branch for the fare change and open a PR.", "proposed", 1) in rules(product)
    assert not any("commit to main" in text for name, text in product.files().items() if name.endswith("MEMORY.md"))


def test_the_index_finds_every_rule_that_is_the_same_or_opposite():
    rules = [
        "Never push to main.", "Push to main.", "Never push to main, open a PR.", "Use pnpm, not npm.", "Use npm.",
        "Always install with pnpm instead of npm.", "Indent with tabs.", "Indent with spaces.", "Use tabs, not spaces.",
        "Keep subjects within 50 characters.", "Keep subjects within 72 characters.", "Lint before you commit.",
        "Commit before you lint.", "Do it.", "Do it", "コミットの前にテストを実行する。",
    ]  # fmt: skip
    index = RuleIndex()
    for rule in rules:
        index.add(rule, [rule])
    for wanted in ("same", "opposite"):
        expected = {rule: {other for other in rules if relation(rule, other) == wanted} for rule in rules}
        assert sum(len(others - {rule}) for rule, others in expected.items()) >= 6
        assert {rule: index.related(rule, wanted) for rule in rules} == expected


def test_a_rule_is_compared_with_a_bounded_number_of_others():
    index = RuleIndex()
    for number in range(1000):
        index.add(number, [f"Never commit ledger{number}."])
    near = index.near("Don't commit ledger7.")
    assert 7 in near
    assert len(near) < 100
