"""Tells a conflict that git left in a note from one that the note only shows as an example."""

from consolidator.files.conflict_markers import is_marker
from consolidator.notes.markdown import outside_code


def has_conflict(text: str) -> bool:
    return ("<<<<<<< " in text or ">>>>>>> " in text) and any(map(is_marker, outside_code(text)))
