"""Splits a rule file into statements, and says of each whether it is in force.

Whatever is doubtful counts as not in force: a rule that is wrongly retired is lost, one that is kept costs a line.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from consolidator.language.lexicon import any_of, says
from consolidator.language.pasted import CODE, FENCE, line_kinds
from consolidator.notes import frontmatter
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten

Force = Literal["binding", "narrowed", "forbidden", "withdrawn"]
"""`forbidden` stands in a list of things not to do."""

_BOLD_LEVEL = 7
_BULLET = lazy(r"(?<!\s)(\s*+)(?:[-*+•]\s+|・\s*|\d{1,3}[.)]\s+)(?:\[[ xX]\] )?")
_HEADING = lazy(r"(#{1,6})\s+(.*)|(\*\*[^*]{1,80}(?<![.。!])\*\*:?|【[^】]{1,20}】)\s*$")
_FORBIDDING_LEAD = lazy(any_of("forbidding_lead"), re.IGNORECASE)
_TWO_SIDED_LEAD = lazy(any_of("two_sided_lead"), re.IGNORECASE)
_HIDDEN = lazy(
    r"(?ms)<!--.*?(?:-->|\Z)|~~[^~]+~~|^\[[^\]\n]*\]: *(?:#|<>)[^\n]*"
    r"|<(del|s|strike|pre|example|(?:bad|wrong|old|deprecated)[\w-]*)(?:\s[^<>]*)?>.*?(?:</\1>|\Z)"
)
_ABOUT_THE_LIST = lazy(any_of("about_the_list"), re.IGNORECASE)
_NEUTRAL_LEAD = lazy(rf"\W*{any_of('holds_everywhere')}", re.IGNORECASE)
_EXCEPTION = lazy(rf"\W*{any_of('opens_an_exception')}", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """One paragraph, list item or hook message of a rule file."""

    text: str
    """As it stands in the source."""
    force: Force
    condition: str = ""
    """What narrows it, or the lead-in that forbids it."""


@dataclass(eq=False)
class _Item:
    """A paragraph or list item, by its place in the text."""

    document: str
    start: int
    end: int
    indent: int
    """-1 for a paragraph."""
    headings: tuple[str, ...]
    inert: bool = False
    """In a code block, a quotation or a table."""
    parents: list["_Item"] = field(default_factory=list)

    @cached_property
    def words(self) -> str:
        """Its text on one line, without the bullet."""
        text = self.document[self.start : self.end]
        return flatten(_BULLET.sub("", text, 1) if self.indent >= 0 else text)


def in_markdown(text: str, is_skill: bool = False) -> list[Statement]:
    """A skill's trigger narrows nothing here, since it is narrower than some entries and not than others."""
    document = frontmatter.parse(text)
    visible = re.sub(r"[^\n]", " ", document.head) + document.body
    items = _items(_HIDDEN.sub(_blanked, visible))
    file_force, file_condition = _whole_file(document, is_skill)
    statements = []
    for index, item in enumerate(items):
        children = [other for other in items[index + 1 : index + 30] if item in other.parents and item.indent >= 0]
        after = index + len(children) + 1
        leads = _leads(item, items[max(0, index - 200) : index])
        remarks = _remarks(item, items[after : after + 29]) + [child.words for child in children]
        force, why = _force(leads, remarks)
        if item.inert or item.words.startswith(("❌", "✗", "×", "🚫")) or file_force == "withdrawn":
            force = "withdrawn"
        elif force == "binding" and file_force == "narrowed":
            force, why = file_force, file_condition
        elif force == "forbidden" and file_force == "narrowed":
            # `forbidden` would hold everywhere, and only an item with its own negation can be read as `narrowed`.
            force, why = (file_force, file_condition) if says("negation", item.words) else ("withdrawn", "")
        if children:
            statements.append(Statement(text[item.start : children[-1].end].strip(), force, why))
            # Alone, the line that introduces a list may say more than it does with the list.
            if force == "binding" and item.words.endswith((":", "：")):
                force = "narrowed"
        statements.append(Statement(text[item.start : item.end].strip(), force, why))
    return statements


def _blanked(match: re.Match[str]) -> str:
    """Spaces in its place, so that every position in the text stays the same."""
    return re.sub(r"[^\n]", " ", match[0])


def _leads(item: _Item, earlier: list[_Item]) -> list[str]:
    """The text before an item that bears on it: its headings, what introduces it, and notices about what follows."""
    leads = list(item.headings)
    for parent in item.parents:
        # A paragraph that merely precedes a list does not introduce it, unless it withdraws something.
        if not parent.words.endswith((".", "。")) or says("withdrawn", parent.words):
            leads.append(parent.words)
    for other in earlier:
        is_paragraph_above = other.indent < 0 and other.headings == item.headings[: len(other.headings)]
        if is_paragraph_above and says("refers_ahead", other.words) and _restricts(other.words):
            leads.append(other.words)
    return leads


