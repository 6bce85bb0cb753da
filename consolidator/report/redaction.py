"""Keeps secrets and `<private>` spans out of the report. Hand edits and adopted notes have passed no gate."""

from dataclasses import replace
from functools import lru_cache

from consolidator.files.text import read_text
from consolidator.model import Note
from consolidator.notes.pages.base import is_as_generated
from consolidator.notes.parse import parse_note
from consolidator.redact import drop_blocks, redact
from consolidator.text.unicode import printable

# These two marks reverse the letters after them, so that a rule could read as what it does not say.
_NO_OVERRIDES = {0x202D: None, 0x202E: None}


@lru_cache(maxsize=8192)
def public_text(text: str) -> str:
    return redact(drop_blocks(printable(text).translate(_NO_OVERRIDES)))


def public_note(note: Note) -> Note:
    """The same object, unless it has private spans. Then it is read again: a span may enclose whole fields."""
    text = printable(_text_of(note))
    if text and "<private>" not in (text + note.description + note.body).lower():
        return note
    public = parse_note(note.path, note.scope, public_text(text))
    return replace(public, kind=note.kind, state=note.state, id=note.id, session=note.session)


def is_unedited(page: Note) -> bool:
    return is_as_generated(_text_of(page))


def _text_of(note: Note) -> str:
    try:
        return read_text(note.path) or ""
    except OSError:
        return ""
