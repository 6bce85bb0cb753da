"""An agent's calls, as Claude Code's hook sees them."""

import json


def enforced(product, *options, rule="Moor twice.", saved=()):
    entry = product.remember(rule, *saved)
    product.ok("enforce", entry, *options, "--yes")
    return entry


def denial(product, tool, fields=None, **arguments):
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments, **(fields or {})}
    answer = product.hook(payload)
    assert product.hook_errors() == ""
    return answer.get("permissionDecisionReason", "")


def shell(product, command, **fields):
    return denial(product, "Bash", fields, command=command)


def ran(product, command, status=0, **fields):
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}, **fields}
    if status:
        event |= {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n"}
    product.hook(event)


def edited(product, path="cart.py", **fields):
    arguments = {"file_path": str(product.root / path), "old_string": "a", "new_string": "b"}
    product.hook({"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": arguments, **fields})


def answer_to(product, event, client="claude-code", **fields):
    payload = json.dumps({"hook_event_name": event, "session_id": "live", "cwd": str(product.root), **fields})
    return json.loads(product.fork(client, keys=payload, module="consolidator.hooks").wait().stdout or "{}")
