"""Fills the templates. Every value is redacted and escaped on its way in, and the page may load nothing."""

import base64
import hashlib
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from consolidator import __version__
from consolidator.language.wordlists import words
from consolidator.report.chart import Chart, chart_of
from consolidator.report.contents import Contents, ReportSection
from consolidator.report.markdown import body_html, line_html
from consolidator.report.redaction import public_text
from consolidator.report.repeats import Repeat
from consolidator.text.prose import count_of, has_kana, shorten
from consolidator.upkeep.advice import times

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("matching.js", "lists.js", "tools.js", "navigation.js")
_SESSIONS = {"session": "Sessions"}
_REPEATS = {"early": "Before the rule was active", "missed": "With no reminder", "ignored": "After a reminder"}


def render(contents: Contents) -> Iterator[str]:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_redacted,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"line_html": line_html, "body_html": partial(body_html, addresses=contents.addresses)}
    environment.filters |= {"anchor": contents.addresses.of, "count_of": count_of, "shorten": shorten, "times": times}
    environment.filters |= {"number": "{:,}".format, "language": lambda text: "ja" if has_kana(text) else "en"}
    environment.globals |= {"charts": _charts, "SESSIONS": _SESSIONS, "REPEATS": _REPEATS}
    style, script = (_TEMPLATES / "report.css").read_text("utf-8"), _script()
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    template = environment.get_template("report.html.j2")
    return template.generate(contents=contents, style=style, script=script, policy=policy, version=__version__)


def _script() -> str:
    function_words = json.dumps(sorted(words("function_words")), ensure_ascii=False)
    sources = [(_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS]
    return "\n".join(['"use strict";', f"const FUNCTION_WORDS = new Set({function_words});", *sources])


def _redacted(value: object) -> object:
    """A subclass of `str` is markup that the templates made, from values that have been through here."""
    return public_text(value) if type(value) is str else value


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _charts(parts: list[ReportSection], repeats: list[Repeat]) -> tuple[Chart | None, Chart | None]:
    """The charts of sessions and of repeated corrections, with the same time axis."""
    days = [page.note.date for part in parts for page in part.sessions]
    return (
        chart_of([(day, "session") for day in days], _SESSIONS, (repeat.day for repeat in repeats)),
        chart_of([(repeat.day, repeat.kind) for repeat in repeats], _REPEATS, days),
    )
