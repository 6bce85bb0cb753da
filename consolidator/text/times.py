"""Times as sortable UTC text."""

from datetime import UTC, datetime

from consolidator.text.patterns import lazy

_NEARLY_ISO = lazy(r"(\d{4})[-/](\d\d?)[-/](\d\d?)[ Tt]+(\d\d?)(:.*?) ?(?:UTC|GMT|z)?")
_UNIX = lazy(r"\d{10}(?:\d{3}|\.\d{1,9})?")
_HTTP_DATE = lazy(r"(?:\w{3}, )?\d\d? [A-Za-z]{3} \d{4} \d\d:\d\d(?::\d\d)? (?:GMT|UTC|[+-]\d{4})")


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(value: object) -> str | None:
    """Reads ISO 8601 and its near spellings, HTTP dates, and Unix seconds or milliseconds. No zone means UTC."""
    try:
        if isinstance(value, str):
            # Nearly every time is in the stored form already, and only has to be checked.
            if len(value) == 24 and value[7] + value[10] + value[19] + value[-1] == "-T.Z":
                datetime.fromisoformat(value)
                return value
            if _UNIX.fullmatch(value):
                return parse_time(float(value))
            moment = _from_text(value.strip())
            return format_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        if isinstance(value, int | float) and not isinstance(value, bool):
            return format_time(datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return None


def _from_text(value: str) -> datetime:
    if len(value) < 50 and value.isascii() and _HTTP_DATE.fullmatch(value):
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(value)
    return datetime.fromisoformat(_as_iso(value))


def _as_iso(value: str) -> str:
    if len(value) < 50 and (match := _NEARLY_ISO.fullmatch(value)):
        year, month, day, hour, rest = match.groups()
        return f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest.replace(' ', '')}"
    return value
