from pathlib import Path

import pytest

from tests.builders import bash, claude, codex, edit, interrupt, prompt, rejected, reply, spool
from tests.product import FIXTURES

SOFT = "No, don't use npm, use pnpm"
PLAIN = "From now on, use pnpm instead of npm"


def entry(product):
    (note,) = product.notes("feedback")
    return note


def test_a_first_sighting_is_a_proposal_that_no_index_lists(product):
    product.session([prompt(SOFT)])
    note = entry(product)
    assert (note["state"], note["reminder"], note["triggers"]) == ("proposed", "Don't use npm, use pnpm.", ["npm"])
    assert note["evidence"] == [{"quote": SOFT, "session": "s1", "date": "2026-03-01"}]
    assert Path(note["path"]).parent.name == "proposed"
    assert not list(product.memory.rglob("MEMORY.md"))


def test_a_plain_standing_rule_is_active_at_once_and_says_why_it_has_its_scope(product):
    product.session([prompt(PLAIN), prompt("今後は必ず日本語で返答してください")])
    project, user = sorted(product.notes("feedback"), key=lambda note: note["project"] is None)
    assert (project["state"], user["state"], user["project"]) == ("active", "active", None)
    assert "**Scope:** user, because it is about language" in Path(user["path"]).read_text()
    assert Path(project["path"]).with_name("MEMORY.md").read_text() == (
        f"- [Use pnpm instead of npm]({Path(project['path']).name}) — Use pnpm instead of npm.\n"
    )


def test_a_return_in_another_session_activates_and_a_second_project_promotes(product):
    product.session([prompt(SOFT), prompt("I said pnpm, not npm")])
    assert (entry(product)["state"], len(entry(product)["evidence"])) == ("proposed", 2)
    product.run(codex([prompt("npmじゃなくてpnpmを使って")], day="2026-03-04"))
    assert (entry(product)["state"], entry(product)["project"]) == ("active", "/home/dev/shop")
    product.session([prompt(SOFT)], session="s3", day="2026-03-09", cwd="/home/dev/blog")
    note = entry(product)
    assert (note["state"], note["project"]) == ("active", None)
    assert [evidence["date"] for evidence in note["evidence"]] == [
        "2026-03-01",
        "2026-03-01",
        "2026-03-04",
        "2026-03-09",
    ]
    assert product.files()["projects/shop/MEMORY.md"] == ""
    assert Path(note["path"]).name in product.files()["user/MEMORY.md"]


def test_headless_prompts_activate_nothing(product):
    product.run(*(spool([prompt(PLAIN, origin="headless")], f"s{n}") for n in range(3)))
    assert (entry(product)["state"], len(entry(product)["evidence"])) == ("proposed", 1)


def test_a_task_that_is_often_asked_for_is_no_correction(product):
    product.run(*(spool([prompt("commit and push"), prompt("run the tests and open a PR")], f"s{n}") for n in range(5)))
    assert product.notes("feedback") == []


def test_recalled_text_and_the_agents_words_are_never_mined(product):
    product.remember("Always check the tide table first.", "--user")
    before = product.files()
    recalled = prompt("<memory-surface>Always check the tide table first.</memory-surface>")
    events = [recalled, reply("Always check the tide table first."), bash("./a", PLAIN), prompt("thanks")]
    product.run(*(build(events, f"{build.__name__}{n}") for n in range(5) for build in (spool, claude)))
    assert product.files().items() >= before.items()
    assert entry(product)["evidence"] == []


@pytest.mark.parametrize("fork_first", [False, True])
def test_a_forks_replay_is_not_a_repeat(product, fork_first):
    parent = codex([prompt(SOFT)], "A")
    fork = codex([prompt(SOFT), prompt("Add a footer")], "B", "2026-03-05", forked_from_id="A")
    for lines in (fork, parent) if fork_first else (parent, fork):
        product.run(lines)
    assert (entry(product)["state"], [e["session"] for e in entry(product)["evidence"]]) == ("proposed", ["A"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ([rejected("./fare", "round fares down instead of up, use floor")], "typed on rejecting a tool call"),
        ([interrupt(), prompt("use floor in the tests")], "typed after an interrupt"),
        ([prompt("use floor for the fares"), reply("Sorry, my mistake.")], "the agent admitted a fault"),
        ([prompt("use floor for the fares"), reply("I will, from now on.")], "the agent promised to comply"),
        ([prompt("write the fare tests"), edit("AGENTS.md")], "AGENTS.md was edited next"),
    ],
)
def test_context_lifts_weak_wording(product, other, events, reason):
    other.run(claude([*map(prompt, ("use floor for the fares", "use floor in the tests", "write the fare tests"))]))
    assert other.json("review") == []
    product.run(claude(events))
    assert reason in product.json("review")[0]["why"]


