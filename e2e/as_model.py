"""The real `claude` program as the product's model. The server behind it is scripted, and the sign-in is a dummy."""

import json
import os
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from http.server import ThreadingHTTPServer
from pathlib import Path

from clients import DUMMY_KEY, HOME, PROJECT, Claude, write
from mock_model import Anthropic, Handler
from scenario import PRODUCT, check, failures, notes, run, set_up

STORE = HOME / ".consolidator"
SIGN_IN = "dummy-sign-in-for-the-mock"
SAID = "Hmm, fares get rounded up to whole yen on this line"
RULE = "Round fares up to whole yen."
IN_FILE, IN_RULES = "the lighthouse keeper's diary", "the harbour master's orders"
HOOK_MARK = HOME / "a-hook-fired"
PLAN_LIMIT = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
}


class Server(ThreadingHTTPServer):
    """It answers in the request's schema, unless `refusal` is set or it `hangs`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answering)
        self.requests, self.refusal, self.hangs = [], None, False
        self.was_asked = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # a program that is killed hangs up


class Answering(Handler):
    extra_headers = ()

    def end_headers(self):
        for name, value in self.extra_headers:
            self.send_header(name, value)
        super().end_headers()

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"headers": dict(self.headers), "body": body})
        server.was_asked.set()
        if server.hangs:
            return time.sleep(600)
        if server.refusal:
            status, kind, headers = server.refusal
            self.extra_headers = headers.items()
            error = {"type": "error", "error": {"type": kind, "message": "scripted"}}
            return self.reply(status, "application/json", json.dumps(error))
        text, call = "Done.", None
        for tool in body.get("tools", []):
            if tool["name"] == "StructuredOutput":
                answer = in_schema(tool["input_schema"], SAID in json.dumps(body))
                text, call = None, {"id": "toolu_1", "name": tool["name"], "input": answer}
        events = Anthropic.stream(body, len(server.requests), text, call)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return self.reply(200, "text/event-stream", stream)


def in_schema(schema, has_rule):
    """Empty lists, and the one rule if the request holds it."""
    answer = {name: [] for name in schema["properties"]}
    if has_rule and "entries" in answer:
        fields = schema["properties"]["entries"]["items"]["properties"]
        entry = {name: field.get("enum", [[] if field["type"] == "array" else ""])[0] for name, field in fields.items()}
        answer["entries"] = [entry | {"quote": SAID, "reminder": RULE, "keywords": ["fares", "yen"]}]
    return answer


def configure(timeout=60):
    settings = f'provider = "claude-cli"\ntokenizer = "bytes"\njobs = ["draft"]\ntimeout_seconds = {timeout}\n'
    write(STORE / "config.toml", f"[coverage]\nmanaged = []\n[hooks]\nrun = false\n[llm]\n{settings}")


def add_session(name, text):
    record = {"v": 1, "id": "1", "session": name, "agent": "claude-code", "cwd": str(PROJECT), "kind": "prompt"}
    write(f"{name}.jsonl", json.dumps(record | {"time": datetime.now(UTC).isoformat(), "text": text}) + "\n")
    run(PRODUCT, "run", HOME / f"{name}.jsonl")


def start_run():
    """From a shell that has a key exported, which must not take the place of the sign-in."""
    environment = {**os.environ, "ANTHROPIC_API_KEY": DUMMY_KEY, "CLAUDECODE": "1"}
    command = [PRODUCT, "run", "--llm", "--json"]
    return subprocess.Popen(command, cwd=PROJECT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def ask():
    return json.loads(start_run().communicate(timeout=180)[0])["llm"]


def status():
    return json.loads(run(PRODUCT, "status", "--json"))


def other_processes():
    """The sandbox has its own process ids, and this script is the first of them."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if int(folder.name) != os.getpid() and (command := (folder / "cmdline").read_bytes()):
                found.append(command)
        except OSError:
            continue
    return found


def nothing_is_left_running():
    deadline = time.time() + 5
    while other_processes() and time.time() < deadline:
        time.sleep(0.1)
    return not other_processes()


