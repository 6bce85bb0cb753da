"""Saves an extraction part of the way through a long session, so that one more turn costs only that turn."""

from binascii import crc32
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, get_origin

import msgspec

import consolidator
from consolidator.extract.extractor import Extraction
from consolidator.extract.facts import Checkpoint, SessionFacts
from consolidator.model import Session
from consolidator.observations import Observation
from consolidator.text.prose import digest

LEAST_EVENTS = 300
"""A shorter session is extracted again from its start, which is quick enough."""
_PACKAGES_THAT_EXTRACT = ("extract", "language", "moments", "privacy", "redact", "text", "tool_calls")


Extracted = tuple[SessionFacts | None, Checkpoint | None]


def extract_from(extraction: Extraction, observations: Iterable[Observation], last_turn: str) -> Extracted:
    """The facts, and a new checkpoint if the session is long and the observations cross the time `last_turn`.

    That is the time of the last prompt. The checkpoint lies just before it, since that turn may yet change.
    """
    checkpoint, through = None, ""
    for observation in observations:
        begins_last_turn = through != "" and through < last_turn <= observation.time
        if begins_last_turn and extraction.counts.total() >= LEAST_EVENTS:
            checkpoint = checkpoint_of(extraction, through)
        extraction.see(observation)
        through = observation.time
    return extraction.result(), checkpoint


def checkpoint_of(extraction: Extraction, through: str) -> Checkpoint:
    """`through` is the time of the last observation that the extraction has seen."""
    state = msgspec.msgpack.encode(extraction)
    return Checkpoint(through, _basis(extraction.session, state), state)


def restore(checkpoint: Checkpoint, session: Session) -> Extraction | None:
    """None if the checkpoint is garbled, or the program or the session's checkout has changed since."""
    if checkpoint.basis != _basis(session, checkpoint.state):
        return None
    try:
        extraction = msgspec.msgpack.decode(checkpoint.state, type=Extraction, strict=False, dec_hook=_as_counter)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    extraction.session = session
    return extraction


def _as_counter(wanted: Any, value: Any) -> Counter[str]:
    if get_origin(wanted) is not Counter or not isinstance(value, dict):
        raise TypeError(f"{wanted} cannot be restored")
    return Counter(value)


def _basis(session: Session, state: bytes) -> str:
    """With a checksum of the state, since a changed letter in it would still decode, and reach the pages."""
    return digest(consolidator.BUILD_ID, _program(), session.cwd, session.root, session.folder, crc32(state))


@cache
def _program() -> str:
    """Identifies the installed code. The version alone would miss an upgrade from one commit to another."""
    top = Path(consolidator.__file__).parent
    files = [file for name in _PACKAGES_THAT_EXTRACT for file in (top / name).rglob("*.*") if file.suffix != ".pyc"]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in map(Path.stat, files))
    return digest(consolidator.__version__, stamps)
