import json
import os
import tomllib

import pytest

from consolidator.home.config import Home, load_config
from consolidator.home.config_edit import change_settings
from tests.builders import DECIDED_QUEUE, claude, codex, prompt
from tests.scripted_model import KEY
from tests.terminal import CTRL_C, converse, hide_agents

LEAVE_OUT, ADOPT, MODEL, REVIEW, CONNECT = "Leave out which?", "Adopt which?", "Which? [", "[q]uit", "Connect which?"
NOTE = "---\nname: utc\ndescription: Store times in UTC\ntype: feedback\n---\nNever store local time.\n"


@pytest.fixture(autouse=True)
def first_day(product):
    hide_agents(product)
    for session, project in (("c1", "shop"), ("c2", "shop"), ("c3", "diary")):
        events = DECIDED_QUEUE if project == "shop" else [prompt("My private plans")]
        folder = f".claude/projects/-home-dev-{project}"
        product.write(f"{folder}/{session}.jsonl", claude(events, session, cwd=f"/home/dev/{project}"))
        product.write(f"{folder}/memory/feedback_utc.md", NOTE)
    product.write(".codex/sessions/rollout-x1.jsonl", codex([prompt("Tidy the cart")]))


def settings(product):
    return load_config(Home.from_environment(product.env))


def test_the_defaults_import_adopt_and_connect_and_a_second_run_changes_nothing(product, model):
    config = (product.home / "config.toml").read_text()
    result = product.json("setup", "--yes")
    assert result["clients"] == [{"client": "claude-code", "sessions": 3}, {"client": "codex", "sessions": 1}]
    assert [(found["project"], found["sessions"]) for found in result["projects"]] == [
        ("/home/dev/shop", 3),
        ("/home/dev/diary", 1),
    ]
    assert [folder["adopted"] for folder in result["memory_folders"]] == [True, True]
    assert (result["run"]["sessions"], result["install"]["clients"]) == (4, ["claude-code", "codex"])
    assert "consolidator-hook" in (product.root / ".claude/settings.json").read_text()
    planned = product.json("run", "--llm", "--dry-run")["llm"]["planned"]
    assert result["model"]["estimate"]["input_tokens"] == sum(request["estimated_tokens"] for request in planned) > 0
    assert (product.home / "config.toml").read_text() == config
    model.configure(enabled=True)
    files = product.files()
    again = json.loads(product.call("setup", "--yes", "--json").stdout)
    assert (again["run"]["sessions"], again["install"]["changes"], product.files()) == (0, [], files)
    assert again["model"]["enabled"] and model.asked == []


def test_folders_that_settings_name_are_adopted_on_the_first_run(product):
    ferry = product.root / "ferry"
    product.write(".claude/projects/ferry/c4.jsonl", claude([prompt("Hello")], "c4", cwd=str(ferry)))
    for name, file in (("all", ".claude/settings.json"), ("ferry", "ferry/.claude/settings.local.json")):
        product.write(file, json.dumps({"autoMemoryDirectory": f"~/notes/{name}"}))
        product.write(f"notes/{name}/feedback_{name}.md", NOTE)
    assert "No model is used" in product.ok("setup", "--yes").stdout
    owners = {os.path.basename(note["path"]): note["project"] for note in product.notes("feedback")}
    assert (owners["feedback_all.md"], owners["feedback_ferry.md"]) == (None, str(ferry))


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_without_a_terminal_it_names_the_way_on_and_changes_nothing(product, options):
    done = product.call("setup", *options, keys="\n\n\n")
    assert done.returncode == 1 and "consolidator setup --yes" in done.stderr
    assert os.listdir(product.home) == ["config.toml"]


