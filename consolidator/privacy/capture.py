"""The periods in which the user had turned capture off for a project."""

import json
from dataclasses import asdict, dataclass

from consolidator.errors import UserError
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.files.text import read_text
from consolidator.home.config import Home
from consolidator.home.paths import CAPTURE_OFF


@dataclass
class Period:
    """From one `capture off` to the next `capture on`."""

    names: list[str]
    """The project's URLs and folders."""
    since: str
    until: str = ""
    """Empty while capture is off."""
    mark: str = ""
    """Of the checkout in which it was turned off."""


def read_periods(home: Home) -> list[Period]:
    """A damaged line is an error: passing over it would store what the user wanted left out."""
    path, periods = home.root / CAPTURE_OFF, []
    for number, line in enumerate((read_text(path) or "").split("\n"), 1):
        try:
            if line.strip():
                periods.append(_decode(line))
        except (ValueError, TypeError, RecursionError):
            raise UserError(f"{path}:{number} is damaged. Mend the line, or delete it.") from None
    return periods


def _decode(line: str) -> Period:
    period = Period(**json.loads(line))
    values = [period.since, period.until, period.mark, *period.names]
    if not isinstance(period.names, list) or not all(isinstance(value, str) for value in values):
        raise TypeError
    return period


def save_periods(home: Home, periods: list[Period]) -> None:
    lines = (f"{json.dumps(asdict(period))}\n".encode() for period in periods)
    write_atomically(home.root / CAPTURE_OFF, lines, OWNER_ONLY)
