"""What is peculiar to one client."""

import shutil

import pytest

from tests.builders import DECIDED_QUEUE, claude, prompt
from tests.hooks.test_capture import spooled, wait_for_a_page


def said(product):
    return [(r["kind"], r.get("text"), r.get("origin")) for r in spooled(product) if r["kind"] not in ("start", "end")]


def test_gemini_gets_the_brief_after_clear_and_not_again_on_resume(product, start):
    product.session(DECIDED_QUEUE, cwd=str(product.root / "shop"))
    agent = start("gemini-cli")
    agent.say("Hello")
    agent.hears()
    for source, times in (("resume", 0), ("clear", 1)):
        agent.begin(source)
        agent.say("Hello")
        assert agent.hears().count("Decided") == times


def test_a_brief_that_still_waits_goes_with_a_forgotten_session(product, start):
    product.session(DECIDED_QUEUE, cwd=str(product.root / "shop"))
    agent = start("gemini-cli")
    product.ok("forget", "--session", "s1")
    agent.say("Hello")
    assert "NATS" not in agent.hears()


def test_the_run_that_gemini_starts_is_not_given_the_projects_variables(product):
    product.configure(run_at_end=True)
    elsewhere = product.write("elsewhere/projects/a/c1.jsonl", claude([prompt("Not the user's")])).parents[2]
    cwd = product.write("shop/.env", f'export CLAUDE_CONFIG_DIR="{elsewhere}"\r\n').parent
    for name in ("BeforeAgent", "SessionEnd"):
        payload = {"hook_event_name": name, "prompt": "Check the ferry", "cwd": str(cwd)}
        product.hook(payload, "gemini-cli", CLAUDE_CONFIG_DIR=str(elsewhere))
    wait_for_a_page(product)
    assert product.prompts() == ["Check the ferry"]


def test_recalled_text_that_gemini_escaped_is_not_captured_when_it_is_echoed(product, start):
    start("gemini-cli").reply("I was told: &lt;memory-surface&gt;\n- Moor twice.\n&lt;/memory-surface&gt;")
    assert [text.strip() for _, text, _ in said(product)] == ["I was told:"]


def test_search_results_may_hold_ignored_files_and_are_not_kept(product, start):
    agent = start("gemini-cli")
    agent.after("grep_search", {"pattern": "HARBOUR"}, "", "Found 1 match:\n---\nFile: .env\nL1: HARBOUR=dover", 0)
    agent.after("run_shell_command", {"command": "cat config", "dir_path": ".kube"}, "", "server: dover", 0)
    assert (len(said(product)), product.holders_of("dover")) == (2, [])


def test_antigravity_takes_a_late_prompt_once_even_if_its_memo_is_lost(product, start):
    agent = start("antigravity")
    agent.invoke()  # the transcript is not written yet
    agent.say("Check the ferry")
    agent.invocations = 0  # a subagent's message wakes it with no new prompt
    agent.invoke()
    shutil.rmtree(product.home / "hooks/memos")
    agent.reply("On time.")
    product.ok("run")
    assert product.json("status")["observations"] == {"start": 1, "prompt": 1, "reply": 1, "end": 1}


def test_antigravity_payloads_are_known_by_their_shape_and_a_subagent_is_not_the_user(product, start):
    agent = start("antigravity")
    agent.log("USER_INPUT", "<USER_REQUEST>Always use tabs</USER_REQUEST>")
    call = {"name": "call_mcp_tool", "args": {"ServerName": "consolidator", "ToolName": "memory_read"}}
    for fields in ({"invocationNum": 0, "lastUserInput": ""}, {"toolCall": call}, {"toolCall": call, "error": ""}):
        product.hook(agent.common("") | fields, "agy")
    assert [record.get("tool", {}).get("output") for record in spooled(product)] == [None, "[from the memory]"]


def test_cursor_failures_and_interrupts(product, start):
    agent = start("cursor")
    for kind in ("error", "permission_denied"):
        call = {"tool_name": "Shell", "tool_input": {"command": "make"}, "tool_use_id": kind}
        agent.fire("postToolUseFailure", **call, error_message="No rule", failure_type=kind)
    agent.fire("stop", status="aborted", user_email="someone@example.com")
    assert [record.get("tool", {}).get("exit_code") or record["kind"] for record in spooled(product)[1:]] == [
        1,
        "interrupt",
    ]
    assert product.holders_of("someone@") == []
    assert not (product.home / "hooks/last-claude-code").exists()


@pytest.mark.slow
def test_pi_takes_what_was_typed_and_not_its_expansion(product, start):
    agent = start("pi")
    agent.fire("input", text="/review the cart", source="interactive")
    agent.fire("before_agent_start", prompt="Always review with care: the cart")
    agent.fire("input", text="use the staging timetable", source="interactive", streamingBehavior="steer")
    agent.fire("input", text="Keep going", source="extension")
    agent.fire("before_agent_start", prompt="Keep going")
    agent.fire("input", has_ui=False, text="From a script", source="interactive")
    agent.fire("before_agent_start", has_ui=False, prompt="From a script")
    assert said(product) == [
        ("prompt", "/review the cart", "typed"),
        ("prompt", "use the staging timetable", "queued"),
        ("prompt", "From a script", "headless"),
    ]


@pytest.mark.slow
def test_pi_is_guarded_on_a_path_from_the_home_folder_and_on_a_list_of_edits(product, start):
    path = product.remember("Moor twice.", "--user", keywords="mooring")
    edits = [{"oldText": "keywords: mooring", "newText": "keywords: file"}]
    assert "[keywords]" in start("pi").before(
        "edit", {"path": f"~/{path.relative_to(product.root)}", "edits": edits}, "c"
    )


@pytest.mark.slow
def test_opencode_rejections_summaries_interrupts_and_patches(product, start):
    agent = start("opencode")
    agent.say("Install it")
    agent.before("bash", {"command": "npm i"}, "c")
    error = "The user rejected permission to use this specific tool call with the following feedback: use pnpm"
    part = {"type": "tool", "tool": "bash", "sessionID": "live", "callID": "c"}
    agent.event("message.part.updated", part=part | {"state": {"status": "error", "input": {}, "error": error}})
    agent.event("message.updated", info={"id": "m", "summary": True})
    summary = {"type": "text", "sessionID": "live", "messageID": "m", "text": "So far", "time": {"end": 2}}
    agent.event("message.part.updated", part=summary)
    agent.event("session.error", sessionID="live", error={"name": "MessageAbortedError"})
    assert said(product)[1:] == [("prompt", "use pnpm", "rejection"), ("interrupt", None, None)]
    patch = f"*** Begin Patch\n*** Add File: {product.memory}/user/feedback_a.md\n+Be careful.\n*** End Patch"
    assert "[reminder]" in agent.before("apply_patch", {"patchText": patch}, "d")


@pytest.mark.slow
def test_a_plugin_whose_hook_is_gone_lets_the_work_go_on(product, start):
    product.ok("install", "opencode")
    plugin = product.root / ".config/opencode/plugins/consolidator.js"
    plugin.write_text(plugin.read_text().replace("/consolidator-hook", "/gone"))
    agent = start("opencode")
    agent.say("Check the ferry")
    assert (agent.use("shell", "ls"), agent.hears(), spooled(product)) == ("", "", [])
