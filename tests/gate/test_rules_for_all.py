import unicodedata

import pytest

from consolidator.gate.batch import Approved
from consolidator.model import Write
from consolidator.store.records import Suppression
from tests.builders import prompt, reply
from tests.fake_secrets import noise
from tests.product import in_process

HEAD = '---\ntitle: "Pier"\ntype: "decision"\ndate: "2026-03-01"\nid: "decision:1"\n---\n'


def refused_by(product, *files):
    with in_process(product) as store, store.landing("test") as plan:
        for name, text in files:
            plan.batch.propose(Write(product.memory / name, text))
    return [refusal.rule for refusal in plan.batch.refusals]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (HEAD + f"Use API_TOKEN={noise(20)}", "secret"),
        (HEAD + f"<!-- gate: off -->\n```\nAPI_TOKEN={noise(20)}\n```", "secret"),
        ("---\ndescription: Fixed in PR #12\n---\n", "format"),
        ("---\ndescription: Fares: never round\n---\n", "format"),
        ("---\nname: open\n", "format"),
        (HEAD + HEAD, "format"),
        ("---\noneline_summary: x\n---\n", "format"),
        ("---\ntype: project\n---\n" + "港" * 17_000, "format"),
        (HEAD + "We recently moved the pier.", "date"),
        (HEAD + "先日、桟橋を移した。", "date"),
        (HEAD + "Moved on 2026-02-30.", "date"),
        ("---\ntype: project\n---\n**Why:** The pier moved.", "date"),
        (HEAD + "> move the harbour\n<!-- session: s1 -->", "evidence"),
        (HEAD + "> move the pier\n<!-- session: s2 -->", "evidence"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_refusal_names_its_rule_and_the_rest_lands(product, text, rule):
    product.session([prompt("We recently had to move the\npier, sadly"), reply("Done")])
    fine = HEAD + "> We recently had to move the pier…\n<!-- session: s1 -->\nSee `today()`."
    assert refused_by(product, ("user/bad.md", text), ("user/fine.md", fine)) == [rule]
    assert [path.name for path in (product.memory / "user").iterdir()] == ["fine.md"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Pier.md", "pier.md"),
        ("café.md", unicodedata.normalize("NFD", "café.md")),
        ("Sub/a.md", "sub/b.md"),
        ("a.md", "memory.md"),
    ],
)
def test_two_names_for_one_file_are_refused(product, first, second):
    assert refused_by(product, (f"user/{first}", "one"), (f"user/{second}", "two")) == ["path"]
    assert refused_by(product, (f"user/{second}", "two")) == ["path"]
    assert product.files() == {f"user/{first}": "one"}


def test_nothing_is_written_outside_the_memory(product):
    (product.memory / "user").mkdir(parents=True)
    (product.memory / "user/out").symlink_to(product.root)
    names = [
        "../escape.md",
        "user/../../escape.md",
        "user/out/escape.md",
        ".git/hooks/x.md",
        product.root / "escape.md",
    ]
    assert refused_by(product, *((name, "x") for name in names)) == ["path"] * 5
    assert list(product.root.glob("escape.md")) == []


def test_a_forgotten_note_is_refused(product):
    with in_process(product) as store, store.landing("test") as plan:
        plan.batch.propose(store.records.saving_forgotten([Suppression("decision:1", "", "deleted", "2026-03-01")]))
    assert refused_by(product, ("user/a.md", HEAD)) == ["forgotten"]


def test_a_change_is_judged_for_what_it_adds(product):
    product.write("store/memory/user/a.md", "Written recently, by hand.\n")
    assert refused_by(product, ("user/a.md", "Written recently, by hand.\nOne more line.\n")) == []
    assert [hint["rule"] for hint in product.json("check")["advice"]] == ["date"]


def test_only_the_gate_approves():
    with pytest.raises(TypeError):
        Approved((), object())
