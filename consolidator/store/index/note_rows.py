"""Reads a note as the index keeps it. Not with msgspec, which writes it: every search would wait for that import."""

import json
from pathlib import Path

from consolidator.model import Evidence, Note
from consolidator.notes.pages.kinds import KINDS

STORED_FIELDS = [name for name in Note.__slots__ if name != "is_page"]


def decode_note(data: str, memory: Path = Path()) -> Note:
    fields = json.loads(data)
    fields["path"] = memory / fields["path"]
    fields["evidence"] = [Evidence(**cited) for cited in fields["evidence"]]
    return Note(**fields, is_page=fields["kind"] in KINDS)
