"""The rules for every write. `path` needs no text, and is in `paths.py`."""

from consolidator.files.text import read_text
from consolidator.gate.subject import Rule, Subject
from consolidator.language.dates import impossible_date_in, relative_date_in
from consolidator.language.wordlists import word_list
from consolidator.model import Evidence
from consolidator.notes import frontmatter
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import CODE_SPAN, LINK_TARGET, linked_paths, outside_code, unescape
from consolidator.redact import REDACTED, find_secrets
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

MAX_ENTRY_BYTES = 50_000
_NOT_PROSE = lazy(r"<!--.{0,2000}?-->|https?://\S+")
_INCIDENT = lazy(rf"(?i)\W{{0,4}}(?:{'|'.join(word_list('incident_labels'))})\W{{0,4}}[:：]")


def secret(subject: Subject) -> str | None:
    advice = "holds what looks like a credential. Remove it, or say where it is kept instead."
    if subject.before is None and find_secrets(subject.path.name):
        return f"The file's name {advice}"
    # The whole text is searched, because a value and the name that gives it away may be on different lines.
    text, added = subject.text, set(subject.added)
    if not added:
        return None
    lines = text.split("\n")
    for start, end in sorted(find_secrets(text)):
        number = text.count("\n", 0, start)
        is_new = not added.isdisjoint(lines[number : number + 1 + text.count("\n", start, end)])
        if is_new and not _only_lists_an_entry(subject, text[start:end]):
            return f"Line {number + 1} {advice}"
    return None


def _only_lists_an_entry(subject: Subject, value: str) -> bool:
    """An index line adds nothing if its entry already holds the value, as one from an earlier release may."""
    if subject.note is not None:
        return False
    listed = (path for path in linked_paths("\n".join(subject.added), subject.path) if path.is_file())
    return any(value.rstrip(".") in (read_text(path) or "") for path in listed if path.parent == subject.path.parent)


def format_(subject: Subject) -> str | None:
    if subject.note is None:
        return None
    document, added = subject.document, set(subject.added)
    if not subject.is_page and len("\n".join(subject.added).encode(errors="replace")) > MAX_ENTRY_BYTES:
        return f"The entry is over {MAX_ENTRY_BYTES:,} bytes. Keep one lesson in each entry, and shorten it."
    if any(line.lstrip().startswith("oneline_summary:") for line in added.intersection(outside_code(subject.text))):
        return "`oneline_summary:` is obsolete. Write a `reminder:` line in the body instead."
    if subject.before is None and subject.text.startswith("---") and not document.head:
        return "The frontmatter does not read as `key: value` lines between two `---` lines. Close or mend it."
    if subject.before is None and document.head and frontmatter.parse(document.body).fields:
        return "The file has two frontmatter blocks. Merge them into one."
    for line in document.head.split("\n"):
        field = frontmatter.KEY_LINE.match(line.rstrip()) if line in added else None
        if field and frontmatter.yaml_would_misread(field[3] or ""):
            return f"`{field[2]}` would not read back as written. Put its whole value in double quotes."
    return None


def date(subject: Subject) -> str | None:
    if subject.path.suffix != ".md":
        return None
    for line in _own_prose(subject):
        if phrase := relative_date_in(line):
            return f"“{phrase}” will mean nothing later. Write the date as YYYY-MM-DD."
        if impossible := impossible_date_in(line):
            return f"{impossible} is not a date. Write the real one as YYYY-MM-DD."
    if subject.note and not subject.note.date:
        lines = [line for line in subject.added if line.startswith(">") or _INCIDENT.match(line)]
        if lines:
            return "The incident or quote has no date. Say when it happened, as in `**Why:** On 2026-03-01 ...`."
    return None


def _own_prose(subject: Subject) -> list[str]:
    """The added lines, less block quotes and code."""
    added, document = set(subject.added), subject.document
    lines = [line for line in outside_code(document.body) if line in added and not line.lstrip().startswith(">")]
    lines = [line for line in lines if not line.startswith(("keywords:", "triggers:"))]
    for line in added.intersection(document.head.split("\n")):
        field = frontmatter.KEY_LINE.match(line.rstrip())
        if field and field[2] in ("title", "description", "date", "reminder"):
            lines.append(document.text(field[2]))
    return [_NOT_PROSE.sub(" ", LINK_TARGET.sub("", CODE_SPAN.sub(" ", line))) for line in lines]


def new_quotes(subject: Subject) -> list[Evidence]:
    """The quotes that this write adds, each with the session that it cites, if any."""
    if subject.note is None:
        return []
    added = {unescape(line[1:].strip()) for line in subject.added if line.startswith(">")}
    if not added:
        return []
    return [
        Evidence(line, quote.session or subject.note.session, quote.date)
        for quote in quotes_in(subject.document.body)
        for line in quote.quote.split("\n")
        if line in added
    ]


def pieces_of(quote: str) -> list[str]:
    """A quote may leave words out, and says so with `…`."""
    return [piece.strip() for piece in quote.replace(REDACTED, "…").split("…") if piece.strip()]


def evidence(subject: Subject) -> str | None:
    for quote in new_quotes(subject):
        if quote.session and not subject.context.was_said(quote.session, pieces_of(quote.quote), by_user=False):
            return f"Session {quote.session} does not hold “{shorten(quote.quote, 60)}”. Quote it word for word."
    return None


def forgotten(subject: Subject) -> str | None:
    note = subject.note
    is_mined = subject.author == "extractor" and subject.before is None
    if is_mined and note and note.id and subject.context.is_forgotten(note.scope, note.id):
        return (
            "The user deleted, rejected or undid this note, so it is not made again. Only the user can bring it back."
        )
    return None


RULES_FOR_ALL: dict[str, Rule] = {
    "secret": secret,
    "format": format_,
    "date": date,
    "evidence": evidence,
    "forgotten": forgotten,
}
