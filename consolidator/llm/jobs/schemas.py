"""The shape of each job's reply."""

import re
from typing import Any, Literal, TypeVar

import msgspec

from consolidator.text.prose import shorten
from consolidator.text.unicode import printable

Confidence = Literal["sure", "likely"]


class Quote(msgspec.Struct, kw_only=True):
    """The user's words, and the id of the turn that holds them."""

    turn: str = ""
    quote: str


class NewEntry(Quote, kw_only=True):
    """A lesson that no entry holds yet."""

    also: list[Quote] = []
    reminder: str
    keywords: list[str]
    when: list[str] = []
    triggers: list[str] = []
    scope: Literal["project", "user"] = "project"
    placement: Literal["memory", "skill", "hook"] = "memory"
    confidence: Confidence = "likely"


class Repeat(Quote, kw_only=True):
    """The user said again what an existing entry says."""

    entry: str
    confidence: Confidence = "likely"


class Choice(Quote, kw_only=True):
    """A decision that the user made."""

    title: str
    reason: str = ""
    alternatives: list[str] = []


class Lessons(msgspec.Struct):
    """The reply of the `draft` job."""

    entries: list[NewEntry]
    repeats: list[Repeat]
    decisions: list[Choice]


class Words(msgspec.Struct):
    """The wording for one entry."""

    entry: str
    reminder: str
    keywords: list[str]
    when: list[str] = []
    triggers: list[str] = []


class Wordings(msgspec.Struct):
    """The reply of the `word` job."""

    wordings: list[Words]


class Merge(msgspec.Struct):
    """Entries that are one rule, and the wording for it."""

    entries: list[str]
    reminder: str
    keywords: list[str]
    confidence: Confidence = "likely"


class Opposites(msgspec.Struct):
    """Two entries that cannot both be followed."""

    first: str
    second: str


class Tidying(msgspec.Struct):
    """The reply of the `tidy` job."""

    merges: list[Merge]
    opposites: list[Opposites]


class Judgement(msgspec.Struct):
    """How much of an entry one managed rule covers."""

    entry: str
    rule: str
    quote: str
    verdict: Literal["full", "partial", "none"]
    angle: str = ""


class Judgements(msgspec.Struct):
    """The reply of the `cover` job."""

    verdicts: list[Judgement]


class Summary(msgspec.Struct):
    """The reply of the `summary` job."""

    summary: str


R = TypeVar("R")


class MalformedError(ValueError):
    """The reply is not JSON of the shape that was asked for."""


def schema_of(reply: type) -> dict[str, Any]:
    """A reply's JSON schema, as structured output wants it: closed objects, and every field required."""

    def convert(kind: msgspec.inspect.Type) -> dict[str, Any]:
        if isinstance(kind, msgspec.inspect.StructType):
            fields = {field.name: convert(field.type) for field in kind.fields}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        if isinstance(kind, msgspec.inspect.ListType):
            return {"type": "array", "items": convert(kind.item_type)}
        choices = {"enum": list(kind.values)} if isinstance(kind, msgspec.inspect.LiteralType) else {}
        return {"type": "string", **choices}

    return convert(msgspec.inspect.type_info(reply))


def parse(text: str, reply: type[R]) -> R:
    """A local server may ignore the schema, so nothing is taken on trust. A code fence around it all does no harm."""
    text = printable(text).strip()
    if not text:
        raise MalformedError("the reply is empty")
    fenced = re.fullmatch(r"(?s)```(?:json)?\n(.*)\n```", text)
    try:
        return msgspec.json.decode(fenced[1] if fenced else text, type=reply)
    except msgspec.ValidationError as error:
        raise MalformedError(f"the reply has the wrong shape: {shorten(str(error), 120)}") from None
    except (msgspec.DecodeError, RecursionError):
        raise MalformedError("the reply is not one whole JSON object") from None
