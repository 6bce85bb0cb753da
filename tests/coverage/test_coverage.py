import re

import pytest

from consolidator.coverage.verdicts import apply_coverage
from consolidator.home.config import ManagedFolder
from tests.product import in_process

RULE = "Check the tide table before each sailing."
DAY = r"\d{4}-\d\d-\d\d"


@pytest.fixture
def source(product):
    product.configure(managed=[product.root / "managed"])
    return product.write("managed/CLAUDE.md", f"# Rules\n\n- {RULE}\n")


def test_retirement_and_revival_are_one_landing_each(product, source):
    entry = product.remember(RULE)
    index, old = entry.with_name("MEMORY.md"), entry.with_name("OLD-MEMORY.md")
    index.write_text(f"- [My own title]({entry.name}) — mine\n")
    before = entry.read_text(), index.read_text()
    assert product.json("cover") == [
        {"path": str(entry), "verdict": "full", "source": str(source), "quote": RULE, "angle": None, "drafted_by": None}
    ]
    assert product.json("run", "--dry-run")["coverage"]
    assert product.states() == ["active"]

    product.ok("run")
    assert index.read_text() == ""
    assert re.fullmatch(rf"- \[.+\]\({entry.name}\) {DAY} retired \(CLAUDE.md: {source}\)\n", old.read_text())
    assert re.fullmatch(
        rf"\n\*\*Covered by:\*\* {source} — {DAY} moved to OLD-MEMORY.md\n", entry.read_text()[len(before[0]) :]
    )
    assert product.git("show", "--name-only", "--format=").count(".md") == 3
    product.ok("rebuild")
    assert (product.states(), product.search("tide")) == (["retired"], [])

    source.unlink()
    assert "is missing" in product.ok("run").stderr
    assert product.states() == ["retired"]
    source.write_text("# Rules\n")
    product.lose_database(backup_too=True)
    product.ok("run")
    assert (product.states(), entry.read_text(), index.read_text(), old.read_text()) == (["active"], *before, "")


def test_japanese_entries_get_the_japanese_forms(product, source):
    product.write("managed/skills/tide/SKILL.md", "---\nname: tide\n---\n- 出港の前に潮汐表を確認せよ。\n")
    entry = product.remember("出港の前に潮汐表を確認せよ。", keywords="潮汐表")
    product.ok("run")
    assert "OLD移動 (skill: " in entry.with_name("OLD-MEMORY.md").read_text()
    assert entry.read_text().endswith(" OLD-MEMORY.md 移動\n")


def test_a_users_or_projects_own_rules_retire_nothing(product):
    for name in (".claude/CLAUDE.md", "CLAUDE.md", ".claude/skills/a/SKILL.md"):
        product.write(name, f"- {RULE}\n")
    product.remember(RULE)
    product.ok("run")
    assert product.states() == ["active"]


@pytest.mark.parametrize("ruling", ["--accept", "--reject"])
def test_a_partial_verdict_waits_in_review(product, source, ruling):
    entry = product.remember("Check the tide table before each sailing and radio the harbour.")
    before = entry.read_text()
    product.ok("run")
    assert entry.read_text() == before
    assert [item["verdict"] for item in product.json("review")] == ["partial"]
    product.ok("review", ruling, entry)
    product.ok("run")
    footer = f"\n**Partially covered by:** {source} (this entry adds: “radio the harbour”)\n"
    assert (entry.read_text(), product.json("review")) == (before + footer * (ruling == "--accept"), [])
    source.write_text("# Rules\n")
    product.ok("run")
    assert (entry.read_text(), product.states()) == (before, ["active"])


def test_an_adopted_folder_changes_only_with_write(product, source):
    entry = product.write("notes/tide.md", f"---\ntype: feedback\ndescription: {RULE}\n---\nWe ran aground recently.\n")
    product.ok("adopt", entry.parent)
    product.ok("run")
    assert ([item["verdict"] for item in product.json("review")], product.states()) == (["full"], ["active"])
    product.ok("adopt", entry.parent, "--write")
    product.ok("run")
    assert product.states() == ["retired"]
    source.write_text("")
    product.ok("run")
    assert product.states() == ["active"]


@pytest.mark.parametrize(
    "taking_back", [["undo"], ["retire", "--revive", "feedback_check-the-tide-table-before-each-sailing"]]
)
def test_a_retirement_that_the_user_took_back_is_not_made_again(product, source, taking_back):
    product.remember(RULE)
    for command in (["run"], taking_back, ["run"]):
        product.ok(*command)
    assert product.states() == ["active"]


def test_a_rule_that_moves_to_another_managed_source_stays_retired(product, source):
    product.remember(RULE)
    product.ok("run")
    source.write_text("")
    product.write("managed/hooks/tide.sh", f'echo "{RULE}" >&2\nexit 2\n')
    product.ok("run")
    assert product.states() == ["retired"]


def test_a_clients_own_policy_folder_is_recorded_as_reaching_only_that_client(product, source):
    product.remember(RULE)
    with in_process(product) as store:
        store.managed = (ManagedFolder(source.parent, "claude-code"),)
        apply_coverage(store)
        assert [record.client for record in store.records.covers()] == ["claude-code"]
