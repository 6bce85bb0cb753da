"""Whole-process times as ratios to a yardstick that is measured beside them, with peak memory."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import count as count_from
from itertools import cycle, islice
from pathlib import Path

from copies import Original
from generate import SOURCE_LINES, write_backlog, write_entries, write_repeats, write_rules, write_session
from long_session import turns
from measuring import BIN, EMPTY_PYTHON, Home, print_heading, print_row, settle

JSON_LOADS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with open(path, "rb") as lines:
        for line in lines:
            json.loads(line)
"""


def first_run(work: Path, options: argparse.Namespace) -> None:
    if options.input:
        _first_run_over(options.input, work / "originals", options.repeats)
        folder = _copies(options.input, work / "input", options.megabytes)
    else:
        folder = write_backlog(work / "input", options.megabytes)
    _first_run_over(folder, work, options.repeats)


def _copies(real: Path, folder: Path, megabytes: int) -> Path:
    originals = [(Original(path), path.stat().st_size) for path in sorted(real.rglob("*.jsonl"))]
    if not originals:
        sys.exit(f"{real} holds no .jsonl file.")
    size = 0
    for number, (original, its_size) in enumerate(cycle(originals)):
        if size >= megabytes * 1_000_000:
            break
        original.write_copy(folder, number, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=4 * number))
        size += its_size
    return folder


def _first_run_over(folder: Path, work: Path, repeats: int) -> None:
    size = sum(file.stat().st_size for file in folder.rglob("*.jsonl")) / 1e6
    first, again = [], []
    for number in range(repeats):
        home = Home(work / str(number))
        settle()
        yardstick = home.measure([sys.executable, "-c", JSON_LOADS, folder])
        first.append((home.call("run", folder), yardstick))
        again.append((home.call("run", folder), yardstick))
    print_row(f"first run over {size:,.0f} MB, to json.loads", first)
    print_row("the same with nothing new", again)


def mining(work: Path, options: argparse.Namespace) -> None:
    folders = {count: write_rules(work / f"rules-{count}", count) for count in (1000, 100)}
    pairs = []
    for number in range(options.repeats):
        measured = []
        for count, folder in folders.items():
            home = Home(work / f"{count}-{number}")
            settle()
            measured.append(home.call("run", folder))
            assert len(list(home.store.rglob("feedback_*.md"))) >= 0.95 * count
        pairs.append((measured[0], measured[1]))
    print_row("mining 1,000 rules, to 100", pairs)


def repeated_rule(work: Path, options: argparse.Namespace) -> None:
    folders = {count: write_repeats(work / f"sessions-{count}", count) for count in (1000, 100)}
    pairs = []
    for number in range(options.repeats):
        homes = {count: Home(work / f"{count}-{number}") for count in folders}
        settle()
        many, few = (homes[count].call("run", folder) for count, folder in folders.items())
        assert all(len(list(home.store.rglob("feedback_*.md"))) == 1 for home in homes.values())
        pairs.append((many, few))
    print_row("one rule in 1,000 sessions, to in 100", pairs)


def one_more_turn(work: Path, options: argparse.Namespace) -> None:
    """The short session is the end of the long one, and both go on with the same turns."""
    following = turns(options.input)
    earlier = list(islice(following, 1000))
    homes = {count: Home(work / str(count)) for count in (1000, 100)}
    transcript = Path(".claude", "projects", "ferry", "session.jsonl")
    for count, home in homes.items():
        (home.root / transcript).parent.mkdir(parents=True)
        (home.root / transcript).write_text("".join(earlier[-count:]))
        home.call("run")
    pairs = []
    for turn in islice(following, 3 * options.repeats):
        for home in homes.values():
            with (home.root / transcript).open("a") as file:
                file.write(turn)
        settle()
        long, short = (home.call("run", "--json") for home in homes.values())
        assert json.loads(long.output)["sessions"] == json.loads(short.output)["sessions"] == 1
        pairs.append((long, short))
    print_row("one more turn after 1,000, to after 100", pairs)


def stocked(work: Path, entries: int) -> Home:
    home = Home(work)
    for command in (["git", "init"], ["git", "remote", "add", "origin", "https://example.com/acme/shop.git"]):
        subprocess.run(command, cwd=home.shop, env=home.environment, capture_output=True, check=True)
    home.call("adopt", write_entries(work / "notes", entries))
    settle()
    return home


def commands(work: Path, options: argparse.Namespace) -> None:
    home = stocked(work, 1000)
    for name, arguments, expected in (
        ("rebuild of 1,000 entries", ["rebuild"], b"1,000"),
        ("search --json in them", ["search", "--json", "refund a ticket on route7"], b"route7"),
    ):
        pairs = [(home.call(*arguments), home.measure(EMPTY_PYTHON)) for _ in range(5 * options.repeats)]
        assert expected in pairs[-1][0].output
        print_row(f"{name}, to python -S", pairs)


