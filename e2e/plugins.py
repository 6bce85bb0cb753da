"""The plugins in the real clients: alone, beside `install`, and without the program. The model is scripted."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter

from clients import HOME, OUT, PROJECT, Claude, Codex, Gemini, drive_terminal, write
from mock_model import MockModel
from scenario import PRODUCT, check, failures, run, set_up

STORE = HOME / ".consolidator"
URL = "https://example.com/acme/consolidator.git"
PLUGIN = "consolidator@consolidator"
REMINDER = "Book the ferry a week ahead."
NO_TOUCH = "Never create marker files with touch."
VERIFY = "Have the verify script pass before you hand work back."
LISTED_SKILL = r"consolidator-memory(?:: |</name>)"
LISTED_SERVER = r"mcp_\w+memory_handoff|mcp__\w+: This user's memory"
DONE = {"say": "Finished."}
SCRIPTS = [
    {"prompt": "Say hello", "steps": [{"shell": "true"}, {"say": "Greetings."}]},
    {
        "prompt": "Plan the ferry trip",
        "steps": [
            {"shell": "touch marker"},
            {"write": str(PROJECT / "trip.txt"), "content": "A note.\n"},
            {"mcp": "memory_search", "arguments": {"query": "NATS"}},
            DONE,
            DONE,
        ],
    },
]
ADD = {
    Claude: [f"claude plugin marketplace add {URL}", f"claude plugin install {PLUGIN}"],
    Codex: [f"codex plugin marketplace add {URL}", f"codex plugin add {PLUGIN}"],
    Gemini: [f"gemini extensions install {URL} --consent"],
}
REMOVE = {
    Claude: f"claude plugin uninstall {PLUGIN}",
    Codex: f"codex plugin remove {PLUGIN}",
    Gemini: "gemini extensions uninstall consolidator",
}
NAMES = {Claude: "claude-code", Codex: "codex", Gemini: "gemini-cli"}
READY = {Claude: "shop", Codex: "shop", Gemini: "Type your message"}
QUIT = {Claude: "/exit", Codex: "/quit", Gemini: "/quit"}


class Agent:
    def __init__(self, client):
        self.client, self.log = client, OUT / f"{client.__name__}.jsonl"
        self.environment = {**os.environ, **client.set_up(MockModel(SCRIPTS, self.to_call, self.log).url)}

    def to_call(self, step):
        call = self.client.to_call(step)
        if self.client is Claude and "mcp" in step and "consolidator" not in self.own_servers():
            # It puts the plugin's name before that of the server.
            call["name"] = f"mcp__plugin_consolidator_consolidator__{step['mcp']}"
        return call

    @staticmethod
    def own_servers():
        return json.loads((HOME / ".claude.json").read_text()).get("mcpServers", {})

    def command(self, line):
        run(*shlex.split(line), environment=self.environment)

    def add_plugin(self):
        for line in ADD[self.client]:
            self.command(line)

    def terminal(self, command, actions):
        """With a tmux server of its own, since the last one may still be shutting down."""
        drive_terminal(command, actions, {**self.environment, "TMUX_TMPDIR": tempfile.mkdtemp()})

    def trust_hooks(self):
        accept = [{"wait_for": "ooks", "sleep": 2}, {"keys": ["Down"]}, {"keys": ["Enter"], "sleep": 3}]
        self.terminal(Codex.terminal, [*accept, {"type": "/quit", "wait_for": "CLIENT-EXITED"}])

    def screens_of_a_session(self):
        """All that a terminal session printed. It ends the script if the prompt gets no answer."""
        record = OUT / "screens"
        program = shlex.join([*self.client.terminal, *(["--yolo"] if self.client is Gemini else [])])
        actions = [
            {"wait_for": READY[self.client], "sleep": 3},
            {"type": "Say hello", "wait_for": "Greetings"},
            {"type": QUIT[self.client], "wait_for": "CLIENT-EXITED"},
        ]
        self.terminal(["script", "-qfc", program, str(record)], actions)
        return record.read_text(errors="replace")

    def last_request(self):
        command = self.client.headless("Plan the ferry trip")
        if self.client is Claude:
            command[-1] += ",mcp__plugin_consolidator_consolidator"
        (PROJECT / "trip.txt").unlink(missing_ok=True)
        self.log.unlink(missing_ok=True)
        run(*command, environment=self.environment)
        requests = [json.loads(line) for line in self.log.read_text().splitlines()]
        return [json.dumps(request["body"]) for request in requests if request["step"] == DONE][-1]


def publish():
    """Git finds a copy of the checkout's plugin files under `URL`."""
    repository = HOME / "published"
    shutil.copytree(HOME / ".clients/repository", repository)
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Publish"]):
        run("git", "-C", repository, *arguments)
    run("git", "config", "--global", f"url.file://{repository}.insteadOf", URL)


