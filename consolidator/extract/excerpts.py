"""Short excerpts of prompts and replies, made of whole sentences and free of pasted data."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from consolidator.language.lexicon import pattern, says
from consolidator.language.nouns import content_words
from consolidator.language.pasted import outside_fences
from consolidator.language.speech import is_question, looks_like_output, own_lines, without_openers
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, sentences, weight

GAP = "…"
"""Stands where something was left out."""

_LONGEST_SENTENCE = 420
_LITTLE = 50
_SHORT_REPLY = 300
_READ = 4000
_WRAPPER_TAG = lazy(r"</?[a-z]{1,30}[_-][\w-]{1,40}(?:\s[^<>\n]{0,200})?>|^</?[a-z]{1,30}>$", re.MULTILINE)
_JSON_START = lazy(r"""(?:\[ ?)?\{ ?\\?["'][^"'\n]{1,80}["'] ?:|^ {0,40}"[^"\n]{1,80}" ?: """)
_LINK = lazy(r"!?\[([^\[\]\n]{1,300})\]\([^()\s]{1,500}\)")
_IMAGE = lazy(r"\[Image[^\[\]\n]{0,300}\]")
_LOG = lazy(r"\d:\d\d:\d\d|\[(?:INFO|WARN|WARNING|ERROR|DEBUG)\]|^ *[➜✗✓✔✘⎿]|^ *\S{1,200}:\d+:\d+:|^cd \S{1,200} &&")
_ITEM = lazy(r"(?:[-*+•]|\d{1,2}[.)]) +")
# Tables, a client's directives, headings, ornaments, and the rest of a sentence that began before a code block.
_NO_PROSE = ("|", "::", "#", "★", "`★", "…", "...")
# Other programs cut a long reply in the middle of a line, and what follows may be the rest of a code block.
_OTHERS_CUTS = frozenset(["[clipped]", "[truncated]"])
_FULL_STOPS = (".", "!", "?", "。", "！", "？")
_COLONS = (":", "：")


def without_tags(prompt: str) -> str:
    """Without the marks that a client or a host puts around a paste or a scheduled task."""
    return _WRAPPER_TAG.sub("", prompt)


def without_links(text: str) -> str:
    """Markdown links give way to their labels."""
    return _LINK.sub(r"\1", text) if "](" in text else text


def holds_json(text: str) -> bool:
    return ('"' in text or "{" in text) and _JSON_START.search(text) is not None


def _without_json(line: str) -> str:
    """What stands before and after it, each on a line of its own."""
    if not holds_json(line):
        return line
    found = _JSON_START.search(line)
    assert found is not None
    end = max(line.rfind("}"), line.rfind("]"))
    after = line[end + 1 :] if end > found.start() else ""
    before = line[: found.start()]
    return f"{before.rstrip(' `')}\n{after.lstrip(' ,`')}"


def prompt_sentences(prompt: str) -> list[str]:
    """The sentences of a prompt that are prose, word for word."""
    text = _IMAGE.sub("\n", _WRAPPER_TAG.sub("\n", prompt[:_READ]))
    # `#5 is fine` answers a numbered list, and is no comment of a pasted script.
    prose = own_lines(text) or [line for line in text.split("\n") if re.match(r"#\d", line)]
    lines = [line for line in map(_without_json, prose) if not _LOG.search(line[:120])]
    found = [flatten(sentence) for sentence in sentences("\n".join(lines)) if any(map(str.isalpha, sentence))]
    return found[:-1] if len(prompt) > _READ and len(found) > 1 else found


def main_sentence(said: list[str]) -> int:
    """The place of the sentence that says best what is wanted."""

    def score(index: int) -> float:
        sentence = said[index]
        plain = without_openers(sentence)
        points = min(len(content_words(plain[:100])), 3) - min(index, 4) * 0.7
        if weight(plain) < 12 or weight(sentence) > _LONGEST_SENTENCE:
            points -= 3
        if says("request", plain) or says("request", sentence) or is_question(sentence):
            points += 2.5
        if says("continues_a_talk", plain) or plain.endswith(_COLONS):
            points -= 2
        return points

    # What is wanted stands at the start, or else after all that was pasted.
    places = sorted({*range(min(6, len(said))), len(said) - 1})
    return max(places, key=score)


def _hangs(text: str) -> bool:
    """Whether it ends inside brackets, or introduces something that is left out."""
    return text.endswith(_COLONS) or text.rfind("(") > text.rfind(")")


