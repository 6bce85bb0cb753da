"""Reduces a shell call to the commands in it that do work, and how they ended."""

from dataclasses import dataclass

from consolidator.extract.commands import check_kind, is_narrow, only_looks, subcommand
from consolidator.extract.errors import error_and_header, outcome_of
from consolidator.extract.facts import CheckResult
from consolidator.extract.steps import Step
from consolidator.tool_calls.shell import join_words

_SILENCE = ("", "(Bash completed with no output)", "(No content)")
_VERBOSITY = {"-v", "-vv", "-q", "-qq", "-x", "-s", "--verbose", "--quiet", "--silent", "--no-header", "-count=1"}


@dataclass(frozen=True, slots=True)
class CommandPart:
    """One simple command of a shell call."""

    text: str
    """As it was run, less pipes and redirections."""
    identity: tuple[str, ...]
    """Equal for two runs of the same command."""
    kind: str
    narrow: bool
    launcher: tuple[str, ...] = ()
    """The variables and wrappers before the program, such as `uv run`."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """The commands of one shell call that do work, and how the call ended."""

    parts: tuple[CommandPart, ...]
    outcome: CheckResult
    error: str
    output: str
    header: str = ""
    """The generic line that announced the error, if any."""

    @property
    def text(self) -> str:
        return " && ".join(part.text for part in self.parts)


def _identity(words: list[str]) -> list[str]:
    if words[0] == "git" and subcommand(words) in ("commit", "status"):
        # The message may change between two tries. A commit that skips its hooks is another command.
        up_to_subcommand = words[: words.index(subcommand(words)) + 1]
        return up_to_subcommand + [word for word in words if word in ("--no-verify", "-n")]
    return [word for word in words if word not in _VERBOSITY and not word.startswith("--tb")]


def _shown(words: list[str]) -> str:
    return join_words([word.partition("\n")[0] + "…" if "\n" in word.strip() else word for word in words])


def _is_lone_status(words: list[str], step: Step) -> bool:
    """`git status` only looks, but it fails when the repository is damaged."""
    is_status = words[:1] == ["git"] and subcommand(words) == "status"
    return is_status and step.commands[0][1] is words and all(c.then == "|" for c, _ in step.commands[:-1])


def attempt_in(step: Step) -> Attempt | None:
    """The checks in a call or, if it has none, its other commands that do more than look."""
    tool = step.observation.tool
    if tool is None or not step.commands:
        return None
    working, folder = [], ""
    for index, (command, words) in enumerate(step.commands):
        if words[:1] == ["cd"] and len(words) > 1:
            folder = "" if words[1].startswith(("/", "~", "$")) else f"cd {join_words(words[1:2])} && "
        elif (not only_looks(words) or _is_lone_status(words, step)) and not command.heredoc:
            text, launcher = folder + _shown(command.words), tuple(command.words[: -len(words)])
            part = CommandPart(text, (*_identity(words), folder), check_kind(words), is_narrow(words), launcher)
            working.append((index, part))
    working = [(index, part) for index, part in working if part.kind] or working
    if not working:
        return None
    later = [command for command, _ in step.commands[working[0][0] : -1]]
    masked = any(command.then != "&&" for command in later)
    # In `check && grep ...` a failure may be the later command's.
    masked = masked or bool(tool.exit_code and working[-1][0] < len(step.commands) - 1)
    outcome = outcome_of(tool.output, tool.exit_code, masked)
    # Compilers and linters say nothing when all is well, and `| tail` hides nothing that they do say.
    only_trimmed = all(
        words[:1] in (["head"], ["tail"], ["cat"], ["tee"]) for _, words in step.commands[working[-1][0] + 1 :]
    )
    is_silent = only_trimmed and not tool.exit_code and tool.output.strip() in _SILENCE
    if outcome == "unknown" and is_silent and tool.status == "done" and (masked or tool.exit_code == 0):
        outcome = "passed"
    if tool.input.get("run_in_background") or (tool.status == "error" and outcome == "passed" and not masked):
        outcome = "unknown"
    error, header = error_and_header(tool.output) if outcome == "failed" else ("", "")
    return Attempt(tuple(part for _, part in working), outcome, error, tool.output, header)
