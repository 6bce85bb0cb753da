"""A quote in a note, with its date and the session that it comes from."""

from urllib.parse import quote, unquote

from consolidator.language.dates import ISO_DATE
from consolidator.model import Evidence
from consolidator.notes.markdown import blockquote, outside_code, unescape
from consolidator.text.patterns import lazy

_CITATION = lazy(r"<!-- session: (\S+) -->")


def cited(evidence: Evidence) -> str:
    """Goes under a line that gives the date."""
    return f"{blockquote(evidence.quote)}\n<!-- session: {quote(evidence.session, safe=':@/')} -->"


def cited_session(line: str) -> str:
    """Empty unless the line is the comment that `cited` puts under a quote."""
    citation = _CITATION.fullmatch(line)
    return unquote(citation[1]) if citation else ""


def quotes_in(body: str) -> list[Evidence]:
    """Each block quote. Its date is the last one written above it; `session` is empty if it cites none."""
    found: list[Evidence] = []
    date = ""
    lines: list[str] = []
    if ">" not in body:
        return found
    for line in [*outside_code(body), ""]:
        if line.startswith(">"):
            lines.append(unescape(line[1:].strip()))
            continue
        if any(lines):
            text = "\n".join(quoted for quoted in lines if quoted)
            found.append(Evidence(text, cited_session(line), date))
        lines = []
        if not line.startswith("<!--") and (dated := ISO_DATE.search(line)):
            date = dated[0]
    return found
