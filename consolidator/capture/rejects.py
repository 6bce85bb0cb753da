"""Keeps what could not be read of a spool file, for the user to mend."""

import filecmp
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from consolidator.capture.ignore import DROPPED
from consolidator.capture.lines import MAX_LINE_BYTES
from consolidator.capture.secrets import drop_blocks, redact
from consolidator.text.files import decode, sync
from consolidator.text.prose import digest


def set_aside(file: Path, bad_lines: list[int], folder: Path, withholds: Callable[[str], bool]) -> Path:
    """Copies the bad lines to `folder`, redacted, since another program may have spooled them raw."""

    def safe(text: str) -> bytes:
        if withholds(text):
            text = re.split(r'"(?:tool|text)"', text)[0][:500].rstrip() + f" {DROPPED}\n"
        return redact(drop_blocks(text)).encode(errors="surrogateescape")

    folder.mkdir(exist_ok=True)
    wanted, number, partial = set(bad_lines), 1, folder / ".partial"
    with file.open("rb") as source, partial.open("wb") as target:
        # One bad record that spans lines, or that is in UTF-16, can only be kept whole.
        head = source.read(MAX_LINE_BYTES)
        if len(head) < MAX_LINE_BYTES:
            lines = decode(head).split("\n")
            whole = len(lines) > 1 and lines[0].strip() in ("{", "[")
            records = ["\n".join(lines)] if whole else [line for at, line in enumerate(lines, 1) if at in wanted]
            target.writelines(safe(f"{record}\n") for record in records)
        else:
            source.seek(0)
            while piece := source.readline(MAX_LINE_BYTES):
                target.write(safe(piece.decode(errors="surrogateescape")) if number in wanted else b"")
                number += piece.endswith(b"\n")
    sync(partial)
    kept = folder / redact(file.name)
    if kept.exists() and not filecmp.cmp(kept, partial, shallow=False):
        kept = kept.with_stem(f"{kept.stem}-{digest(file.stat().st_mtime_ns)[:8]}")
    os.replace(partial, kept)
    sync(folder)
    return kept


def purge(folder: Path, session: str) -> None:
    """Removes the kept lines of a session."""
    mark = json.dumps(session, ensure_ascii=False).encode()
    for file in folder.glob("*"):
        if mark in (data := file.read_bytes()):
            is_one_record = data.partition(b"\n")[0].strip() in (b"{", b"[")
            file.write_bytes(
                b"" if is_one_record else b"".join(line for line in data.splitlines(True) if mark not in line)
            )
