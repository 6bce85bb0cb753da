"""Parses TOML from outside, in bounded time and memory."""

import re
import tomllib
from typing import Any

from consolidator.files.limits import MAX_KEY_PARTS

_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`. The standard parser's memory grows with the square of a dotted key's length."""
    if any(line.count(".") >= MAX_KEY_PARTS and re.search(_LONG_KEY, line) for line in text.split("\n")):
        raise ValueError(f"a key has over {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
