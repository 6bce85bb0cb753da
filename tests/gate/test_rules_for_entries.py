import pytest

from consolidator.model import Write
from tests.builders import prompt, reply
from tests.product import in_process

HEAD = "---\ntype: feedback\n---\n"
FIELDS = "reminder: Moor twice.\nkeywords: mooring\n"


def quoting(words):
    return f"\nOn 2026-03-01:\n> {words}\n<!-- session: s1 -->\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "author", "rules"),
    [
        ("a.md", HEAD + FIELDS + quoting("moor twice"), "extractor", []),
        ("a.md", HEAD + FIELDS, "extractor", ["trust"]),
        ("a.md", HEAD + FIELDS + quoting("I will moor thrice"), "extractor", ["trust"]),
        ("proposed/a.md", HEAD + quoting("I will moor thrice"), "extractor", ["trust"]),
        ("proposed/a.md", HEAD + quoting("moor twice"), "extractor", []),
        ("a.md", HEAD, "user", ["reminder", "keywords"]),
        ("a.md", HEAD + "reminder: Round the fares down.\nkeywords: fares\n", "user", ["duplicate"]),
        ("a.md", HEAD + "reminder: Never round fares down.\nkeywords: fares\n", "user", ["contradiction"]),
        ("proposed/a.md", HEAD + "reminder: Never round fares down.\n", "user", []),
    ],
)
def test_rules(product, name, text, author, rules):
    product.session([prompt("moor twice"), reply("I will moor thrice")])
    product.remember("Round fares down.", "--user")
    with in_process(product) as store, store.landing("test") as plan:
        refusals = plan.batch.propose(Write(product.memory / "user" / name, text, author))
    assert [refusal.rule for refusal in refusals] == rules
    assert (product.memory / "user" / name).exists() == (not rules)


def test_only_a_managed_source_retires_and_a_refused_change_lands_no_part(product):
    entry = product.remember("Round fares down.", "--user")
    before = product.files()
    footer = f"\n**Covered by:** {product.root}/CLAUDE.md — 2026-03-01 moved to OLD-MEMORY.md\n"
    with in_process(product) as store, store.landing("test") as plan:
        refusals = plan.batch.propose(Write(entry.with_name("MEMORY.md"), ""), Write(entry, entry.read_text() + footer))
    assert ([refusal.rule for refusal in refusals], product.files()) == (["cover"], before)