def test_a_weak_sighting_that_returns_with_another_agent_is_proposed_but_not_active(product):
    product.run(claude([prompt("use floor for the fares")]))
    product.run(codex([prompt("use floor for fares")]))
    (item,) = product.json("review")
    assert {"said in 2 sessions", "said to more than one agent"} <= set(item["why"])


def test_a_correction_without_a_usable_sentence_is_kept_until_it_gets_words(product):
    product.session([prompt("why did you skip the changeset yesterday?")])
    note = entry(product)
    assert (note["state"], note["needs_words"], note["reminder"]) == ("proposed", True, None)
    assert product.refusals("review", "--accept", note["path"]) == ["reminder"]
    product.ok("review", "--accept", note["path"], "--reminder", "Add a changeset to each pull request.")
    assert (entry(product)["state"], entry(product)["needs_words"]) == ("active", False)
    assert "Needs words" not in Path(entry(product)["path"]).read_text()


def test_a_ruling_that_opposes_an_entry_waits_for_the_user(product):
    product.session([prompt(PLAIN)])
    old = entry(product)["path"]
    for session in ("s2", "s3"):
        assert product.session([prompt("From now on, use npm instead of pnpm")], session=session)["refused"] == []
    (item,) = product.json("review")
    assert item["opposes"] == [old]
    assert product.refusals("review", "--accept", item["id"]) == ["contradiction"]
    product.ok("review", "--accept", item["id"], "--replace", old)
    assert {note["reminder"]: note["state"] for note in product.notes("feedback")} == {
        "Use pnpm instead of npm.": "retired",
        "Use npm instead of pnpm.": "active",
    }


@pytest.mark.slow
@pytest.mark.parametrize("way", ["reject", "forget", "delete", "undo"])
def test_what_the_user_removed_is_not_mined_again_in_any_words(product, way):
    product.session([prompt(SOFT if way == "reject" else PLAIN)])
    path = Path(entry(product)["path"])
    if way == "delete":
        path.unlink()
    product.ok(
        *{"reject": ["review", "--reject", path], "forget": ["forget", path], "undo": ["undo"]}.get(way, ["list"])
    )
    product.lose_database(backup_too=True)
    product.run(spool([prompt(PLAIN)]), spool([prompt("never use npm, always pnpm")], "s2"))
    assert product.notes("feedback") == []
    assert not any(path.name in text for text in product.files().values())
    product.remember("Use pnpm instead of npm.")
    assert product.states() == ["active"]


def test_a_reworded_entry_is_not_mined_again_and_still_gathers_repeats(product):
    product.session([prompt("Never squash commits")])
    path = Path(entry(product)["path"])
    path.write_text(path.read_text().replace("reminder: Never squash commits.", "reminder: Preserve the history."))
    product.session([prompt("Never squash commits"), prompt("Add a footer")])
    product.session([prompt("don't squash the commits")], session="s2")
    assert (entry(product)["reminder"], len(entry(product)["evidence"])) == ("Preserve the history.", 2)


def test_moving_a_proposal_out_of_its_folder_by_hand_accepts_it(product):
    product.session([prompt(SOFT)])
    path = Path(entry(product)["path"])
    path.rename(path.parent.parent / path.name)
    assert product.states() == ["active"]
    assert path.name in product.files()["projects/shop/MEMORY.md"]


def test_forgetting_a_session_takes_its_words_out_of_entries(product):
    product.session([prompt("Never deploy zanzibar without the tests")])
    product.session([prompt(PLAIN)], session="s2")
    product.session([prompt("Never deploy zanzibar without the tests"), prompt("I told you, zanzibar: pnpm, not npm")])
    product.ok("forget", "--session", "s1")
    assert [evidence["session"] for evidence in entry(product)["evidence"]] == ["s2"]
    assert product.holders_of("zanzibar", history=False) == []


def test_the_recorded_rejection_becomes_an_active_entry(product):
    product.run(FIXTURES / "clients" / "claude-interactive")
    states = {note["reminder"]: note["state"] for note in product.notes("feedback")}
    assert states["Don't use npm here, always use pnpm."] == "active"


def test_a_rule_that_is_typed_into_every_session_gains_one_quote_a_month_and_every_repeat_counts(product):
    product.session([prompt(PLAIN)])
    days = ["2026-03-02"] * 35 + ["2026-04-01", "2026-04-02"]
    sessions = [spool([prompt(PLAIN)], session=f"later{number}", day=day) for number, day in enumerate(days)]
    product.run([record for records in sessions for record in records])
    dates = [cited["date"] for cited in entry(product)["evidence"]]
    assert (len(dates), dates[-1]) == (31, "2026-04-01")
    assert product.sql("SELECT count(*) FROM relapses") == [(len(days),)]
