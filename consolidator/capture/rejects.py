"""Keeps what could not be read of a spool file, for the user to mend."""

import filecmp
import os
from pathlib import Path

from consolidator.capture.lines import MAX_LINE_BYTES
from consolidator.capture.secrets import drop_blocks, redact
from consolidator.text.files import decode, sync
from consolidator.text.prose import digest


def set_aside(file: Path, bad_lines: list[int], folder: Path) -> Path:
    """Copies the bad lines to `folder`, redacted, since another program may have spooled them raw."""
    folder.mkdir(exist_ok=True)
    wanted, number, partial = set(bad_lines), 1, folder / ".partial"
    with file.open("rb") as source, partial.open("wb") as target:
        # One bad record that spans lines, or that is in UTF-16, can only be kept whole.
        head = source.read(MAX_LINE_BYTES)
        if len(head) < MAX_LINE_BYTES:
            lines = decode(head).split("\n")
            whole = len(lines) > 1 and lines[0].strip() in ("{", "[")
            target.write(_safe("".join(f"{line}\n" for at, line in enumerate(lines, 1) if whole or at in wanted)))
        else:
            source.seek(0)
            while piece := source.readline(MAX_LINE_BYTES):
                target.write(_safe(piece.decode(errors="surrogateescape")) if number in wanted else b"")
                number += piece.endswith(b"\n")
    sync(partial)
    kept = folder / redact(file.name)
    if kept.exists() and not filecmp.cmp(kept, partial, shallow=False):
        kept = kept.with_stem(f"{kept.stem}-{digest(file.stat().st_mtime_ns)[:8]}")
    os.replace(partial, kept)
    sync(folder)
    return kept


def _safe(text: str) -> bytes:
    return redact(drop_blocks(text)).encode(errors="surrogateescape")
