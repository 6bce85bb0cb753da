"""What every finder of secrets shares."""

from consolidator.lightweight import cached, re

REDACTED = "[REDACTED]"

# A class with a range beyond ASCII takes milliseconds to compile, so these list what they allow.
UNQUOTED = r"[!#-&(-_a-~]"
"""A visible ASCII character other than a quote."""
BARE = r"[!#-&(-\[\]-_a-~]"
"""The same without the backslash, which may begin an escaped quote or line end."""

Span = tuple[int, int]
"""Where a secret starts and ends."""


@cached()
def compiled(pattern: str) -> "re.Pattern[str]":
    return re.compile(pattern, re.ASCII)


def positions(text: str, word: str) -> list[int]:
    found, at = [], text.find(word)
    while at >= 0:
        found.append(at)
        at = text.find(word, at + len(word))
    return found
