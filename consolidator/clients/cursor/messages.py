"""Takes apart messages as Cursor exchanges them with the model, which its transcripts and its CLI's database keep."""

from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from consolidator.clients.reader import items, string
from consolidator.text.patterns import lazy
from consolidator.text.times import format_time

_OPENING_TAG = lazy(r"\s*+(?:\[Image\]\s*+)*+<(\w{1,60})(?: [^<>]{0,400})?>")
_TIME = lazy(r"\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class UserTurn(NamedTuple):
    """What stands in `<user_query>`, and the time if the turn states one."""

    query: str
    time: str


def words_in(content: object) -> str:
    """A message's text, without the model's reasoning."""
    texts = (string(part.get("text")) for part in items(content) if part.get("type") == "text")
    return string(content) or "\n".join(texts)


def user_turn(text: str) -> UserTurn:
    """The query follows blocks of context. One that is quoted in such a block, or in a summary, does not count."""
    position, time = 0, ""
    while opening := _OPENING_TAG.match(text, position):
        tag, closing = opening[1], f"</{opening[1]}>"
        end = text.rfind(closing) if tag == "user_query" else text.find(closing, opening.end())
        if end < opening.end():
            break
        inside = text[opening.end() : end].strip()
        if tag == "user_query":
            return UserTurn(inside, time)
        if tag == "timestamp":
            time = _time_of(inside)
        position = end + len(closing)
    return UserTurn("", time)


def _time_of(stated: str) -> str:
    """As in `Friday, Jul 31, 2026, 5:10 PM (UTC-5)`. `strptime` would expect the names of the user's locale."""
    found = _TIME.fullmatch(stated)
    if not found:
        return ""
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    hour_of_day = int(hour) % 12 + (12 if half == "PM" else 0)
    try:
        zone = timezone(-offset if sign == "-" else offset)
        date = int(year), _MONTHS.index(month) + 1, int(day)
        return format_time(datetime(*date, hour_of_day, int(minute), tzinfo=zone))
    except (ValueError, OverflowError):
        return ""
