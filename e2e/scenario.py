"""What is taught in one real client must reach the model's request in the others. The model is scripted."""

import json
import os
import site
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from clients import HOME, OUT, PROJECT, Claude, Codex, Gemini, Omp, OpenCode, Pi, drive_terminal, write
from mock_model import MockModel

PRODUCT = HOME / "the product" / "bin" / "consolidator"
BAD_ENTRY = HOME / ".consolidator/memory/user/feedback_bad.md"
PNPM = "No, don't use npm here, always use pnpm"
NATS = "let's go with NATS instead of Redis because we need at-least-once delivery"
RUFF = "From now on, format Python with ruff, never black"
SQLITE = "let's go with SQLite instead of MySQL because it needs no server"
TABS = "From now on, indent Makefiles with tabs, never spaces"
CADDY = "let's go with Caddy instead of Nginx because it renews certificates"
REBASE = "From now on, update branches with rebase, never merge"
VITE = "let's go with Vite instead of Webpack because it starts faster"
LOGURU = "From now on, write logs with loguru, never print"
VALKEY = "let's go with Valkey instead of Memcached because it keeps data on disk"
PODMAN = "From now on, build containers with podman, never docker"
ZOLA = "let's go with Zola instead of Jekyll because it builds in a second"
CENTS = "prices are integer cents in this shop"
UTC = "timestamps are UTC in this shop"


def remembering(quote, reminder, *keywords):
    call = {"mcp": "memory_remember", "arguments": {"reminder": reminder, "keywords": keywords, "quote": quote}}
    return {"prompt": quote, "steps": [call, {"say": "Saved that."}]}


SCRIPTS = [
    {"prompt": "Install the dependencies", "steps": [{"shell": "npm install --offline"}, {"say": "Switching."}]},
    {"prompt": PNPM, "steps": [{"say": "Switching."}]},
    *(
        {"prompt": prompt, "steps": [{"say": f"Noted {n}."}]}
        for n, prompt in enumerate([NATS, RUFF, SQLITE, TABS, CADDY, REBASE, VITE, LOGURU, VALKEY, PODMAN, ZOLA])
    ),
    remembering(CENTS, "Keep prices as integer cents.", "prices", "cents"),
    remembering(UTC, "Keep timestamps in UTC.", "timestamps", "UTC"),
    {
        "prompt": "Add left-pad",
        "steps": [
            {"say": "Checking first.", "shell": "npm --version"},
            {"mcp": "memory_search", "arguments": {"query": "NATS"}},
            {"write": str(BAD_ENTRY), "content": "Be careful.\n"},
            {"say": "Looked."},
        ],
    },
]
failures = []


