"""Rules on two machines."""

import pytest

from tests.builders import prompt
from tests.enforcement.agent import shell
from tests.faults.injected import clock
from tests.sync.machines import SHOP, append, change, converge

PNPM = "Use pnpm, not npm."


def reminded(machine, text="install it with pnpm"):
    return machine.context("UserPromptSubmit", prompt=text, cwd=str(machine.checkout()))


@pytest.fixture
def shared(pair):
    """Both have one active rule."""
    a, b = pair
    a.save(PNPM, keywords="pnpm")
    a.sync()
    b.sync()
    return pair


@pytest.mark.slow
def test_a_new_rule_on_each_machine_reaches_the_other_and_its_agent(pair):
    a, b = pair
    a.save(PNPM, keywords="pnpm")
    b.save("本番へ配備する前にdry-runを実行する。", keywords="配備, dry-run")
    converge(a, b)
    assert PNPM in reminded(b) and "dry-run" in reminded(a, "本番に配備していいですか")
    assert (a.memory / "projects/shop/MEMORY.md").read_text("utf-8").count("\n") == 2
    assert a.json("review") == [] and "forgotten" not in str(a.files().keys())


def test_a_rule_said_once_on_each_machine_is_a_repeat(pair):
    a, b = pair
    a.say("first", "I told you, use pnpm, not npm")
    b.say("second", "I told you to use pnpm, not npm", day="2026-03-04")
    assert a.states() == b.states() == ["proposed"]
    converge(a, b)
    entry = a.entry("pnpm")
    assert (entry["state"], [said["session"] for said in entry["evidence"]]) == ("active", ["first", "second"])
    text = a.path_of("pnpm").read_text()
    assert (text.count("**Why:**"), text.count("**Again:**")) == (1, 1) and "Reviewed" not in text
    assert "pnpm" in reminded(a)


@pytest.mark.slow
def test_a_script_on_the_other_machine_repeats_nothing(pair):
    a, b = pair
    a.say("first", "I told you, use pnpm, not npm")
    b.say("second", {"kind": "prompt", "text": "I told you, use pnpm, not npm", "origin": "headless"})
    converge(a, b)
    assert a.states() == ["proposed"]


@pytest.mark.slow
def test_of_two_opposite_rules_the_later_waits_for_the_user(pair):
    a, b = pair
    a.save("Indent with tabs.", keywords="indent")
    b.save("Indent with spaces.", keywords="indent")
    converge(a, b)
    assert (a.entry("tabs")["state"], a.entry("spaces")["state"]) == ("active", "proposed")
    assert a.json("review")[0]["opposes"] == [str(a.path_of("tabs"))]


@pytest.mark.slow
def test_a_retirement_holds_against_a_machine_that_was_behind_and_a_revival_travels(shared):
    a, b = shared
    a.ok("retire", a.path_of("pnpm"))
    b.say("later", "I told you, use pnpm, not npm")
    converge(b, a)
    assert (b.states(), reminded(b), len(b.entry("pnpm")["evidence"])) == (["retired"], "", 1)
    b.save(PNPM, keywords="pnpm")
    converge(b, a)
    assert a.states() == ["active"] and "Retired" not in a.path_of("pnpm").read_text()


@pytest.mark.slow
def test_a_rejected_rule_is_not_brought_back_by_a_machine_that_mined_it_too(pair):
    a, b = pair
    a.say("first", "I told you, use pnpm, not npm")
    a.ok("review", "--reject", a.path_of("pnpm"))
    b.say("second", "I told you, use pnpm, not npm")
    converge(b, a)
    b.say("third", "I told you, use pnpm, not npm")
    assert a.states() == b.states() == []


@pytest.mark.slow
def test_a_forgotten_rule_comes_back_only_by_undo_or_by_a_later_remember(shared):
    a, b = shared
    a.ok("forget", a.path_of("pnpm"))
    append(b.path_of("pnpm"), "Also in CI.")
    converge(a, b)
    assert b.states() == [] and "pnpm" not in b.files().get("projects/shop/MEMORY.md", "")
    a.ok("undo")
    converge(a, b)
    assert b.states() == ["active"]
    a.ok("forget", a.path_of("pnpm"))
    b.save(PNPM, keywords="pnpm", fault=clock(days=2))
    converge(a, b)
    assert a.states() == ["active"]


@pytest.mark.slow
def test_a_promotion_takes_the_other_machines_edits_along(shared):
    a, b = shared
    a.ok("promote", "--user", a.path_of("pnpm"))
    append(b.path_of("pnpm"), "Also in CI.")
    converge(a, b)
    path = b.path_of("pnpm")
    assert path.parent.name == "user" and "Also in CI." in path.read_text()
    assert [name for name, text in b.files().items() if f"({path.name})" in text] == ["user/MEMORY.md"]


@pytest.mark.slow
def test_lists_add_up_and_other_lines_merge_apart(shared):
    a, b = shared
    change(a.path_of("pnpm"), "keywords: pnpm", "keywords: pnpm, lockfile\nwhen: commit")
    change(b.path_of("pnpm"), "keywords: pnpm", "keywords: pnpm, install\nwhen: push")
    change(b.path_of("pnpm"), f"reminder: {PNPM}", "reminder: Use pnpm for all installs.")
    converge(a, b)
    lines = a.path_of("pnpm").read_text().split("\n")
    assert {"reminder: Use pnpm for all installs.", "keywords: pnpm, lockfile, install", "when: commit, push"} < {
        *lines
    }
    assert a.json("review") == []