def request_in(prompt: str, room: int = 220) -> str:
    """The main sentence, with as many of the first ones as fit. Empty if the prompt has no sentence to quote."""
    said = [sentence for sentence in prompt_sentences(prompt) if weight(sentence) <= _LONGEST_SENTENCE]
    if not said:
        return ""
    main = main_sentence(said)
    chosen = {main}
    for index in range(len(said)):
        if sum(weight(said[place]) for place in chosen | {index}) > room:
            break
        chosen.add(index)
    places = sorted(chosen)
    if len(places) > 1 and places[-1] != main and _hangs(" ".join(said[place] for place in places)):
        places.pop()
    whole, text, last = flatten(prompt[:_READ]), "", ""
    for sentence in (said[index] for index in places):
        joints = [joint for joint in (" ", "") if f"{last}{joint}{sentence}" in whole]
        text += (joints[0] if joints else f" {GAP} ") + sentence if text else sentence
        last = sentence
    return text


@dataclass(frozen=True, slots=True)
class Statement:
    """A sentence of a reply."""

    text: str
    is_item: bool
    """It is part of a list."""


def statements_in(reply: str) -> Iterator[Statement]:
    """The sentences of a reply's prose and lists, without Markdown's emphasis and links."""
    lines = outside_fences(reply)
    for line, following in pairwise([*lines, ""]):
        if following in _OTHERS_CUTS:
            break
        line = line.strip()
        if not line or line.startswith(_NO_PROSE) or "───" in line or "[…]" in (line, following):
            continue
        item = _ITEM.match(line)
        line = line[item.end() :] if item else line
        is_heading = not item and line.startswith("**") and line.rstrip(":").endswith("**") and line.count("**") == 2
        line = without_links(line).replace("**", "")
        if (is_heading and not line.endswith(_FULL_STOPS)) or looks_like_output(line) or holds_json(line):
            continue
        for sentence in sentences(line):
            if any(map(str.isalpha, sentence)):
                yield Statement(flatten(sentence), bool(item))


def is_announcement(sentence: str) -> bool:
    """Whether the agent says what it is about to do."""
    return says("announces_work", sentence)


def _with_full_stop(text: str) -> str:
    text = text.rstrip(":：;")
    return text if text.endswith(_FULL_STOPS) or not text[-1:].isascii() else f"{text}."


def _opening_of(reply: str) -> Iterator[Statement]:
    """Without a sentence that was cut, by us at the end or by whoever recorded the reply at its start."""
    reply = reply.removeprefix("> ")  # a reply that opens with a quotation has its answer there
    statements = statements_in((reply[:_READ].rpartition("\n")[0] or reply) if len(reply) > _READ else reply)
    first = next(statements, None)
    is_cut = first is not None and first.text[0].islower() and reply.lstrip().startswith(first.text[:1])
    if first and (not is_cut or len(reply) < _SHORT_REPLY):
        yield first
    yield from statements


def _reported(reply: str) -> list[str]:
    """The sentences that tell something. A list is joined to the line that introduces it, or stands without it."""
    found: list[str] = []
    lead = ""
    for statement in _opening_of(reply):
        text = statement.text
        if text.endswith(_COLONS):
            is_empty = is_announcement(text) or says("introduces_a_list", text)
            lead = "" if is_empty else f"{lead} {text}".strip() if statement.is_item else text
        elif statement.is_item:
            found.append(f"{lead} {text}".strip() + ("" if text.endswith(_FULL_STOPS) else ";"))
            lead = ""
        else:
            lead = ""
            if not (is_announcement(text) or is_question(text) or pattern("pleasantry").fullmatch(text)):
                found.append(_with_full_stop(text))
        if len(found) > 8:
            break
    return found


def _fitting(said: Iterable[str], room: int) -> str:
    """The first sentences. They go beyond `room` only where less would say too little."""
    kept: list[str] = []
    for sentence in said:
        says_little = sum(map(weight, kept)) < _LITTLE
        if weight(sentence) <= room or (says_little and weight(sentence) <= _LONGEST_SENTENCE):
            kept.append(sentence)
            room -= weight(sentence)
        elif kept:
            break
    text = " ".join(kept)
    return _with_full_stop(text) if text.endswith(";") else text


def report_in(reply: str, room: int = 240) -> str:
    """What the agent says that it did or found. Empty for a reply that only announces, agrees or asks."""
    report = _fitting(_reported(reply), room)
    return report if " " in report or not report.isascii() else ""


def aside_in(reply: str) -> str:
    """What the agent said in the middle of its work, which includes what it was about to do."""
    said = (statement.text for statement in _opening_of(reply) if not statement.is_item)
    return _fitting((_with_full_stop(text) for text in said if not pattern("pleasantry").fullmatch(text)), 300)


def question_in(reply: str) -> str:
    """The question with which a reply ends, unless it only offers more help."""
    last_line = reply.rstrip().rpartition("\n")[2]
    asked = [statement.text for statement in statements_in(last_line) if is_question(statement.text)]
    return _fitting((text for text in asked if weight(text) > 24 and not says("offers_help", text)), 200)
