"""Puts llama.cpp's server behind the Messages API, with the reply's schema enforced. Loopback only.

python cassettes/relay.py LISTEN_PORT LLAMA_PORT
"""

import json
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer


def complete(request, port):
    turns = [{"role": "system", "content": request["system"][0]["text"]}, *request["messages"]]
    shape = {"type": "json_schema", "json_schema": {"schema": request["output_config"]["format"]["schema"]}}
    chat = {"messages": turns, "max_tokens": request["max_tokens"], "temperature": 0, "response_format": shape}
    llama = HTTPConnection("127.0.0.1", port)
    llama.request("POST", "/v1/chat/completions", json.dumps(chat), {"content-type": "application/json"})
    response = llama.getresponse()
    answer = json.load(response)
    if response.status != 200:
        return response.status, {"type": "error", **answer}
    choice, usage = answer["choices"][0], answer["usage"]
    return 200, {
        "id": "msg_local",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [{"type": "text", "text": choice["message"]["content"]}],
        "stop_reason": "max_tokens" if choice["finish_reason"] == "length" else "end_turn",
        "usage": {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]},
    }


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, answer = complete(request, int(sys.argv[2]))
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Relay).serve_forever()
