"""An entry's `enforce:` lines. Each holds one check, written as the options of `consolidator enforce`."""

import shlex

from consolidator.enforcement.checks import ACTS, Check
from consolidator.notes import frontmatter
from consolidator.notes.markdown import outside_code
from consolidator.text.patterns import lazy
from consolidator.tool_calls.shell import split_commands

_LINE = lazy(r"(?i)(?:[-*] )?\**enforce\**\s?:\**\s*(--.*)")
_WORDING_LINE = lazy(r"(?:reminder|keywords|triggers|when):")
_DETAIL_OPTIONS = {"forbid-text": "--in", "require": "--before"}
_LONGEST_VALUE = 300


def options_of(check: Check) -> str:
    words = [f"--{check.kind}", check.value] if check.value else [f"--{check.kind}"]
    return shlex.join(words + ([_DETAIL_OPTIONS[check.kind], check.detail] if check.detail else []))


def problem_with(check: Check) -> str:
    """Why the hook could not apply it, or nothing."""
    option = f"--{check.kind}"
    if check.kind == "hold":
        return f"{option} takes no value." if check.value else ""
    if check.kind not in ("deny-command", "protect", "forbid-text", "require"):
        return f"{option} is not a check."
    if not check.value.strip():
        return f"{option} is empty."
    for text in (check.value, check.detail):
        if len(text) > _LONGEST_VALUE or not text.replace("\u3000", " ").isprintable():
            return f"{option} takes one line of at most {_LONGEST_VALUE} printable characters."
    if check.kind == "require" and check.detail not in ACTS:
        return f"{option} needs --before, with one of: {', '.join(ACTS)}."
    if check.kind in ("deny-command", "require"):
        commands = split_commands(check.value)
        if len(commands) != 1 or commands[0].writes or not commands[0].words:
            return f"{option} takes one command, without `&&`, `|` or `>`. Repeat the option for each command."
        if commands[0].words[0].startswith("-"):
            return f"{option} must begin with a program, as in 'git commit --no-verify'."
    return ""


def stated_lines(text: str) -> list[str]:
    """What follows `enforce:` in each such line of the body, whether or not it is a valid check."""
    if "enforce" not in text.lower():
        return []
    return [found[1].strip() for line in outside_code(frontmatter.parse(text).body) if (found := _LINE.match(line))]


def stated_checks(text: str) -> list[Check]:
    return list(dict.fromkeys(check for line in stated_lines(text) if (check := parse_check(line))))


def parse_check(options: str) -> Check | None:
    try:
        option, *values = shlex.split(options)
    except ValueError:
        return None
    kind = option.removeprefix("--")
    if len(values) == 3 and values[1] == _DETAIL_OPTIONS.get(kind):
        check = Check(kind, values[0], values[2])
    elif len(values) <= 1:
        check = Check(kind, *values)
    else:
        return None
    return None if problem_with(check) else check


def with_checks(text: str, checks: list[Check]) -> str:
    """With these lines in place of its own, after the lines of its wording or else at the top of its body."""
    document = frontmatter.parse(text)
    prose = set(outside_code(document.body))
    lines = [line for line in document.body.split("\n") if not (line in prose and _LINE.match(line))]
    added = [f"enforce: {options_of(check)}" for check in checks]
    wording = [index for index, line in enumerate(lines) if line in prose and _WORDING_LINE.match(line)]
    if wording:
        at = wording[-1] + 1
    else:
        at = 1 if lines and not lines[0] else 0
        if added and "".join(lines[at : at + 1]):
            added.append("")
    return document.head + "\n".join([*lines[:at], *added, *lines[at:]])
