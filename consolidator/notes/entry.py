"""A feedback entry: its fields, a new one's text, and the line edits that an existing one takes.

An existing entry is never written out afresh, since its frontmatter and prose may be the user's or a client's.
"""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from consolidator.language.dates import pin_dates
from consolidator.language.provenance import Source
from consolidator.model import Evidence
from consolidator.moments.names import read_moments
from consolidator.notes import frontmatter
from consolidator.notes.evidence import cited, quotes_in
from consolidator.notes.markdown import code, literal, outside_code, unescape
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest, flatten, has_cjk, shorten

_FIELD = lazy(r"(?i)(?:[-*] )?\**(reminder|keywords|triggers|when)\**\s?[:：]\**(.*)")
_NEEDS_WORDS = "**Needs words:** give it a reminder with `consolidator review`."
_TYPED = lazy(r"(?m)^(?!>).*the user said:\n(?:>.*\n)++<!-- session: (\S+) -->")
_SIGHTING = lazy(r"(?m)^\*\*(?:Why|Again):\*\* On \S+ [a-z ]+ said:\n(?:>.*\n)+<!-- session: \S+ -->\n?\n?")
_LIST_BREAK = lazy(r"[,、，]|(?:^|\s)・")
_BRACKETED = lazy(r"\[([^\[\]]*)\]")
_QUOTED = lazy(r"([`\"'])([^`\"']*)\1")
_SCOPE = lazy(r"(?m)^\*\*Scope:\*\* (.*)$")
_CREDIT = lazy(r"(?m)^\*\*Drafted by:\*\* (.*)$")
_PLACEMENT = lazy(r"(?m)^\*\*Placement:\*\* (hook|skill|memory)\b")
_ACTIVE_BECAUSE = lazy(r"(?m)^\*\*Active because:\*\* (.*)\.$")
_REVIEWED = "**Reviewed:** the user changed this proposal."
_SPEAKERS = {
    "own": "the user",
    "quoted": "pasted text",
    "pasted": "pasted text",
    "script": "a headless prompt",
    "imported": "a copied session",
    "rewound": "a withdrawn prompt",
}


@dataclass(frozen=True)
class Wording:
    """What an entry tells the agent, and the words and actions that bring it up."""

    reminder: str = ""
    keywords: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)
    when: list[str] = field(default_factory=list)


def split_list(text: str) -> list[str]:
    if not text:
        return []
    items = [flatten(item) for item in _LIST_BREAK.split(text)]
    return list(dict.fromkeys(item for item in items if item))


def _split_keywords(text: str) -> list[str]:
    """Some people separate keywords with spaces alone; two plain words are more likely one phrase."""
    listed = split_list(text)
    if listed == [flatten(text)] and (text.count(" ") > 1 or re.search(r"[_.・]", text) or has_cjk(text)):
        return re.findall(r"[^\s・]+", text)
    return listed


def split_triggers(text: str) -> list[str]:
    """People also put the list in brackets, and each command or path in quotes or backticks."""
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1]
    bare = [quoted[2].strip() if (quoted := _QUOTED.fullmatch(item)) else item for item in split_list(text)]
    return list(dict.fromkeys(filter(None, bare)))


def _moments_in(value: str | list[str]) -> list[str]:
    """Nothing for a sentence, as in `**When:** you are about to push`."""
    return read_moments(", ".join(value) if isinstance(value, list) else value)[0] if value else []


def field_in(line: str) -> re.Match[str] | None:
    """The name and the value, if the line sets a field."""
    match = _FIELD.match(line)
    return None if match and match[1].lower() == "when" and not _moments_in(match[2]) else match


def stated_wording(document: frontmatter.Document) -> Wording:
    """From the body, else from the frontmatter at either level."""
    found: dict[str, str] = {}
    read_value = unescape if document.text("id") else frontmatter.unquote
    for line in outside_code(document.body):
        if line and (match := field_in(line)):
            found.setdefault(match[1].lower(), read_value(match[2].strip()))

    def listed(key: str) -> list[str]:
        value = found.get(key) or document.fields.get(key, "")
        if isinstance(value, list) or not value:
            return list(value)
        return _split_keywords(value) if key == "keywords" else split_triggers(value)

    reminder, when = (
        found.get("reminder") or document.text("reminder"),
        found.get("when") or document.fields.get("when"),
    )
    return Wording(reminder, listed("keywords"), listed("triggers"), _moments_in(when or ""))


def _lines_of(wording: Wording) -> dict[str, str]:
    keywords = ", ".join(wording.keywords)
    if _split_keywords(keywords) != wording.keywords:
        keywords += ","  # so that one phrase is not read back as several words
    values = {"reminder": wording.reminder, "keywords": keywords}
    values |= {"triggers": ", ".join(wording.triggers), "when": ", ".join(wording.when)}
    return {key: value for key, value in values.items() if value.strip(",")}


def sighting(evidence: Evidence, source: Source, first: bool) -> str:
    """The block that quotes one time at which the rule was given."""
    return f"**{'Why' if first else 'Again'}:** On {evidence.date} {_SPEAKERS[source]} said:\n{cited(evidence)}"


def times_given(text: str) -> int:
    return 1 + text.count("**Again:**")


def typed_in(text: str) -> set[str]:
    """The sessions in which a person, and not perhaps a script, said what the entry quotes."""
    return set(map(unquote, _TYPED.findall(text)))


