"""Tells a failure from a command's output, for a client that gives no exit status."""

import re

_HINTS = ("***", "fail", "error", "err!", "not found", "exit code")
# Only the closing words of test runners and build tools, since a command that passes may speak of errors too.
_FAILURE = r"""(?mx)
    ^g?make(?:\[\d+\])?:\ \*\*\* | ^npm\ (?:ERR!|error) | ^FAIL(?:ED)?\b | ELIFECYCLE | :\ command\ not\ found$
  | ^[Ee]rror(?:\[\w+\]|\ TS\d+)?: | \b[1-9]\d{0,6}\ (?:failed|errors?)\b | \b[Ee]xit\ code:?\ [1-9]
"""
_ENDING = 4000


def reports_failure(output: str) -> bool:
    ending = output[-_ENDING:]
    return any(hint in ending.lower() for hint in _HINTS) and re.search(_FAILURE, ending) is not None
