"""A client that gives up on `server/discover` before the server has started."""

import json


def test_a_client_that_fell_back_to_initialize_is_connected(product):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "impatient", "version": "1"}}
    requests = [
        {"jsonrpc": "2.0", "id": 0, "method": "server/discover", "params": {"_meta": envelope}},
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
    ]
    waiting = "".join(f"{json.dumps(request)}\n" for request in requests)
    answers = {answer["id"]: answer for answer in map(json.loads, product.ok("mcp", keys=waiting).stdout.splitlines())}
    assert answers[1]["result"]["protocolVersion"] == "2025-11-25"
