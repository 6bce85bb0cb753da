"""Lays dated events out as stacked bars. Lengths are percentages, so that a chart fits any width and its text does not
shrink."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

_MOST_BARS = 60
_LOWEST_TOP = 3  # or a single event would fill the chart


@dataclass(frozen=True)
class _Period:
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


_PERIODS = (
    _Period("day", date.toordinal, lambda number: str(date.fromordinal(number))),
    # The first day of the calendar is a Monday.
    _Period("week", lambda day: (day.toordinal() - 1) // 7, lambda number: str(date.fromordinal(number * 7 + 1))),
    _Period("month", lambda day: day.year * 12 + day.month - 1, lambda n: f"{n // 12:04}-{n % 12 + 1:02}"),
    _Period("year", lambda day: day.year, str),
)


@dataclass(frozen=True)
class Segment:
    """One series' part of a bar."""

    series: str
    count: int
    y: float
    height: float


@dataclass(frozen=True)
class Bar:
    """The events of one period."""

    label: str
    x: float
    segments: list[Segment]
    """One for each series, from the bottom."""


@dataclass(frozen=True)
class Chart:
    """A laid-out chart, ready for the template."""

    period: str
    first: str
    last: str
    top: int
    width: float
    totals: Counter[str]
    bars: list[Bar]
    """Only those that are not empty."""


def chart_of(events: list[tuple[str, str]], series: Iterable[str], also_covering: Iterable[str] = ()) -> Chart | None:
    """An event is a day and its series. Two charts that cover each other's days share an axis."""
    dated = [(day, name) for text, name in events for day in _days([text])]
    if not dated:
        return None
    days = [*(day for day, _ in dated), *_days(set(also_covering))]
    start, end = min(days), max(days)
    names = list(series)
    period = next((p for p in _PERIODS if p.number(end) - p.number(start) < _MOST_BARS), _PERIODS[-1])
    first, last = period.number(start), period.number(end)
    counts: dict[int, Counter[str]] = {}
    for day, name in dated:
        counts.setdefault(period.number(day), Counter())[name] += 1
    top = max(_LOWEST_TOP, *(count.total() for count in counts.values()))
    slot = 100 / (last - first + 1)
    width = round(max(0.4, min(slot * 0.75, 5)), 2)
    bars = [
        Bar(period.label(number), round((number - first + 0.5) * slot - width / 2, 2), _stack(count, names, top))
        for number, count in sorted(counts.items())
    ]
    totals = Counter(name for _, name in dated)
    return Chart(period.name, period.label(first), period.label(last), top, width, totals, bars)


def _days(texts: Iterable[str]) -> Iterator[date]:
    for text in texts:
        with suppress(ValueError):  # a hand-written note may have no date, or an impossible one
            yield date.fromisoformat(text)


def _stack(counts: Counter[str], series: list[str], top: int) -> list[Segment]:
    segments, below = [], 0
    for name in series:
        below += counts[name]
        segments.append(
            Segment(name, counts[name], round(100 - 100 * below / top, 2), round(100 * counts[name] / top, 2))
        )
    return segments
