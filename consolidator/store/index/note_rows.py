"""Reads a note as the index keeps it. Not with msgspec, which writes it: every search would wait for that import."""

import json
from pathlib import Path

from consolidator.model import Evidence, Note


def decode_note(data: str, memory: Path = Path()) -> Note:
    fields = json.loads(data)
    fields["path"], fields["evidence"] = memory / fields["path"], [Evidence(**cited) for cited in fields["evidence"]]
    return Note(**fields)