@pytest.mark.slow
def test_what_is_left_out_is_never_stored_and_ctrl_c_loses_nothing(product):
    product.configure("# mine\nexclude_projects = [\n  '~/secret',  # the client's\n]\n")
    steps = (LEAVE_OUT, "y\n"), ("Type numbers", "２\n"), (ADOPT, "\n"), (MODEL, CTRL_C)
    status, shown = converse(product, ["setup"], *steps)
    assert status == 130 and "Nothing is lost" in shown and "Consolidating" in shown
    assert settings(product).exclude_projects == ("~/secret", "/home/dev/diary")
    assert "'~/secret',  # the client's" in (product.home / "config.toml").read_text()
    assert product.holders_of("private plans") == [] and "diary/memory" not in shown
    assert not (product.root / ".claude/settings.json").exists()

    steps = (LEAVE_OUT, "\n"), (MODEL, "\n"), (REVIEW, "a"), (CONNECT, "2\n")
    status, shown = converse(product, ["setup"], *steps)
    assert status == 0 and "Already left out: diary" in shown and "no problem" in shown
    assert product.states() == ["active", "active"]
    assert (product.root / ".codex/hooks.json").exists() and not (product.root / ".claude/settings.json").exists()


@pytest.mark.slow
def test_a_folder_that_holds_other_projects_is_not_left_out_unawares(product):
    product.write(".claude/projects/-home-dev/c4.jsonl", claude([prompt("Hello")], "c4", cwd="/home/dev"))
    steps = (LEAVE_OUT, "2\n"), ("Leave those out too?", "n\n"), (LEAVE_OUT, CTRL_C)
    assert "also leaves out: shop, diary." in " ".join(converse(product, ["setup"], *steps)[1].split())
    assert settings(product).exclude_projects == ()


@pytest.mark.slow
def test_a_model_is_asked_only_once_it_is_chosen_and_can_work(product, model):
    del product.env["ANTHROPIC_API_KEY"]
    command = f'read key < {product.write("key", KEY + chr(10))}; echo "$key"'
    steps = [(LEAVE_OUT, "2\n"), (ADOPT, "n\n"), (MODEL, "2\n"), ("is not on PATH", "3\n"), ("The command", KEY + "\n")]
    steps += [("was not saved", "3\n"), ("The command", command + "\n"), (CONNECT, "none\n")]
    _, shown = converse(product, ["setup"], *steps)
    assert f"Sent to {model.url}" in shown and "input tokens" in shown
    assert (settings(product).llm_enabled, settings(product).llm_key_command) == (True, command)
    assert len(model.asked) == 3 and product.holders_of(KEY) == []


@pytest.mark.slow
def test_a_key_command_does_not_follow_the_user_to_another_provider(product, model):
    model.configure(enabled=True, key_command="echo mine", jobs=[])
    steps = [(LEAVE_OUT, "\n"), (ADOPT, "n\n"), (MODEL, "4\n"), ("address [", f"{model.url}/v1\n")]
    steps += [("name", "tiny\n"), ("The command", "\n"), (REVIEW, "q"), (CONNECT, "n\n")]
    _, shown = converse(product, ["setup"], *steps)
    config = settings(product)
    assert (config.llm_provider, config.llm_model, config.llm_key_command) == ("openai", "tiny", "")
    assert "`key_command` was: echo mine" in shown


def test_a_client_whose_settings_are_broken_does_not_hold_up_the_others(product):
    broken = product.write(".claude/settings.json", "{oops")
    done = product.call("setup", "--yes", "--json")
    install = json.loads(done.stdout)["install"]
    assert (done.returncode, install["clients"], broken.read_text()) == (1, ["codex"], "{oops")
    assert [failure["client"] for failure in install["failed"]] == ["claude-code"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["# 設定\r\n[llm]\r\nenabled = false # why\r\n", "llm.batch = true # why\n", "llm = {batch = true} # why", "# why"],
)
def test_settings_are_changed_among_the_users_own_lines(product, text, encoding):
    path = product.write("store/config.toml", text.encode(encoding))
    changes = {"exclude_projects": ['C:\\a "b"'], "llm.enabled": True, "llm.provider": "openai"}
    change_settings(Home.from_environment(product.env), changes)
    after = path.read_bytes().decode(encoding)
    assert "# why" in after and ("\r\n" in after) == ("\r\n" in text)
    llm = tomllib.loads(text).get("llm", {}) | {"enabled": True, "provider": "openai"}
    assert tomllib.loads(after) == {"exclude_projects": ['C:\\a "b"'], "llm": llm}
