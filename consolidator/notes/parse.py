"""Reads any Markdown file of a memory folder as a note."""

import re
from pathlib import Path

from consolidator.extract.dates import ISO_DATE
from consolidator.model import PAGE_KINDS, Evidence, Note
from consolidator.notes import frontmatter
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import outside_code, unescape
from consolidator.text.prose import shorten
from consolidator.text.unicode import printable

INDEX = "MEMORY.md"
RETIRED_INDEX = "OLD-MEMORY.md"
_PREFIXED = re.compile(r"(feedback|project|reference|user)[_-]")


def is_note(path: Path) -> bool:
    return path.suffix.lower() == ".md" and path.name not in (INDEX, RETIRED_INDEX)


def parse_note(path: Path, scope: str, text: str) -> Note:
    document = frontmatter.parse(printable(text))

    def field(key: str) -> str:
        return printable(document.text(key))

    lines = [line for line in outside_code(document.body) if line.strip()]
    heading = next((unescape(line[2:].strip()) for line in lines[:3] if line.startswith("# ")), "")
    prefix = _PREFIXED.match(path.name)
    note = Note(path, scope, field("type").lower() or (prefix[1] if prefix else "note"), body=document.body)
    note.id, note.session = field("id"), field("session")
    note.name = field("name") or printable(path.stem)
    note.title = field("title") or field("name") or heading or note.name
    note.description = field("description") or shorten(lines[0].lstrip("#> ") if lines else "", 200)
    note.entities = [printable(entity) for entity in document.items("entities")]
    dated = ISO_DATE.search(field("date")) or ISO_DATE.search(document.body)
    note.date = dated[0] if dated else ""
    note.evidence = [
        Evidence(quote.quote, quote.session, quote.date or note.date)
        for quote in quotes_in(document.body)
        if quote.session or (quote.date and note.kind not in PAGE_KINDS)
    ]
    return note