def run(*command, environment=None):
    done = subprocess.run(
        command, cwd=PROJECT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def check(name, passed):
    print(f"{'ok    ' if passed else 'FAILED'} {name}", flush=True)
    failures.extend([] if passed else [name])


def notes():
    return json.loads(run(PRODUCT, "list", "--json"))


def rules():
    return {note["reminder"]: note for note in notes() if note["kind"] == "feedback" and note["state"] == "active"}


def consolidated(word):
    """Only the run that the client's own session end started can make this true."""
    deadline = time.time() + 20
    while not any(word in note["title"] for note in notes() if note["kind"] == "decision"):
        if time.time() > deadline:
            return False
        time.sleep(0.5)
    return True


class Agent:
    def __init__(self, client):
        self.client, self.log = client, OUT / f"{client.__name__}.jsonl"
        self.environment = {**os.environ, **client.set_up(MockModel(SCRIPTS, client.to_call, self.log).url)}

    def terminal(self, *actions):
        drive_terminal(self.client.terminal, actions, self.environment)

    def requests_for(self, prompt, *options):
        """All that the model was sent in a headless run."""
        start = self.log.stat().st_size if self.log.exists() else 0
        run(*self.client.headless(prompt), *options, environment=self.environment)
        return self.log.read_bytes()[start:].decode()


def set_up():
    if [name for _, name in socket.if_nameindex()] != ["lo"] or PROJECT.exists():
        sys.exit("run this through `make e2e`")
    OUT.mkdir()
    write("shop/package.json", {"name": "shop"})
    write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
    write(".consolidator/config.toml", "[coverage]\nmanaged = []\n")
    run("git", "init", "-qb", "main")
    run("git", "remote", "add", "origin", "https://example.com/acme/shop.git")
    run("python3", "-m", "venv", PRODUCT.parent.parent)
    run(PRODUCT.with_name("pip"), "install", "--no-index", "--find-links", HOME / ".clients/wheels", "consolidator")


def teach(claude, codex, gemini, opencode):
    """A person types into each client's terminal."""
    claude.terminal(
        {"wait_for": "shop", "sleep": 3},
        {"type": "Install the dependencies", "wait_for": "npm install *", "sleep": 2},
        {"keys": ["Up"]},
        {"keys": ["Tab"]},
        {"type": PNPM, "wait_for": "Switching"},
        {"type": CENTS, "wait_for": "Saved that"},
        {"type": NATS, "wait_for": "Noted 0"},
        {"type": "/exit", "wait_for": "CLIENT-EXITED"},
    )
    check("Claude Code's session is consolidated when it ends", consolidated("NATS"))
    check("Claude Code saves an active rule with memory_remember", "Keep prices as integer cents." in rules())

    codex.terminal(
        {"wait_for": "ooks", "sleep": 2},  # it asks whether to trust the hooks
        {"keys": ["Down"]},
        {"keys": ["Enter"], "sleep": 3},
        {"type": RUFF, "wait_for": "Noted 1"},
        {"type": UTC, "wait_for": "Saved that"},
        {"type": SQLITE, "wait_for": "Noted 2"},
        {"type": "/quit", "wait_for": "CLIENT-EXITED"},
    )
    check("Codex's session is consolidated when it ends", consolidated("SQLite"))
    check("Codex saves an active rule with memory_remember", "Keep timestamps in UTC." in rules())

    gemini.terminal(
        {"wait_for": "Type your message", "sleep": 4},
        {"type": TABS, "wait_for": "Noted 3", "sleep": 2},
        {"type": CADDY, "wait_for": "Noted 4", "sleep": 2},
        {"type": "/quit", "wait_for": "CLIENT-EXITED"},
    )
    check("Gemini CLI's session is consolidated when it ends", consolidated("Caddy"))

    opencode.terminal(
        {"wait_for": "Ask anything", "sleep": 3},
        {"type": REBASE, "wait_for": "Noted 5", "sleep": 2},
        {"type": VITE, "wait_for": "Noted 6", "sleep": 2},
        {"type": "/exit", "wait_for": "CLIENT-EXITED"},
    )
    check("OpenCode's session is consolidated when it ends", consolidated("Vite"))


def teach_briefly(agent, rule, decision, reply_number, choice):
    """For Pi and OMP, whose terminals are alike."""
    agent.terminal(
        {"wait_for": "mock", "sleep": 6},
        {"type": rule, "wait_for": f"Noted {reply_number}", "sleep": 2},
        {"type": decision, "wait_for": f"Noted {reply_number + 1}", "sleep": 2},
        {"type": "/quit", "wait_for": "CLIENT-EXITED"},
    )
    check(f"{agent.client.title}'s session is consolidated when it ends", consolidated(choice))


def receive(agent, teacher, topic, reminder, decision, *options):
    name, source = agent.client.title, teacher.client.title
    sent = agent.requests_for(f"Add left-pad, and {topic}", *options)
    check(f"the correction typed in {source} reaches {name} at the prompt", f"{reminder}. (/home/dev/" in sent)
    check(f"the decision made in {source} is in {name}'s brief", f"): {decision}" in sent)
    check(f"{name} is reminded at the npm command", "always use pnpm. (/home/dev/" in sent)
    check(f"{name} has the snippet and the skill", "## Memory" in sent and "consolidator-memory" in sent)
    check(f"{name} finds the decision with memory_search", "go-with-nats-instead-of-redis.md" in sent)
    denied = "The entry has no reminder" in sent and not BAD_ENTRY.exists()
    check(f"a bad entry from {name} is denied with the mend", denied)


def ledger(query):
    """Tool calls are stored compressed. The libraries that unpack them exist only once the product is installed."""
    for folder in (HOME / ".clients", *PRODUCT.parent.parent.glob("lib/*/site-packages")):
        site.addsitedir(str(folder))
    from compressed import show_packed_calls

    with closing(sqlite3.connect(HOME / ".consolidator/consolidator.sqlite3")) as db:
        show_packed_calls(db)
        return db.execute(query).fetchall()


def main():
    set_up()
    claude, codex, gemini, opencode, pi, omp = map(Agent, (Claude, Codex, Gemini, OpenCode, Pi, Omp))
    run(PRODUCT, "install")
    teach(claude, codex, gemini, opencode)

    receive(claude, opencode, "rebase the branches", "with rebase, never merge", "Go with Vite")
    # Codex does not wait for a server that is slow to start, and the scripted model calls it at once.
    waiting = ("-c", "mcp_servers.consolidator.required=true")
    receive(codex, gemini, "indent the Makefiles with tabs", "with tabs, never spaces", "Go with Caddy", *waiting)
    receive(gemini, codex, "format it with black", "with ruff, never black", "Go with SQLite")
    receive(opencode, claude, "show its prices", "prices as integer cents", "Go with NATS")
    teach_briefly(pi, LOGURU, VALKEY, 7, "Valkey")
    teach_briefly(omp, PODMAN, ZOLA, 9, "Zola")
    receive(pi, omp, "build the containers with docker", "with podman, never docker", "Go with Zola")
    receive(omp, pi, "write the logs with loguru", "with loguru, never print", "Go with Valkey")
    sent = gemini.requests_for("Carry on", "--resume", "latest")
    check("Gemini CLI keeps the first prompt on resuming", "format it with black" in sent)
    sent = opencode.requests_for("Try it another way", "--continue", "--fork")
    check("OpenCode's fork has the history", "show its prices" in sent)

    run(PRODUCT, "run")
    status = json.loads(run(PRODUCT, "status", "--json"))
    counts = status["observations"]["prompt"], status["sessions"]
    check("hooks and transcripts merge to 23 prompts in 13 sessions", counts == (23, 13))
    visible = "FROM observations WHERE NOT hidden AND"
    left = ledger(f"SELECT kind, text, tool {visible} spooled AND kind IN ('prompt', 'reply', 'tool')")
    check("the transcripts replace every event that a hook captured", not left)
    check("the 8 scripted prompts are headless", ledger(f"SELECT count(*) {visible} origin = 'headless'") == [(8,)])
    check("nothing that was recalled is captured", not ledger(f"SELECT 1 {visible} tool LIKE '%instead-of-redis%'"))
    entries = [(n["state"], len(n["evidence"])) for n in notes() if n["kind"] == "feedback"]
    check("there are 8 rules, each active and said once", entries == [("active", 1)] * 8)
    checks = json.loads(run(PRODUCT, "doctor", "--json"))["checks"]
    names = ("claude-code", "codex", "gemini-cli", "opencode", "pi", "omp")
    wired = [c for c in checks if c["check"].split()[0] in names]
    is_sound = len(wired) == 36 and all(c["status"] == "ok" for c in wired)
    check("doctor finds every link sound", is_sound and all(c["status"] != "problem" for c in checks))
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
