"""A loopback server that speaks the Messages API from a script. No model is behind it."""

import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.fake_secrets import noise

KEY = "sk-" + "ant-api03-" + noise(40, 99)
NOTHING = {
    "draft": {"entries": [], "repeats": [], "decisions": []},
    "word": {"wordings": []},
    "tidy": {"merges": [], "opposites": []},
    "cover": {"verdicts": []},
    "summary": {"summary": "The user asked for a change, and the agent made it."},
}


class Asked:
    """One request, as the product sent it."""

    def __init__(self, body):
        self.body, self.user = body, body["messages"][0]["content"]
        fields = body["output_config"]["format"]["schema"]["properties"].keys()
        self.job = next(job for job, reply in NOTHING.items() if reply.keys() == fields)
        self.size = len(json.dumps(body, ensure_ascii=False).encode())

    def part(self, tag):
        found = re.search(rf"(?s)<{tag}>\n(.*?)</{tag}>", self.user)
        return [json.loads(line) for line in found[1].split("\n") if line] if found else []

    @property
    def typed(self):
        return [turn["typed"] for turn in self.part("session")] if self.job == "draft" else []


def message(text, stop="end_turn", usage=(1000, 100)):
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": stop,
        "usage": {"input_tokens": usage[0], "output_tokens": usage[1]},
    }


def error(status, text="scripted fault"):
    return status, {"type": "error", "error": {"type": "api_error", "message": text}}


def lessons(*entries, repeats=(), decisions=()):
    return {"entries": list(entries), "repeats": list(repeats), "decisions": list(decisions)}


def entry(quote, reminder, keywords=("fares", "運賃"), **fields):
    defaults = {"triggers": [], "scope": "project", "placement": "memory"}
    return {"quote": quote, "reminder": reminder, "keywords": list(keywords), **defaults, **fields}


class ScriptedModel(ThreadingHTTPServer):
    """`script` is given each request. It returns a reply, a whole message, a status and a body, or None."""

    daemon_threads = True

    def __init__(self, product):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.product = product
        self.script = lambda asked: None
        self.on_submit = lambda: None  # may return a status and a body, in place of the batch's description
        self.asked = []
        self.calls = []
        self.headers = []
        self.batches = {}
        product.env["ANTHROPIC_API_KEY"] = KEY
        self.configure()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def configure(self, top="", managed=(), **settings):
        settings = {"base_url": self.url, "model": "scripted", "tokenizer": "bytes", "jobs": ["draft"], **settings}
        settings.setdefault("request_sessions", 1)  # most tests count requests
        if settings.get("enabled"):  # then `run` imports the SDK without `--llm`
            self.product.uses_large_libraries = True
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        self.product.configure(f"{top}\n[llm]\n{lines}", managed)

    def says(self, *replies):
        """In turn, and then nothing."""
        waiting = list(replies)
        self.script = lambda asked: waiting.pop(0) if waiting else None

    def run(self, *options):
        return self.product.json("run", "--llm", *options)["llm"]

    def answer(self, body):
        asked = Asked(body)
        self.asked.append(asked)
        reply = self.script(asked)
        if isinstance(reply, tuple):
            return reply
        reply = NOTHING[asked.job] if reply is None else reply
        if reply.get("type") == "message":
            return 200, reply
        return 200, message(json.dumps(reply))

    def finish(self, name, *kinds):
        """Ends a batch. Its first items end as `kinds`, and the others are answered."""
        batch, results = self.batches[name], []
        for number, request in enumerate(batch["requests"]):
            result = {"type": kinds[number] if number < len(kinds) else "succeeded"}
            if result["type"] == "succeeded":
                result["message"] = self.answer(request["params"])[1]
            elif result["type"] == "errored":
                result["error"] = error(500)[1]
            results.append({"custom_id": request["custom_id"], "result": result})
        batch["results"] = results[::-1]

    def describe(self, name):
        batch = self.batches[name]
        has_ended, counts = "results" in batch, dict.fromkeys(["canceled", "errored", "expired", "processing"], 0)
        return {
            "id": name,
            "type": "message_batch",
            "created_at": datetime.now(UTC).isoformat(),
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": {
                "succeeded": 0,
                **counts,
                "succeeded" if has_ended else "processing": len(batch["requests"]),
            },
            "results_url": f"{self.url}/v1/messages/batches/{name}/results" if has_ended else None,
        }

    def route(self, method, path, body):
        name, _, rest = path.removeprefix("/v1/messages/batches").strip("/").partition("/")
        if path == "/v1/messages":
            return self.answer(body)
        if method == "POST":
            name = f"batch_{len(self.batches)}"
            self.batches[name] = body
            return self.on_submit() or (200, self.describe(name))
        if not name:
            return 200, {"data": [self.describe(name) for name in reversed(self.batches)], "has_more": False}
        if name not in self.batches:
            return error(404)
        if rest:
            return 200, "\n".join(map(json.dumps, self.batches[name]["results"]))
        return 200, self.describe(name)

    def handle_error(self, *_):
        """A client that was killed, or gave up waiting."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data, path = self.rfile.read(int(self.headers.get("content-length", 0))), self.path.partition("?")[0]
        self.server.calls.append((self.command, path))
        self.server.headers.append(self.headers)
        status, body = self.server.route(self.command, path, json.loads(data or "null"))
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), "retry-after": 0}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def do_CONNECT(self):
        """As a proxy, it lets nothing through."""
        self.server.calls.append((self.command, self.path))
        self.send_error(403)

    def log_message(self, *_):
        pass