def _remarks(item: _Item, later: list[_Item]) -> list[str]:
    """The text after an item, in the same section, that speaks of it."""
    following = [other.words for other in later if other.headings == item.headings]
    remarks = [
        words
        for at, words in enumerate(following)
        if (at == 0 and says("refers_back", words)) or _ABOUT_THE_LIST.search(words)
    ]
    if following and _EXCEPTION.match(following[0]):
        remarks.append(following[0])
    return remarks


def _restricts(notice: str) -> bool:
    return says("withdrawn", notice) or says("narrowing", notice) or notice.endswith((":", "："))


def _force(leads: list[str], remarks: list[str]) -> tuple[Force, str]:
    if any(says("withdrawn", words) for words in leads + remarks):
        return "withdrawn", ""
    # Under `Never:`, `Push to main` means the opposite of what it says.
    for lead in leads:
        if _FORBIDDING_LEAD.search(lead) and not _TWO_SIDED_LEAD.search(lead):
            return "forbidden", lead
    for lead in leads:
        if says("narrowing", lead) or (says("condition", lead) and not _NEUTRAL_LEAD.match(lead)):
            return "narrowed", lead
    for remark in remarks:
        if says("narrowing", remark):
            return "narrowed", remark
    return "binding", ""


def _whole_file(document: frontmatter.Document, is_skill: bool) -> tuple[Force, str]:
    """A skill or a rule file reaches the agent only when its frontmatter says so."""
    if re.search(r"(?im)^(?:disable-model-invocation|deprecated): *['\"]?true|^enabled: *['\"]?false", document.head):
        return "withdrawn", ""
    if any(says("withdrawn", document.text(key)) for key in ("description", "status")):
        return "withdrawn", ""
    if is_skill:
        return "binding", ""
    for key in document.fields:
        value = document.text(key)
        is_local = re.search(r"\w/(?:\w+/|\*|\s|$|[^\x00-\x7f])|\*\.\w", value) or says("narrowing", value)
        if value and (key in ("paths", "globs") or (key != "name" and is_local)):
            return "narrowed", value
    return "binding", ""


def _items(text: str) -> list[_Item]:
    """Looser than CommonMark, as an agent reads it: `・` is a bullet, a bold line a heading, and tags hide no list."""
    items: list[_Item] = []
    headings: list[tuple[int, str]] = []
    position, is_open = 0, False
    lines = text.split("\n")
    for line, following, kind in zip(lines, [*lines[1:], ""], line_kinds(lines), strict=True):
        start, position, stripped = position, position + len(line) + 1, line.strip()
        heading, bullet = _HEADING.match(stripped), _BULLET.match(line)
        is_underlined = not is_open and not bullet and re.fullmatch(r"={3,}|-{3,}", following.strip())
        if kind == FENCE or (not heading and not re.search(r"\w", stripped)):
            is_open = False
        elif (heading or is_underlined or stripped.startswith("<summary>")) and kind != CODE:
            level = 2 if is_underlined else _BOLD_LEVEL
            if heading and heading[1]:
                level = len(heading[1])
            # Bold lines have no levels, so a withdrawal among them holds until a real heading.
            outer = [
                known
                for known in headings
                if known[0] < level or (level == _BOLD_LEVEL and says("withdrawn", known[1]))
            ]
            headings = [*outer, (level, stripped.lstrip("# "))]
            is_open = False
        elif is_open and not bullet and not stripped.startswith("|"):
            items[-1].end = position - 1
        else:
            indent = len(bullet[1]) if bullet else -1
            item = _Item(text, start, position - 1, indent, tuple(title for _, title in headings))
            item.inert = (
                kind == CODE or stripped.startswith((">", "|")) or (not bullet and line.startswith(("    ", "\t")))
            )
            item.parents = _parents(item, items, text)
            items.append(item)
            is_open = True
    return items


def _parents(item: _Item, earlier: list[_Item], text: str) -> list[_Item]:
    """The list items that it is nested in, and the paragraph that introduces it."""
    if not earlier or earlier[-1].headings != item.headings:
        return []
    previous = earlier[-1]
    if previous.indent < 0:
        introduces = item.indent >= 0 or text[previous.start : previous.end].rstrip(" *").endswith((":", "："))
        return [previous] if introduces else []
    return [parent for parent in (*previous.parents, previous) if parent.indent < item.indent]