def hooks(work: Path, options: argparse.Namespace) -> None:
    output = {"stdout": "\n".join(SOURCE_LINES[:40]), "stderr": ""}
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "tool_response": output}
    events = {
        "capture": {"hook_event_name": "PostToolUse", **call},
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Can you refund the ticket on route7, and retest?"},
    }
    for entries in (1_000, 10_000):
        home = stocked(work / str(entries), entries)
        for name, event in events.items():
            pairs = []
            for number in range(12 * options.repeats):
                payload = json.dumps({**event, "session_id": f"s{number}", "cwd": str(home.shop)}).encode()
                answered = home.measure([BIN / "consolidator-hook", "claude-code"], payload)
                assert (b"route7" in answered.output) == (name == "prompt")
                pairs.append((answered, home.measure(EMPTY_PYTHON)))
            print_row(f"{name} hook, {entries:,} entries, to python -S", pairs)
        assert not (home.store / "hooks" / "errors.log").exists()


def checks(work: Path, options: argparse.Namespace) -> None:
    home = stocked(work, 1000)
    home.call("adopt", work / "notes", "--write")
    for number in range(50):
        kinds = (
            ["--deny-command", f"npm run old{number}"],
            ["--deny-command", f"git push mirror{number}"],
            ["--protect", f"generated{number}/**"],
            ["--forbid-text", f"legacy{number}(", "--in", "*.ts"],
            ["--require", f"make lint{number}", "--before", "commit"],
        )
        home.call("enforce", f"feedback_{number}", *kinds[number % len(kinds)], "--yes")
    source = home.shop / "cart.ts"
    source.write_text("\n".join(SOURCE_LINES))
    change = {"file_path": str(source), "old_string": SOURCE_LINES[0], "new_string": "total()"}
    before = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
    events = {
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Can you refund the ticket on route7, and retest?"},
        "command": {**before, "tool_input": {"command": "git status && npm test 2>&1 | tail -n '20'"}},
        "edit": {**before, "tool_name": "Edit", "tool_input": change},
        "denial": {**before, "tool_input": {"command": "cd web && npm run old5"}},
    }
    for name, event in events.items():
        pairs = []
        for number in range(12 * options.repeats):
            payload = json.dumps({**event, "session_id": f"s{number}", "cwd": str(home.shop)}).encode()
            answered = home.measure([BIN / "consolidator-hook", "claude-code"], payload)
            assert (b'"deny"' in answered.output) == (name == "denial")
            pairs.append((answered, home.measure(EMPTY_PYTHON)))
        print_row(f"{name} hook, 1,000 entries, 50 checks", pairs)
    assert not (home.store / "hooks" / "errors.log").exists()


def one_more(work: Path, options: argparse.Namespace) -> None:
    """The sessions in store are one turn long, and the new ones are of full size."""
    homes = {count: Home(work / str(count)) for count in (10_000, 100)}
    for count, home in homes.items():
        for number in range(count):
            write_session(home.root / ".claude" / "projects" / f"ferry-{number % 7}", number, turns=1)
        home.call("run")
    numbers, rows = count_from(10_000), []
    for name, is_pruned in (
        ("the same among all their transcripts", False),
        ("one session into 10,000, to into 100", True),
    ):
        pairs = []
        for home in homes.values() if is_pruned else []:
            shutil.rmtree(home.root / ".claude" / "projects")  # as the client does after 30 days
        for number in islice(numbers, 2 * options.repeats):
            for home in homes.values():
                write_session(home.root / ".claude" / "projects" / f"ferry-{number % 7}", number)
            settle()
            large, small = (home.call("run", "--json") for home in homes.values())
            assert json.loads(large.output)["sessions"] == json.loads(small.output)["sessions"] == 1
            pairs.append((large, small))
        rows.insert(0, (name, pairs))
    for row in rows:
        print_row(*row)


BENCHMARKS = {
    function.__name__: function
    for function in (first_run, mining, repeated_rule, one_more_turn, commands, hooks, checks, one_more)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append")
    parser.add_argument("--megabytes", type=int, default=100, help="how much input to make for the first run")
    parser.add_argument("--input", type=Path, help="a folder of real transcripts, to copy in place of generated ones")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    options.input = options.input and options.input.resolve()
    print_heading()
    for name in options.only or BENCHMARKS:
        with tempfile.TemporaryDirectory() as work:
            BENCHMARKS[name](Path(work).resolve(), options)


if __name__ == "__main__":
    main()
