"""Tells the user's own rules in an instruction file from the routing snippet that `install` put there."""

from pathlib import Path

from consolidator.files.text import read_text

BEGIN, END = "<!-- consolidator:begin -->", "<!-- consolidator:end -->"


def has_own_rules(path: Path) -> bool:
    before, _, rest = (read_text(path) or "").partition(BEGIN)
    return bool((before + rest.partition(END)[2]).strip())
