"""Temporary folders stand in for the clients' policy folders."""

import json
from dataclasses import replace

import pytest

from consolidator.clients import find_client
from consolidator.coverage.sources import read_managed
from consolidator.coverage.verdicts import apply_coverage, verdicts
from consolidator.home.config import ManagedFolder
from consolidator.store.ledger.llm_findings import Claim
from consolidator.text.prose import digest
from tests.product import in_process

RULE = "Put the request id in every log line."
SCRIPT = f'echo "{RULE}" >&2\nexit 2\n'


def skill(description, rule=RULE):
    return f"---\nname: logging\ndescription: {description}\n---\n- {rule}\n"


def settings(command, event="PreToolUse", **others):
    return json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}, **others})


@pytest.fixture
def policy(product):
    product.configure(managed=[product.root / "policy"])
    return product.root / "policy"


@pytest.fixture
def give_to(monkeypatch):
    def give(client, folder):
        monkeypatch.setattr(type(find_client(client)), "policy_folder", lambda self, platform: str(folder))

    return give


def apply(product):
    """The state of the one entry afterwards, whom it is retired for, and the notices."""
    with in_process(product) as store:
        apply_coverage(store)
        (entry,) = store.entries()
        return entry.state, [cover.client for cover in store.records.covers()], " ".join(store.notices)


def names(folder, client):
    return {
        source.path.relative_to(folder).as_posix() for source in read_managed((ManagedFolder(folder, client),)).sources
    }


def test_only_what_the_client_loads_is_read(product, policy):
    shared = {"CLAUDE.md", ".claude/skills/a/SKILL.md"}
    configured = {*shared, "AGENTS.md", "skills/a/SKILL.md", "hooks/a.sh"}
    for name in (*configured, ".claude/rules/deep/a.md"):
        product.write(policy / name, RULE)
    assert names(policy, "claude-code") == {*shared, ".claude/rules/deep/a.md"}
    assert names(policy, "codex") == {"skills/a/SKILL.md"}
    assert names(policy, "") == configured


@pytest.mark.parametrize(
    ("file", "text", "is_registered"),
    [
        ("managed-settings.json", settings("SCRIPT"), True),
        ("managed-settings.d/10-a.json", settings("cd /; A=1 /usr/bin/env bash -e 'SCRIPT' --strict"), True),
        ("managed-settings.d/10-a.json.off", settings("SCRIPT"), False),
        ("settings.json", settings("SCRIPT"), False),
        ("managed-settings.json", settings("SCRIPT.new"), False),
        ("managed-settings.json", settings("echo SCRIPT"), False),
        ("managed-settings.json", settings("true # SCRIPT"), False),
        ("managed-settings.json", settings("hooks/a.sh"), False),
        ("managed-settings.json", settings("SCRIPT", "SessionEnd"), False),
        ("managed-settings.json", settings("SCRIPT", disableAllHooks=True), False),
        ("managed-settings.json", '{"hooks": {"Stop": 1}, "note": "SCRIPT"}', False),
    ],
)
def test_a_hook_counts_only_if_the_managed_settings_run_it(product, policy, file, text, is_registered):
    script = product.write(policy / "hooks/a.sh", SCRIPT)
    product.write(policy / file, text.replace("SCRIPT", str(script)))
    assert names(policy, "claude-code") == ({"hooks/a.sh"} if is_registered else set())


@pytest.mark.slow
@pytest.mark.parametrize("text", [f"- {RULE}\n", "## Never\n- Do not log a fare.\n"])
def test_a_rule_file_with_paths_covers_in_part(product, policy, give_to, text):
    give_to("claude-code", policy)
    product.remember(text.rpartition("- ")[2].strip())
    product.write(policy / ".claude/rules/log.md", f"---\npaths:\n  - kiosk/**\n---\n{text}")
    with in_process(product) as store:
        assert [verdict.match.verdict for verdict in verdicts(store)] == ["partial"]
    product.write(policy / ".claude/rules/log.md", text)
    assert apply(product) == ("retired", ["claude-code"], "")


