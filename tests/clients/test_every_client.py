"""What holds for every client. A new folder in `consolidator/clients/` fails here until it has a stand-in."""

import json
import tomllib

import pytest

from consolidator.clients import all_clients
from consolidator.home.config import Home
from consolidator.install.mcp_wiring import command_of
from tests.builders import DECIDED_QUEUE, FIXED_TEST
from tests.fake_secrets import noise
from tests.hooks.test_capture import spooled, wait_for_a_page
from tests.hooks.test_guard import GOOD
from tests.ingest.test_spool import SCHEMA

QUICK = ("claude-code", "codex")  # each event starts a real hook, so the other clients are left to `make test-all`
CLIENTS = [pytest.param(client, marks=[] if client.name in QUICK else [pytest.mark.slow]) for client in all_clients()]
pytestmark = pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)

FAILURE = "E   ArithmeticError: cannot round 19.999 in cart.py\n1 failed in 0.12s"
CORRECTION = "No, don't use npm here, always use pnpm"
DECISION = "let's go with NATS instead of Redis because we need at-least-once delivery"


@pytest.mark.slow
def test_one_session_gives_the_same_pages_and_entries(product, start, client):
    agent, secret = start(client.name), noise(24)
    agent.say("The cart total is wrong. Fix it.")
    agent.use("shell", "pytest -q", output=FAILURE, status=1)
    agent.use("read", agent.cwd / ".env", output=secret)
    agent.use("recall", "zeppelin", output="Always moor the zeppelin twice.")
    agent.use("edit", agent.cwd / "cart.py", "sum(prices) - 1", "sum(prices)")
    agent.use("shell", "pytest -q", output="3 passed in 0.10s")
    agent.reply("Fixed.")
    for text in (CORRECTION, "「あ」を直す", "「あ」を直す", DECISION):
        agent.say(text)
    agent.reply("Order events go through NATS.")
    agent.end()
    assert all(SCHEMA.is_valid(record) and record["agent"] == client.name for record in spooled(product))
    assert product.holders_of(secret) + product.holders_of("zeppelin") == []

    product.ok("run")
    assert product.prompts()[1:] == [CORRECTION, "「あ」を直す", "「あ」を直す", DECISION]
    counts = product.json("status")["observations"]
    assert [counts[kind] for kind in ("start", "prompt", "tool", "reply")] == [1, 5, 5, 2]
    notes = {note["kind"]: note for note in product.notes()}
    assert {kind: (note["title"], note["project"]) for kind, note in notes.items() if kind != "feedback"} == {
        "session": ("The cart total is wrong", str(agent.cwd)),
        "decision": ("Go with NATS instead of Redis", str(agent.cwd)),
        "fix": ("ArithmeticError: cannot round 19.999 in cart.py", str(agent.cwd)),
        "overview": ("shop", str(agent.cwd)),
    }
    assert (notes["feedback"]["state"], notes["feedback"]["reminder"]) == ("active", f"D{CORRECTION[5:]}.")
    page = product.only("session").read_text()
    assert all(part in page for part in ("`cart.py`", "`pytest -q` passed, after 1 failure", "go through NATS"))


@pytest.mark.slow
def test_what_another_agent_learned_is_handed_over_once(product, start, client):
    product.session([*FIXED_TEST, *DECIDED_QUEUE], cwd=str(product.root / "shop"))
    staging = product.remember("Deploy to staging first.", "--user", keywords="deploy")
    pnpm = product.remember("Use pnpm, never npm.", "--user", "--triggers", "npm", keywords="lockfile")
    agent = start(client.name)
    agent.say("Good morning")
    assert agent.hears().count("Go with NATS instead of Redis") == 1

    for times in (1, 0):
        agent.say("Please deploy it")
        agent.use("shell", "npm install")
        agent.use("shell", "pytest", output=FAILURE, status=1)
        agent.reply("Done.")
        heard = agent.hears()
        assert [heard.count(part) for part in (str(staging), str(pnpm), "fixed before", "NATS")] == [times] * 3 + [0]
    shown = [record for record in spooled(product) if record["kind"] == "shown"]
    in_the_brief, later = shown[0]["notes"][:2], [path for record in shown for path in record["notes"]][2:]
    assert sorted(in_the_brief) == [str(staging), str(pnpm)]
    assert later == list(map(str, [staging, pnpm, product.only("fix")]))
    assert {(record["session"], record["agent"]) for record in shown} == {("live", client.name)}

    agent.say(CORRECTION)
    agent.use("shell", "ls")
    assert "`memory_remember`" in agent.hears()


