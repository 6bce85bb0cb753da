"""Relative dates, which mean nothing when a note is read a month later."""

import re
from datetime import date, timedelta

from consolidator.extract.lexicon import pattern
from consolidator.text.prose import flatten

ISO_DATE = re.compile(r"(?<![\w./-])\d{4}-\d\d-\d\d(?![\d-])", re.ASCII)
_DAYS_AWAY = {
    "today": 0, "tonight": 0, "this morning": 0, "yesterday": -1, "last night": -1, "tomorrow": 1,
    "今日": 0, "本日": 0, "今朝": 0, "昨日": -1, "昨夜": -1, "一昨日": -2, "明日": 1, "今天": 0, "昨天": -1, "明天": 1,
}  # fmt: skip


def is_real_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def relative_date_in(text: str) -> str:
    found = pattern("relative_dates").search(text)
    return found[0] if found else ""


def impossible_date_in(text: str) -> str:
    return next((found for found in ISO_DATE.findall(text) if not is_real_date(found)), "")


def pin_dates(text: str, day: str) -> str:
    """`text` with `yesterday` as the date that it meant on `day`, and with vaguer phrases left out."""

    def pinned(match: re.Match[str]) -> str:
        away = _DAYS_AWAY.get(match[0].lower())
        if away is None or day < "0002":
            return "\0"
        before, after = match.string[: match.start()], match.string[match.end() :]
        is_adverb = match[0].isascii() and not re.search(r"(?i)(?:^|\b(?:from|of|since|for|by|until) )$", before[-8:])
        return "on " * (is_adverb and after[:1] not in ("'", "’")) + str(date.fromisoformat(day[:10]) + timedelta(away))

    text = ISO_DATE.sub(lambda match: match[0] if is_real_date(match[0]) else match[0].replace("-", "/"), text)
    text = pattern("relative_dates").sub(pinned, text)
    return flatten(re.sub(r"(?:\b(?:from|in|of|since|during|for) )?(?:the )?\0(?:'s|の)?", "", text))