def test_an_entry_retired_on_a_file_that_is_not_loaded_is_revived_once_that_can_be_read(product, policy, give_to):
    source, entry = product.write(policy / "AGENTS.md", RULE), product.remember(RULE)
    before = entry.read_text(), entry.with_name("MEMORY.md").read_text()
    assert apply(product)[0] == "retired"
    give_to("claude-code", policy)
    source.unlink()
    state, _, notices = apply(product)
    assert state == "retired" and f"{source} covers" in notices
    source.write_text(RULE)
    assert apply(product) == ("active", [], "")
    assert (entry.read_text(), entry.with_name("MEMORY.md").read_text()) == before


def test_unreadable_settings_change_nothing_and_an_unregistered_hook_revives(product, policy, give_to):
    give_to("claude-code", policy)
    product.remember(RULE)
    file = product.write(policy / "managed-settings.json", settings(str(product.write(policy / "hooks/a.sh", SCRIPT))))
    assert apply(product)[0] == "retired"
    file.write_text("{")
    state, _, notices = apply(product)
    assert state == "retired" and f"{file} cannot be read" in notices
    file.write_text("{}")
    assert apply(product)[0] == "active"


def test_a_listed_policy_folder_retires_only_for_its_own_client(product, policy, give_to):
    product.write(policy / "skills/a/SKILL.md", skill("Logging rules"))
    product.remember(RULE)
    assert apply(product)[:2] == ("retired", [""])
    give_to("codex", policy)
    assert apply(product)[:2] == ("retired", ["codex"])


@pytest.mark.parametrize(
    ("lead", "state"),
    [
        ("This skill is for the kiosk service.", "active"),
        ("このスキルは発券サービス向けです。", "active"),
        ("## Kiosk service", "active"),
        ("These rules apply to all services.", "retired"),
    ],
)
def test_a_skill_may_say_in_its_body_where_it_applies(product, policy, lead, state):
    product.remember(RULE)
    product.write(policy / "skills/a/SKILL.md", skill("Logging rules", f"Read on.\n\n{lead}\n\n{RULE}"))
    product.ok("run")
    assert product.states() == [state]


def test_a_skill_that_becomes_narrower_revives_the_entry(product, policy):
    source = product.write(policy / "skills/a/SKILL.md", skill("Logging rules"))
    product.remember(RULE)
    assert apply(product)[0] == "retired"
    source.write_text(skill("Logging rules of the kiosk"))
    product.ok("run")
    assert product.states() == ["active"]
    (verdict,) = product.json("cover")
    assert (verdict["verdict"], verdict["angle"]) == ("partial", "it also holds beyond “Logging rules of the kiosk”")


def test_a_models_full_verdict_holds_only_within_the_trigger(product, policy):
    said = "Log lines carry the id of their request."
    source = product.write(policy / "skills/a/SKILL.md", skill("Logging rules", said))
    entry = product.remember(RULE)
    with in_process(product) as store:
        store.config = replace(store.config, llm_auto_retire=True)
        claim = Claim(RULE, "full", str(source), digest(f"- {said}"), said, "", "a model")
        store.llm_findings.save(store.folders.key(entry), claim, "")
        apply_coverage(store)
        assert store.entries()[0].state == "retired"
        source.write_text(skill("Logging rules of the kiosk", said))
        apply_coverage(store)
        assert store.entries()[0].state == "active"
    assert "**Partially covered by:**" in entry.read_text()


def test_the_skill_that_promote_writes_covers_its_entry(product, policy):
    entry = product.remember("Never sail at night.", keywords="night sailing, harbour, timetable.csv")
    product.write(policy / "skills/a/SKILL.md", product.json("promote", entry, "--to", "skill")["text"])
    assert apply(product)[0] == "retired"
