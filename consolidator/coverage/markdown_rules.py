"""Splits a managed rule file into statements, and says of each whether it is in force.

Whatever is doubtful counts as not in force: a rule that is wrongly retired is lost, one that is kept costs a line.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from consolidator.language.lexicon import any_of, says
from consolidator.language.pasted import CODE, FENCE, line_kinds
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten

Force = Literal["binding", "narrowed", "forbidden", "withdrawn"]
"""`forbidden` stands in a list of things not to do."""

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
    text: str
    """As it stands in the source."""
    force: Force
    condition: str = ""
    """What narrows it."""


@dataclass(eq=False)
class _Item:
    start: int
    end: int
    indent: int
    """-1 for a paragraph."""
    headings: tuple[str, ...]
    inert: bool = False
    """In a code block, a quotation or a table."""
    parents: list["_Item"] = field(default_factory=list)


def in_markdown(text: str) -> list[Statement]:
    head = re.match(r"---\n((?:.*\n)*?)---\n", text)
    visible = re.sub(r"[^\n]", " ", head[0]) + text[head.end() :] if head else text
    visible = _HIDDEN.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), visible)
    items = _items(visible)

    def words_of(item: _Item) -> str:
        return flatten(
            _BULLET.sub("", visible[item.start : item.end], 1) if item.indent >= 0 else visible[item.start : item.end]
        )

    whole, condition = _whole_file(head[1] if head else "")
    statements = []
    for index, item in enumerate(items):
        children = [other for other in items[index + 1 : index + 30] if item in other.parents and item.indent >= 0]
        last = index + len(children)
        notices = [
            words_of(other)
            for other in items[max(0, index - 200) : index]
            if other.indent < 0 and other.headings == item.headings[: len(other.headings)]
        ]
        parents = [words_of(parent) for parent in item.parents]
        # A paragraph that merely precedes a list does not introduce it, unless it withdraws something.
        parents = [text for text in parents if not text.endswith((".", "。")) or says("withdrawn", text)]
        leads = [*item.headings, *parents, *(n for n in notices if says("refers_ahead", n) and _restricts(n))]
        afterwards = [words_of(other) for other in items[last + 1 : last + 30] if other.headings == item.headings]
        remarks = [
            r for at, r in enumerate(afterwards) if (not at and says("refers_back", r)) or _ABOUT_THE_LIST.search(r)
        ]
        remarks += [r for r in afterwards[:1] if _EXCEPTION.match(r)]
        force, why = _force(leads, [*remarks, *map(words_of, children)])
        is_marked_bad = words_of(item).startswith(("❌", "✗", "×", "🚫"))
        force = "withdrawn" if item.inert or is_marked_bad or whole == "withdrawn" else force
        if force == "binding" and whole == "narrowed":
            force, why = whole, condition
        if children:  # alone, the first line of a list may say more than the list does
            statements.append(Statement(text[item.start : children[-1].end].strip(), force, why))
            force = "narrowed" if force == "binding" and words_of(item).endswith((":", "：")) else force
        statements.append(Statement(text[item.start : item.end].strip(), force, why))
    return statements


def _restricts(notice: str) -> bool:
    return says("withdrawn", notice) or says("narrowing", notice) or notice.endswith((":", "："))


def _force(leads: list[str], remarks: list[str]) -> tuple[Force, str]:
    if any(says("withdrawn", words) for words in leads + remarks):
        return "withdrawn", ""
    # Under `Never:`, `Push to main` means the opposite of what it says.
    if any(_FORBIDDING_LEAD.search(lead) and not _TWO_SIDED_LEAD.search(lead) for lead in leads):
        return "forbidden", ""
    for lead in leads:
        if says("narrowing", lead) or (says("condition", lead) and not _NEUTRAL_LEAD.match(lead)):
            return "narrowed", lead
    return next((("narrowed", remark) for remark in remarks if says("narrowing", remark)), ("binding", ""))


def _whole_file(head: str) -> tuple[Force, str]:
    """A skill reaches the agent only when its frontmatter says so."""
    if re.search(r"(?im)^(?:disable-model-invocation|deprecated): *true|^enabled: *false", head):
        return "withdrawn", ""
    for line in head.split("\n"):
        key, _, value = line.partition(":")
        if key in ("description", "status") and says("withdrawn", value):
            return "withdrawn", ""
        is_local = re.search(r"\w/(?:\w+/|\*|\s|$|[^\x00-\x7f])|\*\.\w", value) or says("narrowing", value)
        if key in ("paths", "globs") or (key != "name" and is_local):
            return "narrowed", value.strip()
    return "binding", ""


def _items(text: str) -> list[_Item]:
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
            level = len(heading[1]) if heading and heading[1] else 2 if is_underlined else 7
            # Bold lines have no levels, so a withdrawal among them holds until a real heading.
            outer = [known for known in headings if known[0] < level or (level == 7 and says("withdrawn", known[1]))]
            headings = [*outer, (level, stripped.lstrip("# "))]
            is_open = False
        elif is_open and not bullet and not stripped.startswith("|"):
            items[-1].end = position - 1
        else:
            item = _Item(start, position - 1, len(bullet[1]) if bullet else -1, tuple(title for _, title in headings))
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
