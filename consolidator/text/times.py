"""Times as sortable UTC text."""

from datetime import UTC, datetime

from consolidator.text.patterns import lazy

_LOOSE = lazy(r"(\d{4})[-/](\d\d?)[-/](\d\d?)[ Tt]+(\d\d?)(:.*?) ?(?:UTC|GMT|z)?")


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(value: object) -> str | None:
    """Reads ISO 8601 and its near spellings, and Unix seconds or milliseconds. No zone means UTC."""
    try:
        if isinstance(value, str):
            if len(value) == 24 and value[10] == "T" and value[-1] == "Z" and value[19] == ".":
                datetime.fromisoformat(value)
                return value
            moment = datetime.fromisoformat(_tidy(value.strip()))
            return format_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        if isinstance(value, int | float) and not isinstance(value, bool):
            return format_time(datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return None


def _tidy(value: str) -> str:
    if len(value) < 50 and (match := _LOOSE.fullmatch(value)):
        year, month, day, hour, rest = match.groups()
        return f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest.replace(' ', '')}"
    return value
