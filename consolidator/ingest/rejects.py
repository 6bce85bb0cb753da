"""Keeps what could not be read of a spool file, for the user to mend."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from consolidator.files.atomic import write_atomically
from consolidator.files.disk import sync
from consolidator.files.limits import MAX_LINE_BYTES
from consolidator.files.text import decode
from consolidator.privacy.ignore import DROPPED
from consolidator.redact import drop_blocks, redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_KEPT_OF_A_HUGE_LINE = 100_000
_STRING = lazy(r'"((?:[^"\\\n]++|\\.)*+)"?')


def set_aside(file: Path, bad_lines: list[int], folder: Path, withholds: Callable[[str], bool]) -> Path:
    """Copies the bad lines to `folder`, redacted, since another program may have spooled them raw."""

    def safe(text: str) -> bytes:
        if withholds(text):
            text = re.split(r'"(?:tool|text)"', text)[0][:500].rstrip() + f" {DROPPED}\n"
        return redact(drop_blocks(_STRING.sub(_safe_string, text))).encode(errors="surrogateescape")

    def content() -> Iterator[bytes]:
        return map(safe, _records(_bad_lines(file, set(bad_lines))))

    folder.mkdir(exist_ok=True)
    kept = folder / redact(file.name)
    if kept.exists() and not _holds(kept, content()):
        kept = kept.with_stem(f"{kept.stem}-{digest(file.stat().st_mtime_ns)[:8]}")
    write_atomically(kept, content())
    sync(folder)  # the spool file is removed next
    return kept


def _holds(path: Path, chunks: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(chunk)) == chunk for chunk in chunks) and not file.read(1)


def _bad_lines(file: Path, wanted: set[int]) -> Iterator[str]:
    with file.open("rb") as source:
        # One bad record that spans lines, or that is in UTF-16, can only be kept whole.
        head = source.read(MAX_LINE_BYTES)
        if len(head) < MAX_LINE_BYTES:
            text = decode(head)
            if text.lstrip().partition("\n")[0].strip() in ("{", "["):
                yield f"{text}\n"
            else:
                yield from (f"{line}\n" for at, line in enumerate(text.split("\n"), 1) if at in wanted)
            return
        source.seek(0)
        for number, line in enumerate(iter(lambda: source.readline(MAX_LINE_BYTES), b""), 1):
            if len(line) == MAX_LINE_BYTES:
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = source.readline(_KEPT_OF_A_HUGE_LINE)
                # Cut between words, as half a secret would not be recognised.
                line = line[:_KEPT_OF_A_HUGE_LINE].rpartition(b" ")[0] + " […]\n".encode()
            if number in wanted:
                yield line.decode(errors="surrogateescape")


def _records(lines: Iterable[str]) -> Iterator[str]:
    """A line that opens no object goes with the one before it, since a secret may span them."""
    record: list[str] = []
    for line in lines:
        if record and line.startswith("{"):
            yield "".join(record)
            record = []
        record.append(line)
    yield "".join(record)


def _safe_string(written: re.Match[str]) -> str:
    """Escapes hide a secret's surroundings, so a JSON string is judged by what it stands for."""
    try:
        text = json.loads(f'"{written[1]}"', strict=False) if "\\" in written[1] else ""
    except ValueError:
        return written[0]
    safe = redact(drop_blocks(text))
    return written[0] if safe == text else json.dumps(safe)
