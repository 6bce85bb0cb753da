"""Reads `moments.txt`. Hooks use it, which is why that file is not TOML."""

import os

from consolidator.lightweight import cached

ALWAYS, TOPIC, STYLE, FINISH = "always", "topic", "edit.style", "finish"
MOST_AT_ONCE = 6
"""The reminders for one prompt or one call."""
ONCE_A_SESSION = ("edit", "command", "test", "test.write", "test.run", "docs", "edit.lint")
"""These come so often that a rule would be noise each time."""


@cached()
def _lines() -> list[list[str]]:
    with open(os.path.join(os.path.dirname(__file__), "moments.txt"), encoding="utf-8") as file:
        return [line.split(" ", 2) for line in file.read().split("\n") if line and not line.startswith("#")]


@cached()
def column(name: str) -> dict[str, list[str]]:
    """The values of each moment that has the column."""
    return {moment: values.split(" | ") for moment, found, values in _lines() if found == name}


def runners() -> list[str]:
    """The programs that run a project's named tasks."""
    return column("runners")["task"]


def is_moment(name: str) -> bool:
    return name in column("means")


def general(moments: list[str]) -> list[str]:
    """Each moment without its narrower case: `commit` for `commit.rewrite`."""
    return list(dict.fromkeys(moment.partition(".")[0] for moment in moments))


def general_moments() -> list[str]:
    return general(list(column("means")))


def acts() -> set[str]:
    """The moments that cannot be taken back, so that their rules come a step early."""
    return {*column("follows"), *column("awaits")}


def meaning(moment: str) -> str:
    return column("means")[moment][0]


def with_including(moments: set[str]) -> set[str]:
    return moments | {moment for moment, included in column("includes").items() if not moments.isdisjoint(included)}


def following(moments: set[str]) -> set[str]:
    """The moments of which these are the step before."""
    return {moment for moment, earlier in column("follows").items() if not moments.isdisjoint(earlier)}
