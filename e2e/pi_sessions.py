"""Only what a person typed in the real Pi and OMP, and did not take back, may become a rule. The model is scripted."""

import json
import os
import sys

from clients import HOME, OUT, Omp, Pi, drive_terminal, write
from mock_model import MockModel
from scenario import PRODUCT, REBASE, RUFF, TABS, VITE, check, failures, ledger, notes, run, set_up

TEMPLATE = "---\ndescription: Tidy up\n---\nTidy up $ARGUMENTS.\n\nFrom now on, sort with isort, never by hand.\n"
SKILL = "---\nname: mooring\ndescription: Moors a boat\n---\nFrom now on, tie knots with hemp, never nylon.\n"
NAG = "From now on, write logs with loguru, never print"
EXTENSION = f"""export default (api) => api.registerCommand("nag", {{
  description: "Nags",
  handler: async () => {{
    api.sendMessage({{ customType: "nag", content: "Never use semicolons.", display: true }});
    api.sendUserMessage("{NAG}");
  }},
}});
"""
PROMPTS = [
    ("typed", "Fix the total"),
    ("typed", "/tidy the cart"),
    ("typed", "/skill:mooring the ferry"),
    ("typed", "Wait for the tide"),
    ("queued", RUFF),
    ("rewound", TABS),
    ("typed", REBASE),
    ("typed", VITE),
]


def call(name, **arguments):
    return {"call": {"name": name, "input": arguments}}


def scripts(client):
    if client is Pi:
        read = call("read", path=".env")
        edit = call("edit", path="cart.py", edits=[{"oldText": "total = 1", "newText": "total = 2"}])
        delegate = call("codemode", code="text(await tools.bash({command: 'ls'}))")
    else:
        read = call("read", path=".env:1-2")
        edit = call("edit", input="*** Begin Patch\n[cart.py#2C2B]\nPUT 1.=1:\n+total = 2\n*** End Patch\n")
        delegate = call("task", context="A shop.", tasks=[{"name": "Counter", "task": "Count the files"}])
    test = {"shell": "sh test.sh"}
    steps = {
        "Fix the total": [test, read, call("read", path="cart.py"), edit, test, delegate, {"say": "Mended."}],
        "Count the files": [{"shell": "ls"}, call("yield", data={"files": 3})],
        "Tidy up": [{"say": "Tidied."}],
        "tie knots": [{"say": "Moored."}],
        NAG: [{"say": "Nagged."}],
        "Wait for the tide": [{"say": "Waiting.", "shell": "sleep 8"}],
        **{prompt: [{"say": f"Noted {n}."}] for n, prompt in enumerate([RUFF, TABS, REBASE, VITE])},
    }
    return [{"prompt": prompt, "steps": steps[prompt]} for prompt in steps]


def converse(client, folder):
    write("shop/cart.py", "total = 1\n")
    write(f"{folder}/prompts/tidy.md", TEMPLATE)
    write(f"{folder}/skills/mooring/SKILL.md", SKILL)
    write(f"{folder}/extensions/nag.ts", EXTENSION)
    model = MockModel(scripts(client), client.to_call, OUT / f"{client.__name__}.jsonl")
    actions = [
        {"wait_for": "mock", "sleep": 6},
        {"type": "Fix the total", "wait_for": "Mended", "sleep": 3},
        {"type": "!echo marma''lade", "wait_for": "marmalade", "sleep": 2},
        {"type": "/tidy the cart", "wait_for": "Tidied", "sleep": 3},
        {"type": "/skill:mooring the ferry", "wait_for": "Moored", "sleep": 3},
        {"type": "/nag now", "wait_for": "Nagged", "sleep": 3},
        {"type": "Wait for the tide", "wait_for": "Waiting."},
        {"type": RUFF, "wait_for": "Noted 0", "sleep": 3},
        {"type": TABS, "wait_for": "Noted 1", "sleep": 3},
        {"type": "/tree", "wait_for": "Session Tree"},
        {"type": "Makefiles", "sleep": 3},  # it finds that prompt, and puts it back into the editor
        {"keys": ["C-u"]},
        {"type": REBASE, "wait_for": "Noted 2", "sleep": 3},
        {"type": "/compact now", "wait_for": "ompacted", "sleep": 3},
        {"type": "/clone" if client is Pi else "/fork", "sleep": 5},
        {"type": VITE, "wait_for": "Noted 3", "sleep": 3},
        {"type": "/quit", "wait_for": "CLIENT-EXITED"},
    ]
    environment = {**os.environ, **client.set_up(model.url)}
    drive_terminal([*client.terminal, *(["--tools", "+codemode"] if client is Pi else [])], actions, environment)


def examine(client, source):
    name, title = client.__name__.lower(), f"{client.title}, {source}"
    own = f"FROM observations WHERE NOT hidden AND session IN (SELECT id FROM sessions WHERE agent = '{name}')"
    prompts = ledger(f"SELECT origin, text {own} AND kind = 'prompt' ORDER BY time")
    check(f"{title}: each prompt is there once, as it was typed", prompts == PROMPTS)
    check(f"{title}: there is a session and its fork", ledger(f"SELECT count(DISTINCT session) {own}") == [(2,)])
    tools = [json.loads(tool) for (tool,) in ledger(f"SELECT tool {own} AND kind = 'tool' ORDER BY time, id")]
    commands = [(tool["input"]["command"], tool["exit_code"]) for tool in tools if tool["name"] == "Bash"]
    expected = [("sh test.sh", 3), ("sh test.sh", 0), ("ls", 0), ("sleep 8", 0)]
    check(f"{title}: the agent's commands have their status, and the user's is left out", commands == expected)
    check(f"{title}: the ignored file's content is not stored", len(tools) > 4 and "quayside" not in str(tools))
    rules = {note["reminder"] for note in notes() if note["kind"] == "feedback" and note["state"] == "active"}
    is_right = len(rules) == 2 and all("ruff" in rule or "rebase" in rule for rule in rules)
    check(f"{title}: the rules are the two that the user gave and kept", is_right)


def main():
    set_up()
    write("shop/.env", "HARBOUR=quayside\n")
    write("shop/test.sh", "grep -q 2 cart.py || { echo 'ValueError: the total in cart.py is wrong'; exit 3; }\n")
    run(PRODUCT, "install", "pi", "omp")
    for client, folder in ((Pi, ".pi/agent"), (Omp, ".omp/agent")):
        converse(client, folder)
        run(PRODUCT, "run")
        examine(client, "by hooks and transcripts")
    check("no hook failed", not (HOME / ".consolidator/hooks/errors.log").exists())

    (HOME / ".consolidator").rename(HOME / "first-memory")
    write(".consolidator/config.toml", "[coverage]\nmanaged = []\n")
    report = json.loads(run(PRODUCT, "run", "--json"))
    check("every line of their sessions is understood", not (report["bad_lines"] or report["unknown_types"]))
    for client in (Pi, Omp):
        examine(client, "by transcripts alone")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
