"""The turns of one Claude Code session that goes on as long as is wanted."""

import json
import tempfile
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from typing import Any

from copies import Original
from generate import SessionWriter

Line = dict[str, Any]


def turns(real: Path | None) -> Iterator[str]:
    """Each turn as lines of a transcript. With a folder of `real` ones, they follow each other under new ids."""
    turn: list[Line] = []
    has_prompt = False
    for line in _real_lines(real) if real else _generated_lines():
        if _is_prompt(line) and has_prompt:
            yield "".join(json.dumps(earlier, separators=(",", ":")) + "\n" for earlier in turn)
            turn = []
        has_prompt = has_prompt or _is_prompt(line)
        turn.append(line)


def _is_prompt(line: Line) -> bool:
    if line.get("type") != "user" or line.get("isMeta") or line.get("isSidechain"):
        return False
    content = line["message"]["content"]
    text = content if isinstance(content, str) else content[0].get("text", "")
    return bool(text) and not text.startswith(("<", "[Request interrupted"))


def _generated_lines() -> Iterator[Line]:
    writer = SessionWriter(0)
    while True:
        yield from writer.lines(1)


def _real_lines(folder: Path) -> Iterator[Line]:
    originals = [Original(path) for path in sorted(folder.rglob("*.jsonl")) if b'"parentUuid"' in path.read_bytes()]
    if not originals:
        raise SystemExit(f"{folder} holds no transcript of Claude Code.")
    session, start = str(uuid.UUID(int=1)), datetime(2026, 1, 1, tzinfo=UTC)
    for number, original in zip(count(), cycle(originals)):
        with tempfile.TemporaryDirectory() as scratch:
            original.write_copy(Path(scratch), number, start)
            text = next(Path(scratch).iterdir()).read_text("utf-8")
        lines = [json.loads(line) for line in text.split("\n") if line]
        start = max(datetime.fromisoformat(line["timestamp"]) for line in lines if "timestamp" in line)
        start += timedelta(minutes=1)
        for line in lines:
            line["sessionId"] = session
            if line.get("parentUuid", "") is None:  # a second line without a parent would be a rewind to the start
                line["parentUuid"] = str(uuid.UUID(int=2 + number))
            yield line
