"""The moments that a command, an edit or a tool call is, and those that it comes a step before. Hooks use this."""

from consolidator.lightweight import cached
from consolidator.moments import table
from consolidator.text.globs import matches_glob
from consolidator.tool_calls.launchers import after_options


def moments_of_command(words: list[str]) -> set[str]:
    """The acts that one command is, such as `commit` or `push`. `words` begin with the program."""
    return table.with_including(_matching("runs", words))


def moments_after_command(words: list[str]) -> set[str]:
    """The acts that usually come next."""
    return _matching("awaits", words) | table.following(moments_of_command(words))


def moments_of_path(path: str) -> set[str]:
    """Of an edit. `path` starts at the checkout, since the folders above it say nothing about the file."""
    path = "/" + path.replace("\\", "/").lower()
    name, found = path.rpartition("/")[2], set()
    for moment, globs in table.column("edits").items():
        for glob in globs:
            if glob.strip("*").partition("*")[0] not in path:  # most end here
                continue
            if matches_glob(path, f"*/{glob}") if "/" in glob else matches_glob(name, glob):
                found.add(moment)
    return table.with_including(found | {"edit"})


def moments_of_tool(name: str) -> set[str]:
    calls = table.column("calls")
    return {moment for moment, globs in calls.items() if any(matches_glob(name, glob) for glob in globs)}


@cached()
def _by_program(column: str) -> dict[str, list[tuple[str, str]]]:
    found: dict[str, list[tuple[str, str]]] = {}
    for moment, commands in table.column(column).items():
        for command in commands:
            program, _, arguments = command.partition(" ")
            found.setdefault(program, []).append((moment, arguments))
    return found


def _matching(column: str, words: list[str]) -> set[str]:
    if not words:
        return set()
    program, *arguments = words
    if program in ("gh", "glab") and arguments[:1] == ["-R"]:  # for most programs, `-R` takes no value
        arguments = arguments[2:]
    patterns = _by_program(column)
    found = set()
    for moment, wanted in patterns.get(program, ()):
        first = wanted.partition(" ")[0]
        if (first in arguments or not first.isalpha()) and _fits(arguments, wanted.split()):
            found.add(moment)
    if program in table.runners() and (name := _task_name(arguments)):
        found |= {moment for moment, wanted in patterns["task"] if matches_glob(name, wanted)}
    return found


def _task_name(arguments: list[str]) -> str:
    at = after_options(arguments, 0)
    if arguments[at : at + 1] in (["run"], ["task"]):
        at = after_options(arguments, at + 1)
    return "".join(arguments[at : at + 1])


def _fits(arguments: list[str], wanted: list[str]) -> bool:
    at = 0
    for word in wanted:
        if word.startswith("!"):
            if any(matches_glob(argument, word[1:]) for argument in arguments):
                return False
        elif word.startswith("-") or "*" in word:
            if not any(matches_glob(argument, word) for argument in arguments):
                return False
        else:
            at = after_options(arguments, at)
            if at >= len(arguments) or word not in ("+", arguments[at]):
                return False
            at += 1
    return True
