"""Relative dates, which mean nothing when a note is read a month later."""

import re
from datetime import date, timedelta

from consolidator.language.lexicon import any_of, pattern, says
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten

ISO_DATE = lazy(r"(?<![\w./-])\d{4}-\d\d-\d\d(?![\d-])", re.ASCII)
_QUOTED = lazy(r'“[^”]{0,2000}”|"[^"]{0,2000}"|「[^」]{0,2000}」|`[^`]{0,2000}`')
_YESTERDAY = lazy(any_of("yesterday"), re.IGNORECASE)


def is_real_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def relative_date_in(text: str) -> str:
    """Words in quotation marks are someone else's, and do not count."""
    text = _QUOTED.sub(" ", text)
    found = says("relative_dates", text) and pattern("relative_dates").search(text)
    return found[0] if found else ""


def impossible_date_in(text: str) -> str:
    if text.count("-") < 2:
        return ""
    return next((found for found in ISO_DATE.findall(_QUOTED.sub(" ", text)) if not is_real_date(found)), "")


def pin_dates(text: str, day: str) -> str:
    """The user's words, fit for a title. `Today` may be a tab's name, so it is quoted rather than replaced."""
    if day >= "0002":  # the very first day has none before it
        text = _YESTERDAY.sub(str(date.fromisoformat(day[:10]) - timedelta(1)), text)
    pieces = re.split(f"({_QUOTED.pattern})", text)
    for index in range(0, len(pieces), 2):
        piece = ISO_DATE.sub(lambda match: match[0] if is_real_date(match[0]) else f"“{match[0]}”", pieces[index])
        pieces[index] = pattern("relative_dates").sub(r"“\g<0>”", piece)
    return flatten("".join(pieces))
