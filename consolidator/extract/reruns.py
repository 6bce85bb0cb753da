"""Compares a command that passed with one that failed: whether it is the same, and how it was started differently."""

from consolidator.extract.attempts import CommandPart
from consolidator.extract.lessons import could_not_start
from consolidator.text.patterns import lazy
from consolidator.tool_calls.shell import join_words

_CHANGES_NO_RESULT = lazy(r"(?i)debug|trace|verbose|color|log|pager|^(?:time|timeout|env|\d\w*)$")
_BYPASS = lazy(r"(?i)skip|disable_?hooks|^HUSKY=|^LEFTHOOK=|no_?verify|reject_unauthorized|insecure|^sudo$")


def is_same_check(passed: CommandPart, failed: CommandPart) -> bool:
    """The same command, or the same with no list of tests or files, so that it runs them all."""
    if passed.identity == failed.identity:
        return True
    whole = [word for word in passed.identity[:-1] if word not in ("./...", ".")]
    is_wider = bool(passed.kind) and failed.narrow and not passed.narrow
    return is_wider and passed.identity[-1] == failed.identity[-1] and set(whole) <= set(failed.identity)


def bypasses(passed: CommandPart, failed: CommandPart) -> bool:
    """Whether it passed with a safeguard switched off."""
    return any(_BYPASS.search(word.partition("=")[0] + "=" * ("=" in word)) for word in _added(passed, failed))


def difference(passed: CommandPart, failed: CommandPart, error: str) -> str:
    """How the command was run differently, if that can be what mended the error."""
    if option := refused_option(passed, failed, error):
        return f"without `{option}`"
    added, dropped = _added(passed, failed), _added(failed, passed)
    if added and (could_not_start(error) or any("=" in word for word in added)):
        return f"with `{join_words(list(passed.launcher))}` before it"
    return f"without `{join_words(dropped)}`" if dropped and could_not_start(error) else ""


def refused_option(passed: CommandPart, failed: CommandPart, error: str) -> str:
    """The one option that was left out, if the error quotes its value. A check that does less proves nothing."""
    words = failed.identity
    if failed.kind or words[0] == "git" or len(words) != len(passed.identity) + 2:
        return ""
    for at in range(1, len(words) - 2):
        is_refused = words[at].startswith("--") and f"'{words[at + 1]}'" in error
        if is_refused and words[:at] + words[at + 2 :] == passed.identity:
            return join_words(list(words[at : at + 2]))
    return ""


def _added(part: CommandPart, other: CommandPart) -> list[str]:
    new = (word for word in part.launcher if word not in other.launcher)
    return [word for word in new if not _CHANGES_NO_RESULT.search(word.partition("=")[0])]
