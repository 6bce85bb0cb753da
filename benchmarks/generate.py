"""Writes invented Claude Code transcripts of the size and shape of real ones: 1.2 MB, 550 lines, mostly tool output."""

import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

NOUNS = ["fare", "berth", "ticket", "sailing", "harbour", "vessel", "route", "booking", "cabin", "manifest", "tide"]
VERBS = ["load", "round", "merge", "parse", "render", "validate", "refund", "publish", "sort", "cache"]
TECHNOLOGIES = ["Postgres", "Redis", "FastAPI", "Docker", "Celery", "nginx"]
TURNS = 12
CALLS_IN_A_TURN = 11
RULES_IN_A_SESSION = 5


class SessionWriter:
    def __init__(self, number: int) -> None:
        self.random = random.Random(number)
        self.id = self.new_id()
        self.cwd = f"/home/dev/ferry-{number % 7}"
        self.time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=number)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def symbol(self) -> str:
        return f"{self.random.choice(VERBS)}_{self.random.choice(NOUNS)}"

    def file(self) -> str:
        return f"src/{self.random.choice(NOUNS)}/{self.random.choice(VERBS)}.py"

    def source(self, lines: int) -> str:
        start = self.random.randrange(len(SOURCE_LINES) - lines)
        return "\n".join(SOURCE_LINES[start : start + lines])

    def prose(self, sentences: int) -> str:
        pick = self.random.choice
        return " ".join(
            f"The {pick(NOUNS)} should {pick(VERBS)} each {pick(NOUNS)} before it is saved"
            + pick([".", ".", f", as `{self.symbol()}` does.", f" to {pick(TECHNOLOGIES)}."])
            for _ in range(sentences)
        )

    def line(self, kind: str, **fields: Any) -> dict[str, Any]:
        self.time += timedelta(seconds=3)
        stamp = self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        place = {"cwd": self.cwd, "sessionId": self.id, "version": "2.1.0", "gitBranch": "main", "userType": "external"}
        return {"parentUuid": self.new_id(), "isSidechain": False, **place, "type": kind, **fields} | {
            "uuid": self.new_id(),
            "timestamp": stamp,
        }

    def assistant(self, block: dict[str, Any]) -> dict[str, Any]:
        usage = {"input_tokens": 3, "cache_read_input_tokens": 41250, "output_tokens": 212, "service_tier": "standard"}
        return self.line("assistant", message={"role": "assistant", "content": [block], "usage": usage})

    def call(self, step: int) -> tuple[str, dict[str, Any], str, bool]:
        path = f"{self.cwd}/{self.file()}"
        if step == 4 and self.random.random() < 0.15:
            return (
                "Bash",
                {"command": "pytest -q"},
                f"Exit code 1\n{self.source(40)}\nE   KeyError: '{self.symbol()}'",
                True,
            )
        if step in (4, 9):
            return "Bash", {"command": "pytest -q 2>&1 | tail -20"}, "." * 70 + "\n70 passed in 1.20s", False
        if step in (5, 6, 7):
            return (
                "Edit",
                {"file_path": path, "old_string": self.source(6), "new_string": self.source(9)},
                "Updated.",
                False,
            )
        if step in (2, 10):
            return "Bash", {"command": f"git diff -- {self.file()} && git status -s"}, self.source(60), False
        return "Read", {"file_path": path}, self.source(self.random.randrange(40, 230)), False

    def lines(self, turns: int) -> Iterator[dict[str, Any]]:
        for _ in range(turns):
            yield self.line("user", message={"role": "user", "content": f"Can you fix {self.file()}? {self.prose(1)}"})
            for step in range(CALLS_IN_A_TURN):
                name, arguments, output, failed = self.call(step)
                call_id = f"toolu_{self.new_id()}"
                if step % 3 == 0:
                    yield self.assistant({"type": "thinking", "thinking": self.prose(4), "signature": "c2ln" * 150})
                    yield self.assistant({"type": "text", "text": self.prose(2)})
                yield self.assistant({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
                yield self.line("progress", data={"type": "hook_progress", "hookEvent": "PostToolUse"})
                result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
                yield self.line("user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": output})
            yield self.assistant({"type": "text", "text": self.prose(8)})
            yield self.line("system", subtype="turn_duration", durationMs=61000)
            yield {"type": "file-history-snapshot", "messageId": self.new_id(), "snapshot": {}}


def _source_lines() -> list[str]:
    pick = random.Random(0).choice
    shapes = [
        "def {v}_{n}({n}, key=None):",
        '    {n} = {v}_{n}(rows["{n}"], limit=20)',
        "    if not {n}.is_valid():",
        '        raise ValueError(f"cannot {v} the {n}: {{{n}.id}}")',
        "    return sorted({n}s, key=lambda {n}: {n}.departure)",
        "    # Every {n} is checked before we {v} it.",
    ]
    return [pick(shapes).format(v=pick(VERBS), n=pick(NOUNS)) for _ in range(5000)]


SOURCE_LINES = _source_lines()


def write_session(folder: Path, number: int, turns: int = TURNS) -> int:
    """Returns its size."""
    folder.mkdir(parents=True, exist_ok=True)
    session = SessionWriter(number)
    lines = (json.dumps(line, separators=(",", ":")) + "\n" for line in session.lines(turns))
    return (folder / f"{session.id}.jsonl").write_text("".join(lines))


def write_backlog(folder: Path, megabytes: int) -> Path:
    number = size = 0
    while size < megabytes * 1_000_000:
        number, size = number + 1, size + write_session(folder, number)
    return folder


def write_entries(folder: Path, count: int) -> Path:
    """A memory folder as Claude Code keeps it, with its index."""
    folder.mkdir(parents=True)
    writer, lines = SessionWriter(0), []
    for number in range(count):
        verb, noun = writer.random.choice(VERBS), writer.random.choice(NOUNS)
        rule = f"Always {verb} the {noun} of route{number} first."
        head = f"---\nname: {verb}-{noun}-{number}\ndescription: {rule}\nmetadata:\n  type: feedback\n---\n"
        body = f"reminder: {rule}\nkeywords: route{number}, {verb} {noun}\n\n**Why:** On 2026-03-01: {writer.prose(2)}"
        (folder / f"feedback_{number}.md").write_text(f"{head}\n{body}\n")
        lines.append(f"- [Route {number}](feedback_{number}.md) — {rule}\n")
    (folder / "MEMORY.md").write_text("".join(lines), "utf-8")
    return folder


def write_rules(folder: Path, count: int) -> Path:
    """Sessions of one project, in which each prompt gives a rule of its own. Half of them hold at once."""
    folder.mkdir(parents=True)
    shapes = [
        "From now on, always {verb} the {noun} of {name} before you commit.",
        "Never {verb} a {noun} in {name} without asking me first.",
        "No, don't {verb} the {name} {noun} by hand, use the {name} script.",
        "We prefer to {verb} each {noun} of {name} in {technology}.",
    ]
    for first in range(0, count, RULES_IN_A_SESSION):
        session, lines = SessionWriter(7 * first), []
        pick = session.random.choice
        for number in range(first, min(count, first + RULES_IN_A_SESSION)):
            words = {"verb": pick(VERBS), "noun": pick(NOUNS), "technology": pick(TECHNOLOGIES)}
            rule = shapes[number % len(shapes)].format(name=f"route{number}", **words)
            lines.append(session.line("user", message={"role": "user", "content": rule}))
            lines.append(session.assistant({"type": "text", "text": f"You're right. {session.prose(2)}"}))
        (folder / f"{session.id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def write_repeats(folder: Path, count: int) -> Path:
    """Sessions of one project, each of which gives the same rule."""
    folder.mkdir(parents=True)
    for number in range(count):
        session = SessionWriter(7 * number)
        rule = session.line("user", message={"role": "user", "content": "From now on, use pnpm instead of npm."})
        lines = [rule, session.assistant({"type": "text", "text": session.prose(2)})]
        (folder / f"{session.id}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
