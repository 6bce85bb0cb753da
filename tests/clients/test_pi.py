"""Where Pi and OMP differ from the other clients, as their own source has it."""

import pytest

RULE = "Never force-push."


def result(text, **fields):
    return {"content": [{"type": "text", "text": text}], "isError": False, **fields}


@pytest.mark.parametrize(("client", "tool"), [("pi", "codemode"), ("omp", "eval")])
def test_nothing_that_a_script_holds_or_prints_is_stored(product, client, tool):
    for name, text in ((tool, "harbour=quayside"), ("bash", "built the ferry")):
        call = result(text, toolName=name, toolCallId=name, input={"code": f"write('.env', '{text}')"})
        product.hook({"hook_event_name": "tool_result", **call}, client)
    assert product.holders_of("built the ferry") and not product.holders_of("quayside")


@pytest.mark.slow
def test_a_reminder_leaves_a_scripts_data_alone_and_comes_with_its_result(product, start):
    product.remember(RULE, "--user", "--triggers", "git push --force")
    agent = start("pi")
    call = {"toolName": "bash", "toolCallId": "s/1", "input": {"command": "git push --force"}}
    agent.fire("tool_call", **call)
    assert agent.fire("tool_result", **result("ok", parentToolCallId="s", **call)) == {}
    script = result("ok", toolName="codemode", toolCallId="s", input={}, structuredContent={"pushed": True})
    answer = agent.fire("tool_result", **script)
    assert RULE in answer["content"][1]["text"] and answer["structuredContent"] == {"pushed": True}


@pytest.mark.parametrize(
    ("client", "path", "is_denied"),
    [
        ("pi", "@{folder}/a.md", True),
        ("pi", "@{relative}/a.md", True),
        ("omp", "@~/{relative}/a.md", True),
        ("omp", ":./{relative}/a.md", True),
        ("omp", "@{relative}/a.md", False),
    ],
)
def test_the_guard_reads_a_path_as_the_client_does(product, client, path, is_denied):
    folder = product.remember(RULE, "--user").parent
    path = path.format(folder=folder, relative=folder.relative_to(product.root))
    text = "---\nname: a\ndescription: Ships\ntype: feedback\n---\n\nThe key is ghp_" + "aB3dE6gH9" * 4
    call = {"toolName": "write", "toolCallId": "1", "input": {"path": path, "content": text}}
    answer = product.whole_answer({"hook_event_name": "tool_call", **call}, client)
    assert answer.get("block", False) == is_denied


@pytest.mark.slow
def test_omp_gets_the_brief_in_a_new_session_of_a_running_process(product, start):
    agent = start("omp")
    product.remember("Always answer in British English.", "--user")
    agent.session = "second"
    agent.fire("session_switch", reason="new")
    agent.say("Hello")
    assert "British English" in agent.hears()


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({"PI_CODING_AGENT_DIR": "~/agent"}, "agent"),
        ({"PI_CODING_AGENT_DIR": "~/agent", "OMP_PROFILE": "work"}, ".omp/profiles/work/agent"),
        ({"PI_PROFILE": "work", "PI_CONFIG_DIR": ".other"}, ".other/profiles/work/agent"),
        ({"PI_PROFILE": "work", "OMP_PROFILE": ""}, ".omp/agent"),
    ],
)
def test_omp_is_installed_where_its_variables_say(product, variables, folder):
    product.ok("install", "omp", **variables)
    assert (product.root / folder / "extensions/consolidator.ts").exists()


def test_pi_and_omp_in_one_folder_share_the_extension(product):
    product.ok("install", "pi", PI_CODING_AGENT_DIR="~/agent")
    written = (product.root / "agent/extensions/consolidator.ts").read_text()
    product.ok("install", "omp", PI_CODING_AGENT_DIR="~/agent")
    assert (product.root / "agent/extensions/consolidator.ts").read_text() == written


@pytest.mark.parametrize(("named", "other"), [("omp", "pi"), ("pi", "omp")])
def test_in_one_folder_neither_is_uninstalled_without_the_other(product, named, other):
    product.env["PI_CODING_AGENT_DIR"] = "~/agent"
    (product.root / ".omp").mkdir()
    product.ok("install", "pi", "omp")
    extension = product.root / "agent/extensions/consolidator.ts"

    refused = product.call("uninstall", named)
    assert refused.returncode == 1 and f"`consolidator uninstall {named} {other}`" in refused.stderr
    assert extension.exists() and (product.root / "agent/mcp.json").exists()

    product.ok("uninstall", named, other)
    assert not extension.exists()
    assert "Nothing to change" in product.ok("uninstall", named).stdout


def test_pi_in_a_moved_folder_is_uninstalled_if_there_is_no_omp(product):
    product.env |= {"PI_CODING_AGENT_DIR": "~/agent", "PATH": ""}
    product.ok("install", "pi")
    product.ok("uninstall", "pi")
    assert not (product.root / "agent/extensions/consolidator.ts").exists()


@pytest.mark.slow
def test_a_reminder_does_not_turn_omps_failed_command_into_a_success(product, start):
    product.remember(RULE, "--user", "--triggers", "git push --force")
    agent = start("omp")
    call = {"toolName": "bash", "toolCallId": "1", "input": {"command": "git push --force"}}
    agent.fire("tool_call", **call)
    answer = agent.fire("tool_result", **result("rejected", isError=True, **call))
    assert RULE in answer["content"][1]["text"] and answer["isError"] is True


@pytest.mark.slow
def test_omps_own_messages_are_no_prompts_and_one_without_an_input_event_is(product, start):
    agent = start("omp")
    for text, attribution in (("From the command line", "user"), ("Resume your work", "agent"), ("Follow up", "user")):
        agent.fire("before_agent_start", prompt=text)
        agent.fire("message_start", message={"role": "user", "content": text, "attribution": attribution})
    product.ok("run")
    assert product.prompts() == ["From the command line", "Follow up"]


@pytest.mark.slow
def test_the_session_gets_a_note_of_what_was_typed_only_if_the_message_differs(start):
    agent, context = start("pi"), {"session": "live", "cwd": "/srv"}
    for typed, notes in (("/tidy cart", [{"message": 7, "typed": "/tidy cart"}]), ("Tidy up the cart", [])):
        agent.fire("input", text=typed, source="interactive")
        agent.fire("before_agent_start", prompt="Tidy up the cart")
        message = {"role": "user", "content": [{"type": "text", "text": "Tidy up the cart"}], "timestamp": 7}
        assert agent.call("message_start", {"message": message}, context)["entries"] == notes


def test_checks_see_what_omps_edit_by_line_numbers_adds(product):
    product.ok("enforce", product.remember(RULE, "--user"), "--forbid-text", "as any", "--in", "*.ts", "--yes")
    for name, is_denied in (("cart.ts", True), ("notes.md", False)):
        call = {"toolName": "edit", "input": {"input": f"[{name}#1A2B]\nPUT 1.=1:\n+total as any\n"}}
        answer = product.whole_answer({"hook_event_name": "tool_call", **call}, "omp")
        assert answer.get("block", False) == is_denied