def teach():
    run(PRODUCT, "remember", REMINDER, "--keywords", "ferry, trip")
    run(PRODUCT, "remember", "--decision", "NATS instead of Redis", "--why", "It redelivers messages.")
    checks = [
        (NO_TOUCH, "zeppelin", ["--deny-command", "touch"]),
        (VERIFY, "mooring", ["--require", "sh verify.sh", "--before", "finish"]),
    ]
    for reminder, keyword, options in checks:
        entry = json.loads(run(PRODUCT, "remember", reminder, "--keywords", keyword, "--json"))["path"]
        run(PRODUCT, "enforce", entry, *options, "--yes")


def check_id(reminder):
    enforced = map(json.loads, (STORE / "enforced.jsonl").read_text().splitlines())
    return next(record["id"] for record in enforced if record["reminder"] == reminder)


def findings(agent):
    checks = json.loads(run(PRODUCT, "doctor", "--json", environment=agent.environment))["checks"]
    return {found["check"]: found["status"] for found in checks if found["check"].startswith(NAMES[agent.client])}


def works_once(agents, situation, has_both=False):
    for agent in agents:
        shutil.rmtree(STORE / "spool", ignore_errors=True)
        (STORE / "denials.log").write_text("")
        sent = agent.last_request()
        spooled = Counter(json.loads(path.read_text())["kind"] for path in (STORE / "spool").glob("*.json"))
        stops = (STORE / "denials.log").read_text()
        counts = {
            "start": spooled["start"],
            "prompt": spooled["prompt"],
            "reminder": sent.count(f"{REMINDER} (/home/dev/"),
            "denial": stops.count(check_id(NO_TOUCH)),
            "send-back": stops.count(check_id(VERIFY)) if "consolidator sent you back" in sent else 0,
            "server": len(set(re.findall(LISTED_SERVER, sent))),
            "search": int("nats-instead-of-redis.md" in sent),
        }
        wrong = {name: count for name, count in counts.items() if count != 1}
        check(f"{situation}: {agent.client.title} does each thing once {wrong or ''}".strip(), not wrong)
        skills = 2 if has_both and agent.client is not Gemini else 1  # only Gemini CLI lets one hide the other
        listed = len(re.findall(LISTED_SKILL, sent))
        check(f"{situation}: {agent.client.title} lists {listed} of the skill", listed == skills)


def without_the_program(agents):
    for agent in agents:
        is_told = ["consolidator-plugin," in agent.screens_of_a_session() for _ in range(2)]
        check(f"no program: {agent.client.title} answers, and only its first session says so", is_told == [True, False])


def main():
    set_up()
    write(".consolidator/config.toml", "[coverage]\nmanaged = []\n[hooks]\nrun = false\n")
    publish()
    teach()
    agents = [Agent(client) for client in (Claude, Codex, Gemini)]
    codex, settings = agents[1], HOME / ".codex/config.toml"
    waits_for_servers = "mcp_optional_startup_grace_ms = 60000\n"
    settings.write_text(waits_for_servers + settings.read_text().replace("plugins = false", "plugins = true"))
    for agent in agents:
        agent.add_plugin()
    codex.trust_hooks()
    without_the_program(agents)
    (HOME / ".claude/mcp-needs-auth-cache.json").unlink()  # or it would not try the failed server again for a while

    for agent in agents:
        agent.environment["PATH"] += f":{PRODUCT.parent}"
    works_once(agents, "plugin alone")
    changes = json.loads(run(PRODUCT, "install", "--json", environment=codex.environment))["changes"]
    ours = [change["about"] for change in changes if re.search(r"/\.(claude|codex|gemini)", change["path"])]
    check("install adds only the three routing snippets", ours == ["routing snippet"] * 3)
    for agent in agents:
        name = NAMES[agent.client]
        expected = {f"{name} plugin": "ok", f"{name} events": "ok"}
        check(f"doctor finds {agent.client.title} wired by the plugin", findings(agent) == expected)

    run(PRODUCT, "install", *NAMES.values())
    works_once([codex], "install's hooks not yet trusted", has_both=True)
    codex.trust_hooks()
    works_once(agents, "plugin, then install", has_both=True)
    for agent in agents:
        agent.command(REMOVE[agent.client])
    works_once(agents, "plugin removed")
    for agent in agents:
        agent.add_plugin()
    works_once(agents, "install, then plugin", has_both=True)
    run(PRODUCT, "uninstall", *NAMES.values())
    works_once(agents, "install removed")
    check("no hook logged an error", not (STORE / "hooks/errors.log").exists())
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
