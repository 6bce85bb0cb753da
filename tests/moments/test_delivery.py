import pytest

from tests.builders import bash, edit, prompt
from tests.scripted_model import entry, lessons

PUSHING = "Get a second pair of eyes on the tariffs."


def run(product, command, session="live", **fields):
    return product.context(
        "PreToolUse", tool_name="Bash", tool_input={"command": command}, session_id=session, **fields
    )


def write(product, path, text="b", session="live"):
    arguments = {"file_path": str(product.root / path), "old_string": "a", "new_string": text}
    return product.context("PreToolUse", tool_name="Edit", tool_input=arguments, session_id=session)


def adopt(product, *rules):
    for number, rule in enumerate(rules):
        file = product.write(f"notes/feedback_{number}.md", f"---\ndescription: {rule}\ntype: feedback\n---\n")
    product.ok("adopt", file.parent, "--user")
    return file


def test_an_adopted_entry_gets_its_moment_and_stays_as_it_is(product):
    file = adopt(product, "コミットメッセージは英語で書く。")
    before = file.read_bytes()
    assert product.notes("feedback")[0]["when"] == ["commit"]
    assert run(product, "echo git commit; git log") == ""
    assert "英語で書く" in run(product, "git add cart.py")
    assert run(product, "git commit -m cart") == ""
    assert file.read_bytes() == before


@pytest.mark.parametrize("options", [("--when", "push"), ("--triggers", "git push")])
def test_a_rule_about_pushing_comes_a_step_before(product, options):
    product.remember(PUSHING, *options)
    assert run(product, "git add -A") == ""
    assert PUSHING in run(product, "git commit -m tariffs")
    assert PUSHING in run(product, "git push", "with-no-commit")
    assert PUSHING in product.context("UserPromptSubmit", prompt="looks good, commit it", session_id="asked")


def test_triggers_narrow_a_moment(product):
    product.remember(PUSHING, "--when", "edit", "--triggers", "tariffs/**")
    assert write(product, "src/cart.py") == ""
    assert PUSHING in write(product, "tariffs/2026.csv")


def test_a_rule_for_every_edit_comes_once_a_session_and_again_after_compaction(product):
    product.remember(PUSHING, "--when", "edit")
    assert run(product, "ls > /dev/null") == ""
    assert PUSHING in write(product, "cart.py")
    shown = product.home / "hooks/shown/live"
    when, key = shown.read_text().split(" ", 1)
    shown.write_text(f"{int(when) - 3600} {key}")
    assert write(product, "cart.py") == ""
    product.context("SessionStart", source="compact")
    assert PUSHING in write(product, "cart.py")


def test_a_finish_rule_comes_with_the_work_and_never_holds_the_turn(product):
    adopt(product, "Look for debug prints before you finish.")
    assert run(product, "ls") == ""
    assert "debug prints" in write(product, "cart.py")
    assert write(product, "fares.py") == ""
    assert product.whole_answer({"hook_event_name": "Stop", "last_assistant_message": "Done."}) == {}
    product.context("UserPromptSubmit", prompt="Now the timetable")
    assert "debug prints" in write(product, "timetable.py")


def test_an_edit_brings_up_a_rule_on_its_subject(product):
    product.remember("Store sailing times in UTC.", keywords="timezone, utc, sailing time")
    assert write(product, "cart.py", "total = 1  # in utc") == ""
    assert "UTC" in write(product, "cart.py", "sailing_time = now(timezone)")


def test_the_folders_above_the_checkout_say_nothing_about_a_file(product):
    adopt(product, "Mock only external services.")
    checkout = product.root / "tests" / "shop"
    (checkout / ".git").mkdir(parents=True)

    def shown(name):
        return product.context("PreToolUse", tool_name="Write", tool_input={"file_path": name}, cwd=str(checkout))

    assert shown(str(checkout / "cart.py")) == ""
    assert "Mock only" in shown(str(checkout / "test_cart.py"))


def test_a_tool_of_another_server_can_be_a_moment(product):
    product.remember(PUSHING, "--when", "issue")
    assert product.context("PostToolUse", tool_name="mcp__tracker__list_issues", tool_input={}) == ""
    assert PUSHING in product.context("PostToolUse", tool_name="mcp__tracker__create_issue", tool_input={})


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_every_always_rule_is_in_each_brief_and_reaches_subagents(product, client):
    rules = [f"Answer in the manner of captain number {number}." for number in range(40)]
    adopt(product, *rules)
    product.session([prompt("Paint the hull"), edit("hull.css")], cwd=str(product.root))
    for event, fields in (("SessionStart", {"source": "startup"}), ("SubagentStart", {"agent_id": "a1"})):
        brief = product.context(event, client, **fields)
        assert [rule for rule in rules if rule not in brief] == []
        assert ("Paint the hull" in brief) == (event == "SessionStart")
    assert product.json("status")["left_out_of_brief"] == []


