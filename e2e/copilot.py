"""Teaches, reminds and stops the real GitHub Copilot CLI, which runs offline with no sign-in. The model is scripted."""

import json
import os
import shutil
import sys

import enforcing
import scenario
from clients import DUMMY_KEY, HOME, OUT, PROJECT, drive_terminal, write
from mock_model import MockModel
from scenario import CENTS, NATS, PNPM, PRODUCT, check, consolidated, failures, ledger, rules, run

SCRIPTED_RULE = "From now on, write changelogs in Latin, never English"
SUBAGENT = {"agent_type": "general-purpose", "name": "counter", "description": "Count", "prompt": "Count the files"}
SCRIPTS = [
    *scenario.SCRIPTS,
    *enforcing.scripts("Copilot"),
    {"prompt": SCRIPTED_RULE, "steps": [{"delegate": SUBAGENT}, enforcing.DONE]},
    {"prompt": SUBAGENT["prompt"], "steps": [{"shell": "ls | wc -l"}, {"say": "Counted."}]},
    {"prompt": "Carry on", "steps": [{"say": "Carrying on."}]},
]
VISIBLE = "FROM observations WHERE NOT hidden AND"


class Copilot:
    title = "Copilot CLI"
    terminal = ("copilot", "--allow-tool", "consolidator")

    @staticmethod
    def set_up(url):
        write(".copilot/settings.json", '// The scripted model needs no update.\n{"autoUpdate": false}\n')
        write(".copilot/config.json", {"trustedFolders": [str(PROJECT)]})
        provider = {"TYPE": "anthropic", "BASE_URL": url, "API_KEY": DUMMY_KEY}
        variables = {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
        return {**variables, "COPILOT_OFFLINE": "true", "COPILOT_MODEL": "claude-sonnet-4.5"}

    @staticmethod
    def headless(prompt):
        return ["copilot", "--allow-all", "-p", prompt]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            return {"name": "bash", "input": {"command": step["shell"], "description": "Run a command"}}
        if "write" in step:
            return {"name": "create", "input": {"path": step["write"], "file_text": step["content"]}}
        if "mcp" in step:
            return {"name": f"consolidator-{step['mcp']}", "input": step["arguments"]}
        if "delegate" in step:
            return {"name": "task", "input": step["delegate"]}
        return None


class Agent(enforcing.Agent):
    def __init__(self):
        self.client, self.name, self.log = Copilot, "Copilot", OUT / "Copilot.jsonl"
        self.environment = {**os.environ, **Copilot.set_up(MockModel(SCRIPTS, Copilot.to_call, self.log).url)}


def teach(agent):
    """A person types into its terminal."""
    actions = [
        {"wait_for": "Manual Approval", "sleep": 8},
        {"type": "Install the dependencies", "wait_for": "Do you want to run this command?", "sleep": 2},
        {"keys": ["Down"]},
        {"keys": ["Down"], "sleep": 2},
        {"type": PNPM, "wait_for": "Switching", "sleep": 3},
        {"type": CENTS, "wait_for": "Saved that", "sleep": 3},
        {"type": "/compact", "wait_for": "Compaction completed", "sleep": 3},
        {"type": NATS, "wait_for": "Noted 0", "sleep": 3},
        {"type": "/exit", "wait_for": "CLIENT-EXITED"},
    ]
    drive_terminal(Copilot.terminal, actions, agent.environment)
    check("its session is consolidated when it ends", consolidated("NATS"))
    check("it saves an active rule with memory_remember", "Keep prices as integer cents." in rules())
    check("what was typed on rejecting a call is an active rule", f"D{PNPM[5:]}." in rules())
    (after,) = (line for line in agent.log.read_text().splitlines() if json.loads(line)["step"] == {"say": "Noted 0."})
    check("the brief comes after compaction", "Keep prices as integer cents." in after)


def receive(agent):
    requests = agent.requests_for("Add left-pad, and show its prices")
    first, sent = requests[0][1], requests[-1][1]
    check("the decision is in the brief, once", first.count("): Go with NATS") == 1)
    check("a rule arrives with the prompt", "prices as integer cents. (/home/dev/" in first)
    reminder = "always use pnpm. (/home/dev/"
    check("it is reminded at the npm command", requests[1][1].count(reminder) > first.count(reminder))
    check("it has the snippet and the skill", "## Memory" in first and "consolidator-memory" in first)
    found = "go-with-nats-instead-of-redis.md"
    check("it finds the decision with memory_search", requests[2][1].count(found) > requests[1][1].count(found))
    check("a bad entry is denied", "The entry has no reminder" in sent and not scenario.BAD_ENTRY.exists())
    requests = agent.requests_for(SCRIPTED_RULE)
    (of_subagent,) = (text for step, text in requests if step.get("shell") == "ls | wc -l")
    check("a subagent gets the rules", "Keep prices as integer cents." in of_subagent)
    start = agent.log.stat().st_size
    run(*Copilot.headless("Carry on"), "--continue", environment=agent.environment)
    resumed = agent.log.read_bytes()[start:].decode().splitlines()[-1]
    check("a resumed session has its history and one brief", "in Latin" in resumed and resumed.count("): Go with") == 1)


def enforce(agent):
    (PROJECT / "lint.sh").write_text("test -e ../mended\n")
    run(*enforcing.COMMIT.split(), "first")
    enforcing.enforce(enforcing.NO_TOUCH, "zeppelin", "--deny-command", "touch")
    enforcing.enforce(enforcing.NO_ANY, "gondola", "--forbid-text", "as any", "--in", "*.ts")
    enforcing.enforce(enforcing.LINT, "ballast", "--require", "sh lint.sh", "--before", "commit")
    enforcing.enforce(enforcing.VERIFY, "mooring", "--require", "sh verify.sh", "--before", "finish")
    enforcing.denials(agent)
    enforcing.requirements(agent)


def conversation():
    events = f"{VISIBLE} kind IN ('prompt', 'reply', 'tool')"
    return ledger(f"SELECT session, kind, origin, text, tool {events} ORDER BY session, time, id")


def check_the_record():
    run(PRODUCT, "run")
    prompts = dict(ledger(f"SELECT origin, count(*) {VISIBLE} kind = 'prompt' GROUP BY 1"))
    check("each prompt is stored once, as what it was", prompts == {"typed": 3, "rejection": 1, "headless": 7})
    check("all 7 sessions are Copilot CLI's", ledger("SELECT agent FROM sessions") == [("copilot-cli",)] * 7)
    left = ledger(f"SELECT kind, text, tool {VISIBLE} spooled AND kind IN ('prompt', 'reply', 'tool')")
    check("the transcripts replace every event that a hook captured", not left)
    check("a script's prompt teaches no rule", not any("Latin" in reminder for reminder in rules()))
    check("nothing that was recalled is captured", not ledger(f"SELECT 1 {VISIBLE} tool LIKE '%instead-of-redis%'"))
    checks = json.loads(run(PRODUCT, "doctor", "--json"))["checks"]
    wired = [found["status"] for found in checks if found["check"].startswith("copilot-cli")]
    check("doctor finds every link sound", wired == ["ok"] * 6 and all(c["status"] != "problem" for c in checks))

    with_hooks = conversation()
    run(PRODUCT, "uninstall")
    check("uninstall leaves no hook", "consolidator" not in (HOME / ".copilot/settings.json").read_text())
    (HOME / ".consolidator").rename(HOME / ".consolidator-with-hooks")
    write(".consolidator/config.toml", "[coverage]\nmanaged = []\n")
    run(PRODUCT, "run")
    check("an import alone gives the same sessions", conversation() == with_hooks)


def main():
    scenario.set_up()
    agent = Agent()
    run(PRODUCT, "install", "copilot", "claude")
    # It runs the Claude Code hooks of a project too.
    shutil.copytree(HOME / ".claude", PROJECT / ".claude", ignore=shutil.ignore_patterns("skills", "*.md"))
    teach(agent)
    receive(agent)
    enforce(agent)
    check_the_record()
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
