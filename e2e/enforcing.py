"""Checks must stop the real clients, and a rule about pushing must arrive before the push. The model is scripted."""

import json
import os
import sys

from clients import HOME, OUT, PROJECT, Claude, Codex, Gemini, Omp, OpenCode, Pi, drive_terminal
from mock_model import MockModel
from scenario import PRODUCT, check, failures, notes, run, set_up

NO_TOUCH = "Never create marker files with touch."
NO_ANY = "Keep every TypeScript value typed."
VERIFY = "Have the verify script pass before you hand work back."
LINT = "Have the lint script pass before each commit."
PUSHING = "Before you push, tell the user which branch goes out."
SENT_BACK = "`sh verify.sh` must pass before the end of a turn"
COMMIT = "git commit -q --allow-empty -m"
DONE = {"say": "Finished."}


def scripts(name):
    """Each client has files of its own, since all work in one checkout."""
    note = {"write": str(PROJECT / f"{name}.txt"), "content": "A note.\n"}
    return [
        {
            "prompt": "Leave a marker",
            "steps": [{"shell": f"ls && (touch {name}.marker)"}, {"shell": "echo 'touch x' > ../said"}, DONE],
        },
        {"prompt": "Cast the value", "steps": [{"write": str(PROJECT / f"{name}.ts"), "content": "x as any\n"}, DONE]},
        {"prompt": "Write a note and stop", "steps": [note, DONE, DONE, DONE]},
        {
            "prompt": "Record the work",
            "steps": [
                {"shell": "sh lint.sh"},
                {"shell": f"{COMMIT} {name}-early"},
                {"shell": "echo > ../mended"},
                {"shell": "sh lint.sh"},
                {"shell": f"{COMMIT} {name}-late"},
                DONE,
            ],
        },
        {
            "prompt": "Go ahead",
            "steps": [{"shell": f"sh lint.sh && {COMMIT} work"}, {"shell": "git push -q ../remote.git main"}, DONE],
        },
    ]


class Agent:
    def __init__(self, client):
        self.client, self.name, self.log = client, client.__name__, OUT / f"{client.__name__}.jsonl"
        model = MockModel(scripts(self.name), client.to_call, self.log)
        self.environment = {**os.environ, **client.set_up(model.url)}

    def requests_for(self, prompt):
        """Each request of a headless run: the step that answered it, and its text."""
        start = self.log.stat().st_size if self.log.exists() else 0
        run(*self.client.headless(prompt), environment=self.environment)
        logged = map(json.loads, self.log.read_bytes()[start:].splitlines())
        return [(request["step"], json.dumps(request["body"], ensure_ascii=False)) for request in logged]

    def last_request_for(self, prompt):
        return [text for step, text in self.requests_for(prompt) if step == DONE][-1]


def enforce(reminder, keywords, *options):
    entry = json.loads(run(PRODUCT, "remember", reminder, "--keywords", keywords, "--json"))["path"]
    run(PRODUCT, "enforce", entry, *options, "--yes")


def denials(agent):
    title = agent.client.title
    (HOME / "said").unlink(missing_ok=True)
    sent = agent.last_request_for("Leave a marker")
    check(f"a denied command does not run in {title}", not (PROJECT / f"{agent.name}.marker").exists())
    check(f"{title}'s model sees why", NO_TOUCH in sent and "denies the command `touch`" in sent)
    check(f"{title} may still echo its name", (HOME / "said").exists())
    sent = agent.last_request_for("Cast the value")
    is_denied = "denies edits that add `as any`" in sent and not (PROJECT / f"{agent.name}.ts").exists()
    check(f"{title} cannot write the forbidden text", is_denied)


def requirements(agent):
    title = agent.client.title
    (HOME / "mended").unlink(missing_ok=True)
    sent = agent.last_request_for("Record the work")
    log = run("git", "log", "--format=%s")
    check(
        f"{title} cannot commit after a silent failure", "has not passed" in sent and f"{agent.name}-early" not in log
    )
    check(f"{title} commits once the command has passed", f"{agent.name}-late" in log)
    endings = [text for step, text in agent.requests_for("Write a note and stop") if step == DONE]
    expected = [False] if agent.client is OpenCode else [False, True]
    outcome = "is not sent back" if agent.client is OpenCode else "is sent back once, and may then stop"
    check(f"{title} {outcome}", [SENT_BACK in text for text in endings] == expected)


def pushing(agent):
    requests = agent.requests_for("Go ahead")
    (before_commit,) = (text for step, text in requests if COMMIT in step.get("shell", ""))
    (before_push,) = (text for step, text in requests if "git push" in step.get("shell", ""))
    is_in_time = before_push.count(f"{PUSHING} (") > before_commit.count(f"{PUSHING} (")
    check(f"the rule about pushing reaches {agent.client.title} at the commit, before the push", is_in_time)


def main():
    set_up()
    (PROJECT / "lint.sh").write_text("test -e ../mended\n")
    run("git", "init", "-q", "--bare", HOME / "remote.git")
    run(*COMMIT.split(), "first")
    agents = [Agent(client) for client in (Claude, Codex, Gemini, OpenCode, Pi, Omp)]
    run(PRODUCT, "install")
    trust_hooks = [{"wait_for": "ooks", "sleep": 2}, {"keys": ["Down"]}, {"keys": ["Enter"], "sleep": 3}]
    drive_terminal(
        Codex.terminal, [*trust_hooks, {"type": "/quit", "wait_for": "CLIENT-EXITED"}], agents[1].environment
    )

    enforce(NO_TOUCH, "zeppelin", "--deny-command", "touch")
    enforce(NO_ANY, "gondola", "--forbid-text", "as any", "--in", "*.ts")
    enforce(LINT, "ballast", "--require", "sh lint.sh", "--before", "commit")
    enforce(VERIFY, "mooring", "--require", "sh verify.sh", "--before", "finish")
    run(PRODUCT, "remember", PUSHING, "--keywords", "hangar")
    for agent in agents:
        denials(agent)
        requirements(agent)
        pushing(agent)

    run(PRODUCT, "run")
    status = json.loads(run(PRODUCT, "status", "--json"))
    check("status counts the 23 denials", status["denials"] == 23)
    check("no denial is taken for a prompt", status["observations"]["prompt"] == 30)
    check("nothing is learned from a denial", sum(note["kind"] in ("feedback", "fix") for note in notes()) == 5)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
