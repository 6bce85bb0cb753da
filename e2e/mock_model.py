"""A scripted model server: Anthropic Messages, OpenAI Responses and Gemini generateContent.

A script is {"prompt": TEXT, "steps": [STEP, ...]}. For each request the server finds the
newest user message that contains a known prompt, counts the replies made since, and plays
that step. Anything else (titles, summaries, routing) gets a fixed answer.
"""

import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIDE_ANSWER = "Summary: fixed the cart total, use pnpm, chose NATS."
SUMMARY_MARKERS = ("detailed summary of the conversation", "CONTEXT CHECKPOINT COMPACTION")
RECALLED = r"(?s)(<|&lt;)memory-surface.*?/memory-surface"


def texts(content):
    """The plain text of a message body, leaving out tool results."""
    if isinstance(content, str):
        return content
    return "\n".join(p.get("text") or "" for p in content or [])


class Anthropic:
    id_prefix = "toolu_"

    @staticmethod
    def history(body):
        return [(m["role"] == "assistant", texts(m["content"])) for m in body["messages"]]

    @staticmethod
    def stream(body, n, text, call):
        usage = {"input_tokens": 100, "output_tokens": 10}
        yield {
            "type": "message_start",
            "message": {
                "id": f"msg_{n}",
                "type": "message",
                "role": "assistant",
                "model": body["model"],
                "content": [],
                "stop_reason": None,
                "usage": usage,
            },
        }
        blocks = []
        if text:
            blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": text}))
        if call:
            blocks.append(
                (
                    {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}},
                    {"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
                )
            )
        for i, (start, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": i, "content_block": start}
            yield {"type": "content_block_delta", "index": i, "delta": delta}
            yield {"type": "content_block_stop", "index": i}
        yield {"type": "message_delta", "usage": usage, "delta": {"stop_reason": "tool_use" if call else "end_turn"}}
        yield {"type": "message_stop"}


class Responses:
    id_prefix = "call_"

    @staticmethod
    def history(body):
        out = []
        for item in body["input"]:
            if item.get("type", "").endswith("_call") or item.get("role") == "assistant":
                if not (out and out[-1][0]):  # text followed by a call is one reply
                    out.append((True, ""))
            else:
                out.append((False, json.dumps(item.get("content", ""), ensure_ascii=False)))
        return out

    @staticmethod
    def stream(body, n, text, call):
        yield {"type": "response.created", "response": {"id": f"resp_{n}"}}
        items = []
        if text:
            items.append(
                {
                    "type": "message",
                    "id": f"msg_{n}",
                    "role": "assistant",
                    "content": [{"type": "output_text", "text": text}],
                }
            )
        if call:
            item = {"call_id": call["id"], "name": call["name"]}
            if "namespace" in call:
                item["namespace"] = call["namespace"]
            if isinstance(call["input"], str):
                item.update(type="custom_tool_call", input=call["input"])
            else:
                item.update(type="function_call", arguments=json.dumps(call["input"]))
            items.append(item)
        for item in items:
            yield {"type": "response.output_item.done", "item": item}
        yield {
            "type": "response.completed",
            "response": {"id": f"resp_{n}", "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}},
        }


class Gemini:
    id_prefix = "fc_"

    @staticmethod
    def history(body):
        return [(message.get("role") == "model", texts(message["parts"])) for message in body["contents"]]

    @staticmethod
    def stream(body, n, text, call):
        parts = [{"text": text}] if text else []
        parts += [{"functionCall": {"name": call["name"], "args": call["input"]}}] if call else []
        yield {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
        }


class MockModel(ThreadingHTTPServer):
    """Serves on a free loopback port. `to_call` turns a step into a client's tool call."""

    def __init__(self, scripts, to_call, log_path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts, self.to_call, self.log_path = scripts, to_call, log_path
        self.counter, self.lock = itertools.count(1), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_step(self, history):
        replies = 0
        for is_reply, text in reversed(history):
            if is_reply:
                replies += 1
                continue
            if not replies and any(marker in text for marker in SUMMARY_MARKERS):
                break
            text = re.sub(RECALLED, "", text)  # it quotes earlier prompts
            found = [s for s in self.scripts if s["prompt"] in text]
            if found:
                steps = max(found, key=lambda s: text.rfind(s["prompt"]))["steps"]
                return steps[replies] if replies < len(steps) else {"say": "Done."}
        return {"say": SIDE_ANSWER}

    def handle_error(self, request, client_address):
        pass  # clients hang up mid-stream when they are interrupted


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.reply(404, "application/json", "{}")

    def do_POST(self):
        server, path = self.server, self.path
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in path or "countTokens" in path:
            return self.reply(200, "application/json", '{"input_tokens":100,"totalTokens":100}')
        api = Anthropic if "/messages" in path else Responses if "/responses" in path else Gemini
        has_tools = api is Responses or body.get("tools")
        step = server.next_step(api.history(body)) if has_tools else {"say": SIDE_ANSWER}
        with server.lock, open(server.log_path, "a") as log:
            n = f"{next(server.counter):04d}"
            log.write(json.dumps({"path": path, "step": step, "body": body}, ensure_ascii=False) + "\n")
        call = server.to_call(step)
        if call:
            call = {**call, "id": api.id_prefix + n}
        events = list(api.stream(body, n, step.get("say"), call))
        if ":generateContent" in path:
            return self.reply(200, "application/json", json.dumps(events[0]))
        return self.reply(
            200,
            "text/event-stream",
            "".join((f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events),
        )
