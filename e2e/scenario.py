"""What is taught in one real client must reach the model's request in the other. The model is scripted."""

import json
import os
import socket
import subprocess
import sys
import time

from clients import HOME, OUT, PROJECT, Claude, Codex, drive_terminal, write
from mock_model import MockModel

PRODUCT = HOME / "the product" / "bin" / "consolidator"
BAD_ENTRY = HOME / ".consolidator/memory/user/feedback_bad.md"
PNPM = "No, don't use npm here, always use pnpm"
NATS = "let's go with NATS instead of Redis because we need at-least-once delivery"
RUFF = "From now on, format Python with ruff, never black"
SQLITE = "let's go with SQLite instead of MySQL because it needs no server"
SCRIPTS = [
    {"prompt": "Install the dependencies", "steps": [{"shell": "npm install --offline"}, {"say": "Switching."}]},
    {"prompt": PNPM, "steps": [{"say": "Switching."}]},
    *({"prompt": prompt, "steps": [{"say": f"Noted {n}."}]} for n, prompt in enumerate([NATS, RUFF, SQLITE])),
    {"prompt": "Add left-pad", "steps": [{"shell": "npm --version"}, {"say": "Looked."}]},
    {"prompt": "Save a lesson", "steps": [{"write": str(BAD_ENTRY), "content": "Be careful.\n"}, {"say": "Tried."}]},
]
failures = []


def run(*command, environment=None):
    done = subprocess.run(
        command, cwd=PROJECT, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def check(name, passed):
    print(f"{'ok    ' if passed else 'FAILED'} {name}", flush=True)
    failures.extend([] if passed else [name])


def notes():
    return json.loads(run(PRODUCT, "list", "--json"))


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

    def requests_for(self, prompt):
        """All that the model was sent in a new headless session."""
        start = self.log.stat().st_size if self.log.exists() else 0
        run(*self.client.headless(prompt), environment=self.environment)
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


def main():
    set_up()
    claude, codex = Agent(Claude), Agent(Codex)
    run(PRODUCT, "install")

    claude.terminal(
        {"wait_for": "shop", "sleep": 3},
        {"type": "Install the dependencies", "wait_for": "npm install *", "sleep": 2},
        {"keys": ["Up"]},
        {"keys": ["Tab"]},
        {"type": PNPM, "wait_for": "Switching"},
        {"type": NATS, "wait_for": "Noted 0"},
        {"type": "/exit", "wait_for": "CLIENT-EXITED"},
    )
    check("Claude Code's session is consolidated when it ends", consolidated("NATS"))

    codex.terminal(
        {"wait_for": "ooks", "sleep": 2},  # it asks whether to trust the hooks
        {"keys": ["Down"]},
        {"keys": ["Enter"], "sleep": 3},
        {"type": RUFF, "wait_for": "Noted 1"},
        {"type": SQLITE, "wait_for": "Noted 2"},
        {"type": "/quit", "wait_for": "CLIENT-EXITED"},
    )
    check("Codex's session is consolidated when it ends", consolidated("SQLite"))

    sent = codex.requests_for("Add left-pad")
    check("the correction typed in Claude Code reaches Codex", "Rule: Don't use npm here, always use pnpm." in sent)
    check("the decision made in Claude Code reaches Codex", "Go with NATS instead of Redis" in sent)
    check("Codex is reminded at the npm command", "always use pnpm. (/home/dev/" in sent)
    check(
        "Codex has the snippet and the skill", "consolidator:begin" in sent and "consolidator-memory/SKILL.md" in sent
    )

    sent = claude.requests_for("Add left-pad, and format it with black")
    check("the correction typed in Codex reaches Claude Code", "with ruff, never black. (/home/dev/" in sent)
    check("the decision made in Codex reaches Claude Code", "Go with SQLite instead of MySQL" in sent)
    check("Claude Code is reminded at the npm command", "always use pnpm. (/home/dev/" in sent)
    check("Claude Code has the snippet and the skill", "## Memory" in sent and "Save a standing rule" in sent)

    for name, agent in (("Claude Code", claude), ("Codex", codex)):
        denied = "The entry has no reminder" in agent.requests_for("Save a lesson")
        check(f"a bad entry from {name} is denied with the mend", denied and not BAD_ENTRY.exists())

    run(PRODUCT, "run")
    status = json.loads(run(PRODUCT, "status", "--json"))
    check(
        "hooks and transcripts merge to 9 prompts in 6 sessions",
        (status["observations"]["prompt"], status["sessions"]) == (9, 6),
    )
    check(
        "recalled text made no further entry",
        [len(n["evidence"]) for n in notes() if n["kind"] == "feedback"] == [1, 1],
    )
    checks = json.loads(run(PRODUCT, "doctor", "--json"))["checks"]
    check("doctor finds every link sound", {c["check"] for c in checks if c["status"] != "ok"} == {"nightly"})
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