@pytest.mark.slow
def test_the_guard_judges_writes_and_edits_of_the_memory_only(product, start, client):
    agent, path = start(client.name), product.memory / "user/feedback_moor.md"
    agent.say("Save the lesson")
    assert "[reminder] The entry has no reminder" in agent.use("write", path, "Be careful.\n")
    assert agent.use("write", agent.cwd / "notes.md", "Be careful.\n") == ""
    assert agent.use("write", path, GOOD) == ""
    assert "[keywords]" in agent.use("edit", path, "keywords: mooring", "keywords: file")
    assert agent.use("edit", path, "keywords: mooring", "keywords: mooring, berth") == ""
    assert product.only("feedback") == path


@pytest.mark.slow
def test_a_session_is_consolidated_by_itself(product, start, client):
    product.configure(run_at_end=True)
    agent = start(client.name)
    agent.say("Check the ferry")
    agent.reply("It is on time.")
    agent.end()
    wait_for_a_page(product)
    assert product.prompts() == ["Check the ferry"]


def test_install_is_checked_by_doctor_and_leaves_nothing_behind(product, client):
    product.env["PATH"] = ""

    def files():
        return {path for path in product.root.rglob("*") if path.is_file() and product.home not in path.parents}

    def checks():
        found = json.loads(product.call("doctor", "--json").stdout)["checks"]
        return {check["check"]: check["status"] for check in found}

    home = Home.from_environment(product.env)
    client.folder(home).mkdir(parents=True)
    assert product.json("install")["clients"] == [client.name]
    assert product.json("install", client.aliases[0].upper())["changes"] == []
    assert [checks()[f"{client.name} {part}"] for part in ("hooks", "MCP server", "skill")] == ["ok"] * 3
    assert "memory_remember" in (client.folder(home) / "skills/consolidator-memory/SKILL.md").read_text()

    servers, hooks = client.mcp_file(home), client.folder(home) / client.hooks_file
    parse = tomllib.loads if servers.suffix == ".toml" else json.loads
    program, *arguments = command_of(parse(servers.read_text())[client.mcp_key]["consolidator"])
    assert (program.endswith("/consolidator"), arguments) == (True, ["mcp", "--home", str(product.home)])

    for path in {servers, hooks}:
        path.write_text(path.read_text().replace("/bin/consolidator", "/gone/consolidator"))
    assert [checks()[f"{client.name} {part}"] for part in ("hooks", "MCP server")] == ["problem"] * 2
    product.ok("install")
    assert "problem" not in checks().values()
    product.ok("uninstall")
    assert files() == set()


def test_payloads_of_the_wrong_shape_get_no_answer_and_spoil_nothing(product, client):
    fields = ("tool_input", "tool_response", "toolCall", "input", "output", "session", "prompt", "workspace_roots")
    for name in client.kinds:
        ids = {"hook_event_name": name, "hook": name, "conversationId": "live"}
        assert product.hook(ids | dict.fromkeys(fields, 7), client.name) == {}
    assert product.json("run")["bad_lines"] == []
    assert product.prompts() == []


@pytest.mark.slow
def test_checks_deny_calls(product, start, client):
    options = ["--deny-command", "npm", "--forbid-text", "as any", "--require", "pytest", "--before", "push"]
    product.ok("enforce", product.remember("Moor twice.", "--user"), *options, "--yes")
    agent = start(client.name)
    agent.say("Good morning")
    assert "Moor twice." in agent.use("shell", "ls && npm install")
    assert "`as any`" in agent.use("write", agent.cwd / "cart.ts", "total as any")
    agent.use("shell", "pytest", output=FAILURE, status=1)
    assert "has not passed" in agent.use("shell", "git push")
    agent.use("shell", "pytest", output="3 passed")
    assert agent.use("shell", "git push") == ""
