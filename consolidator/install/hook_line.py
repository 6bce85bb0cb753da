"""A hook's command as one line for the shell in which its client runs it."""

import re
import shlex

from consolidator.clients.base import Client

NEVER_FAILS = " 2>/dev/null || true"
_CALL_OPERATOR = "& "
_POWERSHELL_QUOTES = "['\u2018-\u201b]"


def hook_line(client: Client, words: list[str], platform: str) -> str:
    if platform != "win32":
        # A shell exits with 127 once the program is gone. PowerShell exits with 1, which no client takes for a denial.
        return shlex.join(words) + (NEVER_FAILS if client.denies_on_failure else "")
    words = [word.replace("\\", "/") for word in words]
    if all(re.fullmatch(r"[\w./:-]+", word) for word in words):  # the same in Git Bash and PowerShell
        return " ".join(words)
    if not client.can_use_powershell:
        return shlex.join(words)
    return _CALL_OPERATOR + " ".join("'" + re.sub(_POWERSHELL_QUOTES, r"\g<0>\g<0>", word) + "'" for word in words)


def words_of(line: str) -> list[str]:
    """The reverse of `hook_line`. Raises `ValueError` for an unclosed quote."""
    if not line.startswith(_CALL_OPERATOR + "'"):
        return shlex.split(line.removesuffix(NEVER_FAILS))
    quoted = re.findall(r"'((?:[^']|'')*+)'", line)
    return [re.sub(f"({_POWERSHELL_QUOTES})\\1", r"\1", word) for word in quoted]
