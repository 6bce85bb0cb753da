"""Times the hooks as whole processes against `python -S -c pass`, in stores of 1,000 and 10,000 entries."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import NOUNS, SOURCE_LINES, VERBS

BIN = Path(sys.executable).parent
ROUNDS = 60
HOOK = [str(BIN / "consolidator-hook"), "claude-code"]


def stock(home: Path, entries: int) -> dict[str, str]:
    chance = random.Random(0)
    for folder in ("store", "notes", "shop"):
        (home / folder).mkdir(parents=True)
    (home / "store/config.toml").write_text('ignore_paths = ["*.csv"]\n[coverage]\nmanaged = []\n')
    for number in range(entries):
        verb, noun = chance.choice(VERBS), chance.choice(NOUNS)
        text = f"reminder: Always {verb} the {noun} of route{number} first.\nkeywords: route{number}, {verb} {noun}\n"
        (home / f"notes/feedback_{number}.md").write_text(f"---\ntype: feedback\n---\n\n{text}")
    environment = {"HOME": str(home), "CONSOLIDATOR_HOME": str(home / "store"), "PATH": os.environ["PATH"]}
    for command in (["git", "init"], ["git", "remote", "add", "origin", "https://example.com/acme/shop.git"]):
        subprocess.run(command, cwd=home / "shop", env=environment, capture_output=True, check=True)
    adopt = [BIN / "consolidator", "adopt", home / "notes"]
    subprocess.run(adopt, cwd=home / "shop", env=environment, capture_output=True, check=True)
    return environment


def timed(command: list[str], payload: dict[str, object], environment: dict[str, str], answers: bool) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(payload).encode(), env=environment, capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    assert (b"route7" in done.stdout) == answers, done.stdout
    return elapsed


def main() -> None:
    output = {"stdout": "\n".join(SOURCE_LINES[:40]), "stderr": ""}
    capture = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    prompt = {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Can you refund the ticket on route7, and rerun the tests?",
    }
    cases = {
        "python -S -c pass": ([sys.executable, "-S", "-c", "pass"], {}),
        "python -c 'import re'": ([sys.executable, "-c", "import re"], {}),
        "capture": (HOOK, {**capture, "tool_response": output}),
        "prompt": (HOOK, prompt),
    }
    for entries in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as temporary:
            home = Path(temporary).resolve()
            environment, times = stock(home, entries), {name: list[float]() for name in cases}
            for number in range(ROUNDS):
                for name, (command, payload) in cases.items():
                    place = {"session_id": f"s{number}", "cwd": str(home / "shop")}
                    times[name].append(timed(command, {**payload, **place}, environment, name == "prompt"))
            assert not (home / "store/hooks/errors.log").exists()
        print(f"{entries:,} entries, median of {ROUNDS}")
        medians = {name: statistics.median(values) for name, values in times.items()}
        for name, median in medians.items():
            print(f"  {name:<22} {median * 1000:5.1f} ms {median / medians['python -S -c pass']:4.1f}x")


if __name__ == "__main__":
    main()