def test_the_brief_stays_within_the_clients_limit_and_status_says_what_is_left_out(product):
    adopt(product, *(f"回答は第{number}船長のように、{'とても' * 12}丁寧な敬語で述べる。" for number in range(70)))
    for_codex, for_claude = (product.context("SessionStart", client) for client in ("codex", "claude-code"))
    left_out = product.json("status")["left_out_of_brief"]
    assert len(for_codex.encode()) <= 10_000
    assert for_codex.count("Rule: ") == 70 - len(left_out) < 70 == for_claude.count("Rule: ")
    assert f"{len(left_out)} more rules did not fit" in for_codex
    assert f"Too full for {len(left_out)} `always` rules" in product.ok("status").stdout


def test_a_showing_in_the_brief_counts(product):
    product.remember(PUSHING, "--when", "always")
    product.context("SessionStart")
    product.ok("run")
    assert [outcome["shown"] for outcome in product.json("status")["outcomes"]] == [1]


def test_an_unknown_moment_is_refused_and_a_sentence_about_when_is_kept(product):
    assert product.refusals("remember", PUSHING, "--keywords", "tariffs", "--when", "pussh") == ["when"]
    text = "---\ndescription: Mind the tide\ntype: feedback\n---\nkeywords: tide\n\n**When:** the moon is full\n"
    file = product.write("notes/feedback_tide.md", text)
    product.ok("adopt", file.parent, "--user", "--write")
    product.ok("review", "--edit", file, "--when", "release")
    assert "**When:** the moon is full" in file.read_text()
    assert product.notes("feedback")[0]["when"] == ["release"]


def test_check_names_a_misspelt_moment(product):
    file = product.write("notes/feedback_tide.md", "reminder: Mind the tide.\nkeywords: tide\nwhen: commit, pussh\n")
    product.ok("adopt", file.parent, "--user")
    (message,) = [advice["message"] for advice in product.json("check")["advice"] if advice["rule"] == "when"]
    assert "“pussh” is no moment" in message


def test_the_rule_given_most_often_comes_first_at_a_crowded_moment(product):
    for number in range(41):
        again = "\n**Again:** on 2026-03-01\n" if number in (0, 40) else ""
        file = product.write(
            f"notes/feedback_{number:02}.md", f"reminder: Count {number} buoys.\nwhen: commit\n{again}"
        )
    product.ok("adopt", file.parent, "--user")
    shown = run(product, "git commit -m buoys")
    assert "Count 0 buoys" in shown and "Count 40 buoys" in shown
    explained = [entry["reminder"] for entry in product.json("why", "--run", "git commit") if entry["shown"]]
    assert {"Count 0 buoys.", "Count 40 buoys."} <= set(explained)


def test_why_and_backtest_cover_actions(product):
    product.session([prompt("Fix the fares"), edit("fares.py"), bash("git commit -m fares"), bash("git push")])
    entry = product.remember(PUSHING, "--user", "--when", "push")
    (due,) = product.json("why", "--run", "git commit -m x")
    assert (due["shown"], due["reason"]) == (True, "is due before a push")
    (not_due,) = product.json("why", "--edit", "fares.py")
    assert (not_due["shown"], not_due["reason"]) == (False, "comes before a push")
    tried = product.json("backtest", entry, "--when", "edit")
    assert (tried["calls"], tried["calls_due"], tried["tried"]["calls_due"]) == (3, 2, 1)
    assert sorted(call["text"] for call in tried["lost_calls"]) == ["git commit -m fares", "git push"]


def test_the_brief_reaches_a_subagent_of_opencode_and_a_compacted_session_of_pi(product):
    product.remember(PUSHING, "--user", "--when", "always")
    child = {"hook": "start", "input": {"sessionID": "child"}, "session": {"parentID": "parent"}}
    assert PUSHING in str(product.whole_answer(child, "opencode"))
    typed = {"hook_event_name": "before_agent_start", "prompt": "go on"}
    assert PUSHING not in str(product.whole_answer(typed, "pi"))
    product.whole_answer({"hook_event_name": "session_compact"}, "pi")
    assert PUSHING in str(product.whole_answer(typed, "pi"))


def test_a_drafted_moment_is_kept_and_an_unknown_one_is_dropped(product, model):
    said = "somebody else looks at the tariffs before they go out"
    product.session([prompt("Raise the fares"), prompt(said)])
    model.configure()
    model.says(lessons(entry(said, "Have somebody else look at the tariffs.", when=["release", "teatime"])))
    model.run()
    assert [note["when"] for note in product.notes("feedback")] == [["release"]]
