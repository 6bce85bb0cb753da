"""Reads any Markdown file of a memory folder as a note."""

from pathlib import Path

from consolidator.language.dates import ISO_DATE
from consolidator.model import INDEX_KIND, MAX_REMINDER, Evidence, Note
from consolidator.moments.timing import timing_of
from consolidator.notes import frontmatter
from consolidator.notes.entry import stated_wording
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import outside_code
from consolidator.notes.memory_index import INDEX, RETIRED_INDEX, own_text
from consolidator.notes.pages.kinds import KINDS
from consolidator.notes.retirement import PROPOSED
from consolidator.text.patterns import lazy
from consolidator.text.prose import sentences, shorten
from consolidator.text.unicode import printable

_PREFIXED = lazy(r"(feedback|project|reference|user)[_-]")


def is_note(path: Path) -> bool:
    return path.suffix.lower() == ".md" and path.name not in (INDEX, RETIRED_INDEX)


def parse_note(path: Path, scope: str, text: str) -> Note:
    document = frontmatter.parse(printable(text))

    def field(key: str) -> str:
        return printable(document.text(key)).strip() if key in document.fields else ""

    prefix = _PREFIXED.match(path.name)
    note = Note(path, scope, field("type").lower() or (prefix[1] if prefix else "note"), body=document.body)
    note.is_page = note.kind in KINDS
    note.id, note.session = field("id"), field("session")
    note.name = field("name") or printable(path.stem)
    note.title = field("title") or note.name
    note.description = field("description") or _first_line(document.body)
    note.entities = [printable(entity) for entity in document.items("entities")]
    wording = stated_wording(document)
    note.reminder, note.keywords, note.triggers = printable(wording.reminder), wording.keywords, wording.triggers
    # Few entries in the wild state a reminder. A proposal without one needs words instead.
    if note.kind == "feedback" and not note.reminder and path.parent.name != PROPOSED:
        note.reminder = _fallback(note.description)
    if note.kind == "feedback":
        note.when = wording.when
        note.moments = timing_of(note).moments
    dated = ISO_DATE.search(field("date")) or ISO_DATE.search(document.body)
    note.date = dated[0] if dated else ""
    note.evidence = [
        Evidence(quote.quote, quote.session, quote.date or note.date)
        for quote in quotes_in(document.body)
        if quote.session or (quote.date and not note.is_page)
    ]
    return note


def parse_index(path: Path, scope: str, text: str) -> Note | None:
    """The facts that a `MEMORY.md` holds itself, for search. It is never an entry, whatever it says."""
    body = own_text(frontmatter.parse(printable(text)).body, path)
    if not body:
        return None
    heading = next((line[2:].strip() for line in outside_code(body) if line.startswith("# ")), "")
    title = f"{shorten(heading, 100)} ({INDEX})" if heading else INDEX
    return Note(path, scope, INDEX_KIND, name=path.stem, title=title, body=body)


def _first_line(body: str) -> str:
    return shorten(next((line.lstrip("#> ") for line in outside_code(body) if line), ""), 200)


def _fallback(description: str) -> str:
    return description if len(description) <= MAX_REMINDER else shorten(sentences(description)[0], MAX_REMINDER)