def holders_of(text):
    """The files outside the store and the input that hold `text`."""
    folders = [HOME / name for name in (".claude", ".cache", ".config", ".local", ".scratch")]
    files = [*HOME.glob(".claude.json*"), *(path for folder in folders for path in folder.rglob("*"))]
    return [path for path in files if path.is_file() and text.encode() in path.read_bytes()]


def set_up_claude(server):
    variables = Claude.set_up(f"http://127.0.0.1:{server.server_port}")
    del variables["ANTHROPIC_API_KEY"]
    hook = [{"hooks": [{"type": "command", "command": f"touch {HOOK_MARK}"}]}]
    hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"), hook)
    write(".claude/settings.json", {"env": variables, "hooks": hooks})
    write(".claude/CLAUDE.md", IN_RULES)
    write("private.txt", IN_FILE)
    run(PRODUCT, "install", "claude-code")


def sign_in():
    account = {"accessToken": SIGN_IN, "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "pro"}
    write(".claude/.credentials.json", {"claudeAiOauth": account})


def check_a_request(server):
    check("signed out, the run says so", "Not logged in" in (ask()["error"] or ""))
    sign_in()
    report = ask()
    sent = json.dumps(server.requests)
    check("one request is made and counted", (len(server.requests), report["input_tokens"]) == (1, 100))
    check("its draft passes the gate", RULE in [note.get("reminder") for note in notes()])
    check("it uses the sign-in, and not the exported key", SIGN_IN in sent and DUMMY_KEY not in sent)
    tools = [tool["name"] for tool in server.requests[0]["body"]["tools"]]
    check("the model has no tool but the schema", tools == ["StructuredOutput"])
    check("an @file in a transcript sends nothing", "private.txt" in sent and IN_FILE not in sent)
    check("no CLAUDE.md or skill is sent", IN_RULES not in sent and "consolidator-memory" not in sent)
    check("no hook fires", not HOOK_MARK.exists() and not list(STORE.glob("hooks/last-*")))
    check("no session is saved", not holders_of(SAID) and not list(HOME.glob(".claude/projects/**/*.jsonl")))
    run(PRODUCT, "run")
    check("no session is ingested", status()["sessions"] == 1)
    check("no child outlives the run", nothing_is_left_running())


def check_faults(server):
    add_session("second", "Add a pier to the map")
    server.refusal = 429, "rate_limit_error", PLAN_LIMIT | {"anthropic-ratelimit-unified-reset": "4000000000"}
    check("the plan's limit stops the run", "limit" in (ask()["stopped"] or ""))
    server.refusal = 404, "not_found_error", {}
    check("an unknown model is an error", "model" in (ask()["error"] or ""))
    server.refusal = 401, "authentication_error", {}
    check("a sign-in that is refused is an error", "authenticate" in (ask()["error"] or ""))
    check("none of them counts against the input", status()["llm"]["failing"] == {})

    server.refusal, server.hangs = None, True
    server.was_asked.clear()
    running = start_run()
    check("the program waits for a server that hangs", server.was_asked.wait(60) and len(other_processes()) > 1)
    running.kill()
    running.communicate()
    check("no child outlives a run that is killed", nothing_is_left_running())
    configure(timeout=8)
    check("a time-out fails the request", "timeout_seconds" in json.dumps(ask()["failed"]))
    check("no child outlives a time-out", nothing_is_left_running())
    check("still no hook has fired, and no session is saved", not HOOK_MARK.exists() and not holders_of("Add a pier"))
    server.hangs = False


def check_the_checks(server):
    """Started in the ordinary way, the program does all that was looked for above."""
    run("claude", "-p", f"Open the quay @{HOME}/private.txt")
    sent = json.dumps(server.requests)
    did_all = HOOK_MARK.exists() and IN_FILE in sent and IN_RULES in sent and holders_of("Open the quay")
    check("an ordinary start does fire hooks, send those files and save a session", did_all)


def main():
    set_up()
    server = Server()
    configure()
    set_up_claude(server)
    add_session("first", f"{SAID}. See @{HOME}/private.txt and @../private.txt for more.")
    check_a_request(server)
    check_faults(server)
    check_the_checks(server)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
