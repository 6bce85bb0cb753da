"""The text of an entry that has taken in another, and what it remembers of that one."""

import re

from consolidator.notes import frontmatter
from consolidator.notes.entry import context_line, with_block
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import unescape
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_QUOTE_BLOCK = lazy(r"(?m)^\*\*(?:Why|Again):\*\* (On \S+ [a-z ]+ said:\n(?:>.*\n)+<!-- session: \S+ -->)\n{0,2}")
_FIELD_LINE = r"(?i:(?:[-*] )?\**(?:reminder|keywords|enforce|triggers)\**\s?[:：].*)|when: [a-z., ]+"
_STATUS_LABELS = "Needs words|Active because|Reviewed|Drafted by|Placement|Partially covered by"
_LINE_ABOUT_THE_ENTRY = lazy(
    rf"(?m)^(?:{_FIELD_LINE}|\*\*(?:{_STATUS_LABELS}):\*\* .*|\*\*Scope:\*\* (?:user|project), .*"
    r"|\*\*How to apply:\*\* Check it before `.*`\.)$\n?"
)
_OTHER_WORDING = lazy(r"(?m)^\*\*Context:\*\* Also worded as “(.*)”(?: <!-- of: \w+ -->)?$")
_MERGED_MARK = lazy(r"<!-- merged: ([0-9a-f ]+) -->")


def with_quotes_of(text: str, other: str) -> str:
    """The quotes of both in date order, where the first of its own stood."""
    text, other = text.rstrip("\n") + "\n", other + "\n"
    if not _QUOTE_BLOCK.search(other):
        return text
    blocks: dict[tuple[str, str, str], str] = {}
    for block in [*_QUOTE_BLOCK.findall(text), *_QUOTE_BLOCK.findall(other)]:
        said = next(iter(quotes_in(block)), None)
        blocks.setdefault((said.date, said.session, said.quote) if said else ("", "", block), block)
    first = _QUOTE_BLOCK.search(text)
    before = text[: first.start()] if first else text + "\n"
    after = _QUOTE_BLOCK.sub("", text[first.start() :]) if first else ""
    for key in sorted(blocks, key=lambda key: key[0]):
        before += f"**{'Again' if '**Why:**' in before else 'Why'}:** {blocks[key]}\n\n"
    return (before + after).rstrip("\n") + "\n"


def with_prose_of(text: str, other: str) -> str:
    """Adds whatever else the other entry says, but for the lines about its wording and state."""
    body = _QUOTE_BLOCK.sub("", frontmatter.parse(other).body + "\n")
    for paragraph in re.split(r"\n{2,}", _LINE_ABOUT_THE_ENTRY.sub("", body)):
        paragraph = paragraph.strip("\n")
        if paragraph.strip() and (paragraph.startswith("```") or f"\n{paragraph}\n" not in text):
            text = with_block(text, paragraph)
    return text


def with_other_wording(text: str, rule: str, session: str) -> str:
    """The line goes when `session`, in which the rule was so worded, is forgotten."""
    if rule in other_wordings(text):
        return text
    return with_block(text, context_line(f"Also worded as “{rule}”", session))


def other_wordings(text: str) -> list[str]:
    return [unescape(rule) for rule in _OTHER_WORDING.findall(text)]


def mark_of(name: str) -> str:
    """Stands for the id or path of an entry that was merged. A path may hold the user's words, and this does not."""
    return digest(name)[:12]


def with_merged_marks(text: str, *names: str) -> str:
    return with_block(text, f"<!-- merged: {' '.join(map(mark_of, names))} -->")


def merged_marks(text: str) -> list[str]:
    return [mark for marks in _MERGED_MARK.findall(text) for mark in marks.split()]