def render_entry(note_id: str, name: str, wording: Wording, about: str, why: list[str], scope: str, day: str) -> str:
    """`about` describes an entry that has no reminder yet. `why` is Markdown already."""
    description = wording.reminder or pin_dates(shorten(about, 200), day)
    head = [f"name: {frontmatter.quote(name)}", f"description: {frontmatter.quote(description)}"]
    head += ["metadata:", "  type: feedback", f"  id: {frontmatter.quote(note_id)}"]
    fields = [f"{key}: {literal(value)}" for key, value in _lines_of(wording).items()]
    applies = f"**How to apply:** Check it before {', '.join(map(code, wording.triggers))}." if wording.triggers else ""
    blocks = ["\n".join(fields), "" if wording.reminder else _NEEDS_WORDS, *why, applies, f"**Scope:** {scope}"]
    return "\n".join(["---", *head, "---", "", "\n\n".join(block for block in blocks if block), ""])


def with_block(text: str, block: str) -> str:
    """Appends a paragraph, after a blank line."""
    while not text.endswith("\n\n"):
        text += "\n"
    return f"{text}{block}\n"


def without_line(text: str, pattern: re.Pattern[str]) -> str:
    """Takes back what `with_block` added."""
    for match in reversed(list(pattern.finditer(text))):
        before, after = text[: match.start()], text[match.end() + 1 :]
        text = (before[:-1] if before.endswith("\n\n") and after[:1] in ("", "\n") else before) + after
    return text


def with_wording(text: str, wording: Wording) -> str:
    """Sets the given fields in the body, where they take precedence over the frontmatter's."""
    document, values = frontmatter.parse(text), _lines_of(wording)
    written = literal if document.text("id") else flatten
    old, lines = stated_wording(document).reminder, document.body.split("\n")
    for index, line in enumerate(lines):
        if (match := field_in(line)) and (key := match[1].lower()) in values:
            lines[index] = f"{key}: {written(values.pop(key))}"
    body, head = "\n".join(lines), document.head
    if values:
        added = "\n".join(f"{key}: {written(value)}" for key, value in values.items())
        body = f"\n{added}\n" + ("" if _FIELD.match(body.lstrip("\n")) else "\n") + body.lstrip("\n")
    if wording.reminder and _NEEDS_WORDS in body:
        body, old = body.replace(f"{_NEEDS_WORDS}\n\n", ""), document.text("description")
    if wording.reminder and document.text("id"):  # our own description only repeats the reminder
        head = head.replace(
            f"description: {frontmatter.quote(old)}", f"description: {frontmatter.quote(wording.reminder)}"
        )
    return head + body


def scope_reason(text: str) -> str:
    found = _SCOPE.search(text)
    return found[1] if found else ""


def with_scope(text: str, scope: str) -> str:
    line = f"**Scope:** {scope}"
    return _SCOPE.sub(lambda _: line, text, 1) if _SCOPE.search(text) else text


def activation_in(text: str) -> str:
    """Why an entry is active. Nothing for a proposal, or for an entry that schema 5 or a person wrote."""
    found = _ACTIVE_BECAUSE.search(text)
    return found[1] if found else ""


def with_activation(text: str, reason: str) -> str:
    """With no `reason`, the line is taken out. Only our own entries get one."""
    text = without_line(text, _ACTIVE_BECAUSE)
    return with_block(text, f"**Active because:** {reason}.") if reason and frontmatter.parse(text).text("id") else text


def was_reviewed(text: str) -> bool:
    return _REVIEWED in text


def with_review_mark(text: str) -> str:
    return text if was_reviewed(text) else with_block(text, _REVIEWED)


def without_review_mark(text: str) -> str:
    return without_line(text, re.compile(re.escape(_REVIEWED)))


def credit_line(credit: str) -> str:
    return f"**Drafted by:** {credit}"


def credit_in(text: str) -> str:
    """The model or agent that worded a note, if one did."""
    found = _CREDIT.search(text)
    return found[1] if found else ""


def with_credit(text: str, credit: str) -> str:
    line = credit_line(credit)
    return _CREDIT.sub(lambda _: line, text, 1) if credit_in(text) else with_block(text, line)


def context_line(text: str, session: str) -> str:
    """Marked with the session that it describes, so that it goes when that session is forgotten."""
    return f"**Context:** {literal(text)}" + (_session_mark(session) if session else "")


def _session_mark(session: str) -> str:
    return f" <!-- of: {digest(session)[:12]} -->"


def placement_line(placement: str) -> str:
    return f"**Placement:** {placement}, on the drafter's advice."


def placement_in(text: str) -> str:
    found = _PLACEMENT.search(text)
    return found[1] if found else ""


def without_sighting(text: str, session: str, quote: str | None) -> str:
    """Removes a session's quotes, or only the one given."""

    def kept(block: re.Match[str]) -> str:
        cites = any(e.session == session and quote in (None, e.quote) for e in quotes_in(block[0]))
        return "" if cites else block[0]

    shorter = _SIGHTING.sub(kept, text)
    if quote is None:
        shorter = re.sub(rf"(?m)^\*\*Context:\*\* .*{_session_mark(session)}\n\n?", "", shorter)
    if shorter == text:
        return text
    return (shorter if "**Why:**" in shorter else shorter.replace("**Again:**", "**Why:**", 1)).rstrip("\n") + "\n"
