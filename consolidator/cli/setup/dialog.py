"""What `setup` prints and asks."""

import sys
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import get_terminal_size
from typing import Any

import click

from consolidator.cli.context import app
from consolidator.cli.output import say, warn


@dataclass(frozen=True)
class Dialog:
    """With `--yes` every question gets its default, and with `--json` nothing is printed here."""

    asks: bool
    prints: bool

    def line(self, text: str = "", **style: Any) -> None:
        if self.prints:
            say(text, **style)

    def heading(self, text: str) -> None:
        self.line(f"\n{text}", bold=True, fg="cyan")

    def explain(self, text: str) -> None:
        width = min(max(get_terminal_size().columns, 40), 100) - 1
        self.line(textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False))

    def numbered(self, rows: Sequence[str]) -> None:
        for number, row in enumerate(rows, 1):
            title, *details = row.split("\n")
            self.line(f"{number:>4}  {title}")
            for detail in details:
                self.line(f"{'':>8}{detail}", dim=True)

    def pick(self, question: str, count: int, default: str) -> list[int]:
        """The indexes of the rows that the user picks. `default` is `all` or `none`."""
        while True:
            prompt = f"{question} Numbers, all or none"
            answer = click.prompt(prompt, default=default) if self.asks else default
            picked = _indexes_in(answer, count, default)
            if picked is not None:
                return picked
            warn(f"Type numbers from 1 to {count}, such as `1 3` or `1-3`, or `all` or `none`.")

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console

        with Console(stderr=True).status(text):
            yield


def _indexes_in(answer: str, count: int, default: str) -> list[int] | None:
    """None if the answer is not understood. A mere "yes" never picks all unless that was offered."""
    words = unicodedata.normalize("NFKC", answer).lower().replace(",", " ").replace("、", " ").split() or [default]
    if words == ["all"] or (default == "all" and words in (["y"], ["yes"])):
        return list(range(count))
    if words in (["none"], ["n"], ["no"]):
        return []
    picked: set[int] = set()
    for word in words:
        first, dash, last = word.partition("-")
        try:
            start, end = int(first), int(last if dash else first)
        except ValueError:
            return None
        if not 1 <= start <= end <= count:
            return None
        picked.update(range(start - 1, end))
    return sorted(picked)


def short_path(path: str | Path) -> str:
    user = app().home.user
    return str("~" / Path(path).relative_to(user)) if Path(path).is_relative_to(user) else str(path)
