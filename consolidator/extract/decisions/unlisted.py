"""Alternatives that an agent offers in a table or within a sentence, and not as a list."""

import re

from consolidator.extract.decisions.offers import Offer, Option, option_of
from consolidator.extract.decisions.statements import names_a_technology
from consolidator.language.lexicon import any_of, pattern
from consolidator.text.patterns import lazy
from consolidator.text.prose import fold, sentences

_ROW = lazy(rf"(?i)\| ?\**(?:{any_of('option_label')} ?)?([1-9a-e])\** ?\|([^|]+)\|([^|]*)")
_LABEL_IN_A_LINE = lazy(rf"(?i){any_of('option_label')} ?([1-9a-e])\**(?:[:：]| [—–-] | is )\** ?")


def options_in(offer: Offer) -> list[Option]:
    """The agent's list if it made one, else what it offered in another form."""
    return offer.options or _in_a_table(offer) or _in_one_line(offer) or _in_the_question(offer)


def _in_a_table(offer: Offer) -> list[Option]:
    rows = [row for line in offer.lines if (row := _ROW.match(line))]
    options = [option_of(fold(row[1]), row[2], row[3], is_named_option=False) for row in rows]
    return options if len(options) > 1 and offer.asks_to_choose else []


def _in_one_line(offer: Offer) -> list[Option]:
    """`Option A: cron. Option B: a queue.`"""
    for line in reversed(offer.lines):
        _, *parts = _LABEL_IN_A_LINE.split(line)
        texts = {fold(label): text for label, text in zip(parts[::2], parts[1::2], strict=True) if text.strip()}
        if len(texts) > 1:
            return [
                option_of(label, re.sub(r"[,;]? (?:or|and)$|[;、]$", "", sentences(text)[0]), "")
                for label, text in texts.items()
            ]
    return []


def _in_the_question(offer: Offer) -> list[Option]:
    """`Should we use cron or Temporal?` Without a name, it is more often about what to do next."""
    found = pattern("offers_two_names").search(offer.question.replace("`", ""))
    names = [name for name in found.groups() if name] if found else []
    return [option_of("", name, "") for name in names] if any(map(_is_a_name, names)) else []


def _is_a_name(word: str) -> bool:
    return word[0].isupper() or names_a_technology(word)
