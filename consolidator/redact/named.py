"""Tries each way in which a text can give a name its value."""

from consolidator.redact import assignments
from consolidator.redact.names import MAYBE_SECRET, PASSWORD, Name, has_odd_word_near
from consolidator.redact.spans import Span

_OVERLAP = 200


def find(text: str, lowered: str, names: list[Name]) -> list[Span]:
    spans: list[Span] = []
    done = 0
    for name in names:
        if name.start < done:
            continue
        found, read_up_to = assignments.find(text, lowered, name)
        if not found and (name.kind == PASSWORD or has_odd_word_near(text, name)):
            from consolidator.redact import layouts, prose

            found = prose.find(text, lowered, name) or layouts.find(text, lowered, name)
        spans += found
        # A harmless value may hold the next assignment, as in a query string, but a long one is read only once.
        done = max(done, read_up_to if found else read_up_to - _OVERLAP)
    if "\n" in text and any(name.kind != MAYBE_SECRET for name in names):
        from consolidator.redact import tables

        spans += tables.find(text, names)
    return spans
