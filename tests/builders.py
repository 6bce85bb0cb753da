"""Builds sessions in each input format from one short description."""

import json
from datetime import UTC, datetime, timedelta

CWD = "/home/dev/shop"


def prompt(text, **fields):
    return {"kind": "prompt", "text": text, **fields}


def reply(text):
    return {"kind": "reply", "text": text}


def interrupt():
    return {"kind": "interrupt"}


def tool(name, output="", exit_code=None, **arguments):
    return {"kind": "tool", "tool": {"name": name, "input": arguments, "output": output, "exit_code": exit_code}}


def bash(command, output="", exit_code=0):
    return tool("Bash", output, exit_code, command=command)


def edit(path, old="before", new="after"):
    return tool("Edit", "Updated.", file_path=f"{CWD}/{path}", old_string=old, new_string=new)


def clock(day):
    moment = datetime.fromisoformat(f"{day}T09:00:00").replace(tzinfo=UTC)
    while True:
        yield moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        moment += timedelta(seconds=20)


def spool(events, session="s1", day="2026-03-01", cwd=CWD, **fields):
    common = {"v": 1, "session": session, "agent": "claude-code", "cwd": cwd, **fields}
    return [
        {**common, "id": f"e{number}", "time": time, **event}
        for number, (event, time) in enumerate(zip(events, clock(day), strict=False))
    ]


def claude(events, session="c1", day="2026-03-01", cwd=CWD):
    """An event with a `type` is a raw line, and gets only the common fields."""
    lines, times = [], clock(day)

    def add(kind, **fields):
        place = {"sessionId": session, "cwd": cwd, "gitBranch": "main", "timestamp": next(times)}
        lines.append({"type": kind, "uuid": f"{session}-{len(lines)}", **place, **fields})

    def message(role, content):
        add(role, message={"role": role, "content": content})

    for event in events:
        if "type" in event:
            add(event["type"], **{name: value for name, value in event.items() if name != "type"})
        elif event["kind"] == "prompt":
            message("user", event["text"])
        elif event["kind"] == "reply":
            message("assistant", [{"type": "text", "text": event["text"]}])
        elif event["kind"] == "interrupt":
            message("user", [{"type": "text", "text": "[Request interrupted by user]"}])
        else:
            call, call_id = event["tool"], f"toolu_{session}_{len(lines)}"
            message("assistant", [{"type": "tool_use", "id": call_id, "name": call["name"], "input": call["input"]}])
            failed = bool(call["exit_code"]) or event.get("rejected", False)
            output = f"Exit code {call['exit_code']}\n{call['output']}" if call["exit_code"] else call["output"]
            message("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}])
    return lines


def rejected(command, feedback):
    said = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    return {**tool("Bash", said + feedback, command=command), "rejected": True}


def codex(events, session="x1", day="2026-03-01", cwd=CWD, url="", **meta):
    """The older rollout format, in which each kind of event has its own type."""
    times = clock(day)
    payloads = [("session_meta", {"id": session, "cwd": cwd, "source": "cli", "git": {"repository_url": url}, **meta})]
    for number, event in enumerate(events):
        if event["kind"] == "prompt":
            twin = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": event["text"]}]}
            payloads += [("response_item", twin), ("event_msg", {"type": "user_message", "message": event["text"]})]
        elif event["kind"] == "reply":
            payloads.append(("event_msg", {"type": "agent_message", "message": event["text"]}))
        else:
            call, call_id = event["tool"], f"call_{number}"
            given = call["input"]
            if call["name"] == "Edit":
                diff = f"@@\n-{given['old_string']}\n+{given['new_string']}\n"
                end = {"type": "patch_apply_end", "success": True}
                end["changes"] = {given["file_path"]: {"type": "update", "unified_diff": diff}}
            else:
                arguments = json.dumps({"cmd": given["command"]})
                start = {"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": call_id}
                payloads.append(("response_item", start))
                end = {"type": "exec_command_end", "command": ["/bin/bash", "-lc", given["command"]], "cwd": cwd}
                end |= {"aggregated_output": call["output"], "exit_code": call["exit_code"]}
            payloads.append(("event_msg", {**end, "call_id": call_id}))
    return [{"timestamp": next(times), "type": kind, "payload": payload} for kind, payload in payloads]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


FIXED_TEST = [
    prompt("The cart total is one cent short on Postgres. Can you fix the rounding?"),
    bash("pytest -q", "E   ArithmeticError: cannot round 19.999 in cart.py\n1 failed in 0.12s", 1),
    reply("The test fails because prices are rounded before they are summed."),
    edit("cart.py", "sum(round(p) for p in prices)", "round(sum(prices))"),
    bash("pytest -q", "3 passed in 0.10s"),
    bash('git commit -am "Round the total once"', "[main 1a2b3c4] Round the total once\n 1 file changed"),
    reply("The total is now rounded once, and all three tests pass."),
]
DECIDED_QUEUE = [
    prompt("Add a queue for order events, and keep the orders in postgresql."),
    reply("Redis or NATS would both do."),
    prompt("let's go with NATS instead of Redis because we need at-least-once delivery"),
    edit("queue.py", "", "import nats"),
    reply("Order events now go through NATS."),
]
