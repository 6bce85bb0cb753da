"""Says whose words each span of a prompt is. Only a person's own words may activate a rule or count as a repeat.

A user's turn also carries what they paste and what programs put there. In doubt, a span is not taken for their own:
that costs a proposal in `review`, while the opposite mistake lets a stranger's text give orders to every session.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from consolidator.language.lexicon import pattern, says
from consolidator.language.pasted import TEXT, line_kinds
from consolidator.language.speech import looks_like_output
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, sentences, weight

Source = Literal["own", "quoted", "pasted", "script", "imported", "rewound"]
"""`quoted` text is marked as somebody else's, by a fence, a tag or quotation marks, or is a program's output. `pasted`
text has no such mark, and is known by what stands around it."""

_SOURCE_BY_ORIGIN: dict[str, Source] = {"headless": "script", "imported": "imported", "rewound": "rewound"}
_OPENING = lazy(
    r"""(?mx) `[^`\n]{1,200}`(?!`) | <(?P<tag>[A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,400})?(?<!/)>
      | \[(?P<bracket>[A-Za-z][\w -]{1,40})\] | (?P<triple>\"\"\"|\'\'\'|```|~~~)
      | ^[ \t]{0,8}(?P<begin>[-=*#<\[ ]{2,40}(?i:begin|start)\b) | ^(?P<ruler>[-=_*]{3,200})[ \t]{0,8}$
      | (?P<quote>(?<!\w)"|[“「『«])"""
)
_END_LINE = lazy(r"(?im)^[-=*#<>\[ \t]{2,40}end\b.*")
_CLOSING_QUOTES = {'"': '"', "“": "”", "「": "」", "『": "』", "«": "»"}
_ATTACHMENT = lazy(r"^(?:\[(?i:image|document|pasted text)[^\]\n]{0,200}\] ?|\[[^\]\n]{1,300}\]\([^)\s]{1,300}\) ?)+")
_HEADING = lazy(r"#{1,4} \S")
_SHORTEST_WRAPPED = 20
_LONGEST_OWN_LEAD = 100


class Span(NamedTuple):
    """A sentence of a prompt, or a marked block."""

    text: str
    source: Source
    line: int


def spans_of(prompt: str, origin: str = "typed") -> list[Span]:
    """`origin` is how the whole prompt arrived."""
    spans = _spans(prompt)
    source = _SOURCE_BY_ORIGIN.get(origin)
    if source is None:
        return spans
    return [span._replace(source=source) if span.source == "own" or source == "rewound" else span for span in spans]


def source_of(quote: str, prompt: str, origin: str = "typed") -> Source:
    """A quote is the user's own only if every span that it touches is."""
    spans = spans_of(prompt, origin)
    wanted = _squeezed(quote).strip("…")
    if wanted in "".join(_squeezed(span.text) if span.source == "own" else "\0" for span in spans):
        return "own"
    start, position = "".join(_squeezed(span.text) for span in spans).find(wanted), 0
    for span in spans:
        position += len(_squeezed(span.text))
        if position > start and span.source != "own":
            return span.source
    return "pasted"


def _squeezed(text: str) -> str:
    return "".join(text.split())


@lru_cache(maxsize=256)
def _spans(prompt: str) -> list[Span]:
    spans = list(_marked_spans(prompt.replace("\xa0", " ")))
    spans = _with_introduced_pastes(spans)
    spans = _with_unintroduced_pastes(spans)
    return [_with_reported_speech(span) for span in spans]


def _marked_spans(prompt: str) -> Iterator[Span]:
    """The marked blocks whole, and the text between them sentence by sentence."""
    position = line = 0
    for start, end in [*_marked_blocks(prompt), (len(prompt), len(prompt))]:
        for offset, text in enumerate(prompt[position:start].split("\n")):
            continues_a_line = offset == 0 and position > 0
            if text.strip() and looks_like_output(_ATTACHMENT.sub("", text.lstrip() if continues_a_line else text)):
                yield Span(text, "quoted", line + offset)
            else:
                yield from (Span(sentence, "own", line + offset) for sentence in sentences(text))
        line += prompt.count("\n", position, start)
        if end > start:
            yield Span(prompt[start:end], "quoted", line)
        line += prompt.count("\n", start, end)
        position = end


def _marked_blocks(prompt: str) -> Iterator[tuple[int, int]]:
    fences = _fenced_blocks(prompt)
    position = 0
    missing: set[str] = set()  # closing marks that the rest of the prompt lacks, so that each is searched for once
    while opening := _OPENING.search(prompt, position):
        end = fences.get(opening.start()) or _end_of_block(prompt, opening, missing)
        if end and (not opening["quote"] or _is_a_quoted_passage(prompt, opening.start(), end)):
            yield opening.start(), end
        position = end or opening.end()


def _fenced_blocks(prompt: str) -> dict[int, int]:
    """Where each fenced block ends, by where its opening fence starts."""
    if "```" not in prompt and "~~~" not in prompt:
        return {}
    blocks: dict[int, int] = {}
    lines, position, start = prompt.split("\n"), 0, None
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        if kind == TEXT:
            start = None
        else:
            if start is None:
                start = position + len(line) - len(line.lstrip())
            blocks[start] = position + len(line)
        position += len(line) + 1
    return blocks


def _end_of_block(prompt: str, opening: re.Match[str], missing: set[str]) -> int:
    """0 if the mark opens no block."""

    def after(mark: str) -> int:
        found = -1 if mark in missing else prompt.find(mark, opening.end())
        if found < 0:
            missing.add(mark)
            return 0
        return found + len(mark)

    if tag := opening["tag"]:
        starts_line = not prompt[max(0, opening.start() - 20) : opening.start()].rpartition("\n")[2].strip()
        end = after(f"</{tag}")
        if not end:  # a wrapper whose end was cut off, or a tag that somebody writes about
            is_wrapper = prompt.startswith("\n", opening.end()) or "-" in tag or "_" in tag
            return len(prompt) if starts_line and is_wrapper else 0
        if not starts_line and weight(prompt[opening.end() : end - len(tag) - 2]) < _SHORTEST_WRAPPED:
            return 0
        return prompt.find(">", end, end + 400) + 1 or end
    if opening["bracket"]:
        return after(f"[/{opening['bracket']}]")
    if opening["triple"]:
        return after(opening["triple"]) or len(prompt)
    if opening["begin"]:
        end_line = _END_LINE.search(prompt, opening.end())
        return end_line.end() if end_line else len(prompt)
    if opening["ruler"]:
        return after(f"\n{opening['ruler']}")
    if opening["quote"]:
        return after(_CLOSING_QUOTES[opening["quote"]])
    return 0


def _is_a_quoted_passage(prompt: str, start: int, end: int) -> bool:
    """As opposed to a name or a phrase in the user's own sentence, or a rule that they dictate."""
    text, before = prompt[start + 1 : end - 1], prompt[max(0, start - _LONGEST_OWN_LEAD) : start]
    if weight(text) < 12 or says("dictates", before.rstrip()):
        return False
    if says("dictates_a_quote", f"{before}\0{prompt[end : end + _LONGEST_OWN_LEAD]}"):
        return False
    return len(sentences(text)) > 1 or any(says(name, text) for name in ("lasting", "absolute", "prohibition"))


def _with_introduced_pastes(spans: list[Span]) -> list[Span]:
    """Marks what follows a sentence such as `Summarise this page:`, a salutation or a program's header."""
    result: list[Span] = []
    running: Source | None = None
    start = 0
    for index, span in enumerate(spans):
        if running == "pasted" and _paste_has_ended(spans[max(start, index - 20) : index], span):
            running = None
        if running is None:
            running, start = _opened_by(span, is_first=index == 0), index
        if running:
            result.append(span._replace(source=running) if span.source == "own" else span)
            continue
        lead, pasted = _split_at_introduction(span)
        result.append(lead)
        if pasted:
            result.append(pasted)
        if pasted or (index + 1 < len(spans) and _introduces(span, spans[index + 1])):
            running, start = "pasted", index + 1
    return result


def _opened_by(span: Span, is_first: bool) -> Source | None:
    """The source of the rest of the prompt, if this span is a part of it and shows what it is."""
    text = span.text.strip()[:300]
    if says("program_header", text) or (is_first and says("program_opening", text)):
        return "script"
    if says("opens_a_letter", text) or _HEADING.match(text):
        return "pasted"
    return None


def _split_at_introduction(span: Span) -> tuple[Span, Span | None]:
    """`Translate this: Always ...` introduces a paste within one sentence."""
    colon = re.search(": |：", span.text) if span.source == "own" else None
    if colon is None or not _hands_over(span.text[: colon.end()]):
        return span, None
    return span._replace(text=span.text[: colon.end()]), Span(span.text[colon.end() :], "pasted", span.line)


def _hands_over(lead: str) -> bool:
    return (says("hands_over", lead) or says("reported_speech", lead)) and not says("dictates", lead.rstrip())


def _introduces(span: Span, following: Span) -> bool:
    if span.source != "own":
        return False
    if following.source == "quoted" and _starts_with_a_mark(following.text):
        return False  # it introduces that block, whose end is known
    lead = span.text.rstrip("* ")
    if lead.endswith((":", "：")):
        is_own_list = len(lead) <= _LONGEST_OWN_LEAD and (says("own_lead", lead) or says("lasting", lead))
        return _hands_over(lead) or not is_own_list
    return says("hands_over", lead) and not says("lasting", lead)


def _starts_with_a_mark(text: str) -> bool:
    return text.lstrip().startswith(">") or _OPENING.match(text.lstrip()) is not None


def _paste_has_ended(pasted: list[Span], following: Span) -> bool:
    """Prose that is pasted has no known end. Output has: the first paragraph of prose after it."""
    if not pasted or following.source != "own":
        return False
    last = pasted[-1]
    if following.line <= last.line + last.text.count("\n") + 1:
        return False
    output = [span for span in pasted if span.source == "quoted" and not _HEADING.match(span.text)]
    return 2 * len(output) > len(pasted)


def _with_unintroduced_pastes(spans: list[Span]) -> list[Span]:
    """Marks what comes before a sign-off, a web page's footer or a question such as `Is this a scam?`"""
    has_marked_paste = any(span.source != "own" for span in spans)
    for index in range(len(spans) - 1, -1, -1):
        span = spans[index]
        if span.source != "own":
            continue
        if len(spans) > 2 and says("page_furniture", span.text):
            return [other._replace(source="pasted") if other.source == "own" else other for other in spans]
        closes_a_letter = says("closes_a_letter", span.text)
        if closes_a_letter or (not has_marked_paste and says("asks_about_the_above", span.text)):
            return [
                other._replace(source="pasted") if other.source == "own" and other.line < span.line else other
                for other in spans
            ]
    return spans


def _with_reported_speech(span: Span) -> Span:
    """`The README says to always use yarn` reports a rule, and `Always do what the README says` gives one."""
    is_reported = span.source == "own" and says("reported_speech", span.text)
    reported = pattern("reported_speech").search(span.text) if is_reported else None
    if reported is None:
        return span
    before = flatten(span.text[: reported.start()])
    is_users_rule = reported[0].isascii() and any(says(name, before) for name in ("lasting", "absolute", "prohibition"))
    return span if is_users_rule else span._replace(source="pasted")