@pytest.mark.parametrize(("ruling", "wins"), [("--accept", "in CI"), ("--reject", "locally")])
@pytest.mark.slow
def test_one_reminder_reworded_on_both_machines_comes_up_in_review(shared, ruling, wins):
    a, b = shared
    a.ok("review", "--edit", a.path_of("pnpm"), "--reminder", "Use pnpm locally.")
    b.ok("review", "--edit", b.path_of("pnpm"), "--reminder", "Use pnpm in CI.")
    a.sync()
    assert b.sync()["conflicts"] == [str(b.path_of("pnpm"))]
    a.sync()
    (item,) = a.json("review")
    assert (item["type"], item["kept"], item["other"]) == (
        "conflict",
        "reminder: Use pnpm locally.",
        "reminder: Use pnpm in CI.",
    )
    assert "in CI" not in reminded(a)
    a.ok("review", ruling, item["id"])
    converge(a, b)
    assert b.json("review") == []
    assert "".join(b.files().values()).count(f"Use pnpm {wins}.") == 3  # the reminder, its description and its line


@pytest.mark.slow
def test_one_line_of_an_index_or_a_plain_note_edited_on_both_comes_up_in_review(shared):
    a, b = shared
    a.write("store/memory/user/trip.md", "# Trip\n\nThe ferry leaves at nine.\nBring a coat.\n")
    a.sync()
    b.sync()
    for machine, word in ((a, "ten"), (b, "noon")):
        change(machine.memory / "user/trip.md", "nine", word)
        change(machine.memory / "projects/shop/MEMORY.md", PNPM, f"since {word}")
    converge(a, b)
    items = a.json("review")
    assert [(item["kind"], "ten" in item["kept"], "noon" in item["other"]) for item in items] == [
        ("index", True, True),
        ("note", True, True),
    ]
    assert "in force" in a.ok("review").stdout
    for item in items:
        a.ok("review", "--accept", item["id"])
    assert a.files()["user/trip.md"] == "# Trip\n\nThe ferry leaves at noon.\nBring a coat.\n"
    assert a.files()["projects/shop/MEMORY.md"].endswith(".md) — since noon\n")


@pytest.mark.slow
def test_a_managed_rule_retires_everywhere_but_only_its_machine_watches_it(shared):
    a, b = shared
    rules = a.write("managed/CLAUDE.md", f"- {PNPM}\n")
    a.configure(managed=[rules.parent])
    a.ok("run")
    a.sync()
    b.sync()
    assert (b.states(), b.ok("run").stderr) == (["retired"], "")
    rules.write_text("- Deploy on Mondays.\n")
    a.ok("run")
    converge(a, b)
    assert b.states() == ["active"]


@pytest.mark.slow
def test_a_repeat_activates_a_rule_in_the_same_scope_as_on_one_machine(pair, product):
    a, b = pair
    for machine, session in ((a, "first"), (b, "second")):
        machine.say(session, "- IMPORTANT: run subagents in parallel")
        product.session([prompt("- IMPORTANT: run subagents in parallel")], session=session)
    assert a.entry("subagents")["project"] is None
    converge(a, b)
    assert [(note["state"], bool(note["project"])) for note in (*a.notes("feedback"), *product.notes("feedback"))] == [
        ("active", True)
    ] * 2


@pytest.mark.slow
def test_checks_travel_as_lines_and_hold_only_where_the_user_said_yes(pair):
    a, b = pair
    other_shop = "example.com/zenith/shop"
    a.save("Use podman, not docker.", keywords="podman", url=other_shop)  # takes the slug that `b` has for the other
    for machine, command in ((a, "npm ci"), (b, "npm install")):
        machine.ok("enforce", machine.save(PNPM, keywords="pnpm"), "--deny-command", command, "--yes")
    a.save("Use ruff, not flake8.", keywords="ruff")
    converge(a, b)

    def denied(machine, url=SHOP):
        return [name for name in ("npm ci", "npm install") if shell(machine, name, cwd=str(machine.checkout(url)))]

    assert b.path_of("pnpm").read_text().count("enforce: ") == 2
    assert (denied(a), denied(b), denied(b, other_shop)) == (["npm ci"], ["npm install"], [])
    a.ok("forget", path := a.path_of("pnpm"))
    assert denied(a) == []
    a.sync()
    assert "its check is still on here" in b.ok("sync").stderr
    b.ok("enforce", b.memory / path.relative_to(a.memory), "--off")
    assert denied(b) == []


@pytest.mark.slow
def test_a_rejection_reaches_another_entry_of_the_rule_that_was_added_to_meanwhile(pair):
    a, b = pair
    a.say("first", "I told you, use pnpm, not npm")
    a.ok("review", "--reject", a.path_of("pnpm"))
    b.say("second", "I told you, use pnpm, not npm")
    b.sync()
    a.sync()
    b.say("third", "I told you, use pnpm, not npm")
    b.sync()
    assert b.states() == []
