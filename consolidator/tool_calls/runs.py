"""Lists all that a shell line runs: in pipelines, subshells, substitutions, `bash -c` and behind launchers.

What is only text, such as an argument of `echo`, a commit message or a here-document, is not run. Hooks use this.
"""

import posixpath

from consolidator.lightweight import cached
from consolidator.tool_calls.launchers import program_positions
from consolidator.tool_calls.shell import SHELLS, Command, split_commands

_DEEPEST = 5
_MOST_LAUNCHERS = 8
_CONDITIONS = ("if", "elif", "while", "until", "!")
_XARGS_OPTIONS_WITH_VALUE = ("-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E")


class Run:
    """One command that a line runs."""

    __slots__ = ("chain", "command", "ends_line", "folder", "forms", "piped_from")

    def __init__(self, command: Command, words: list[str], folder: str) -> None:
        self.command = command
        positions = [at for at in program_positions(words) if at < len(words)][-_MOST_LAUNCHERS:]
        self.forms = [[_program_name(words[at]), *words[at + 1 :]] for at in positions]
        """Its words from each launcher on, outermost first: `sudo npx tsc`, `npx tsc` and `tsc`."""
        self.folder = folder
        """Where `cd` has led, relative to where the line starts."""
        self.piped_from: Run | None = None
        self.chain: object = None
        """Shared by commands of which each runs only if those before it have passed. None if its failure is hidden."""
        self.ends_line = False
        """If the line has passed, so has this command."""

    @property
    def words(self) -> list[str]:
        """The real program and its arguments."""
        return self.forms[-1] if self.forms else []


@cached(maxsize=4)  # a hook asks once for checks and once for reminders
def runs_in(line: str) -> list[Run]:
    """In the order in which they start."""
    return _read(line, "", 0, object())


def commands_and_paths(line: str) -> tuple[list[list[str]], list[str]]:
    """The words of each command in a line, with and without its launchers, and the paths that the line may change."""
    from consolidator.tool_calls.writes import writes_of

    runs = runs_in(line)
    return [form for run in runs for form in run.forms], [write.path for run in runs for write in writes_of(run)]


def _program_name(word: str) -> str:
    """`/usr/bin/npm`, `npm.cmd` and the `npm@10` of a launcher are all `npm`."""
    name = word.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe").removesuffix(".cmd")
    return name.partition("@")[0] or name


def _read(line: str, folder: str, depth: int, last_chain: object) -> list[Run]:
    """`last_chain` is the chain of the commands that decide the line's own status."""
    commands = split_commands(line)
    runs: list[Run] = []
    outer_folders: list[str] = []
    previous = None
    for command, chain in zip(commands, _chains(commands, last_chain), strict=True):
        outer_folders += [folder] * command.opens
        for _ in range(min(-command.opens, len(outer_folders))):
            folder = outer_folders.pop()
        run = Run(command, _without_keyword(command.words), folder)
        run.chain = chain
        run.piped_from = previous if previous and previous.command.then == "|" else None
        runs += [*_substituted(run, depth), run, *_started_by(run, depth)]
        if run.words[:1] in (["cd"], ["pushd"]):
            target = run.words[-1] if len(run.words) > 1 else "~"
            folder = target if target.startswith(("~", "$")) else posixpath.join(folder, target)[-4096:]
        previous = run
    if depth == 0:
        for run in runs:
            run.ends_line = run.chain is last_chain
    return runs


def _without_keyword(words: list[str]) -> list[str]:
    return words[1:] if words and words[0] in _CONDITIONS else words


def _chains(commands: list[Command], last_chain: object) -> list[object]:
    """For each command, what `Run.chain` describes."""
    options = [word for command in commands if command.words[:1] == ["set"] for word in command.words[1:]]
    passes_on = {"&&"}
    if "pipefail" in options:
        passes_on.add("|")
    if any(option[:1] == "-" and "e" in option for option in options):
        passes_on.add(";")
    chains: list[object] = []
    chain = last_chain
    for index in reversed(range(len(commands))):
        command = commands[index]
        is_last = index == len(commands) - 1
        feeds_a_pipe = command.then == "|" and "|" not in passes_on
        if command.then in ("||", "&") or not (is_last or feeds_a_pipe or command.then in passes_on):
            chain = object()
        is_condition = bool(command.words) and command.words[0] in _CONDITIONS
        may_be_skipped = index > 0 and commands[index - 1].then == "||"
        chains.append(None if feeds_a_pipe or is_condition or may_be_skipped else chain)
    return chains[::-1]


def _substituted(run: Run, depth: int) -> list[Run]:
    text = " ".join(run.command.quoted)
    if depth >= _DEEPEST or not ("$(" in text or "`" in text):
        return []
    from consolidator.tool_calls.substitutions import substitutions

    return [inner for line in substitutions(text) for inner in _read(line, run.folder, depth + 1, None)]


def _started_by(run: Run, depth: int) -> list[Run]:
    """What a shell, `eval`, `xargs` or `find` is told to run."""
    if depth >= _DEEPEST or not run.words:
        return []
    program, *arguments = run.words
    if program in SHELLS:
        return _read(_script_of(run), run.folder, depth + 1, run.chain)
    if program == "eval":
        return _read(" ".join(arguments), run.folder, depth + 1, run.chain)
    at = len(arguments)
    if program in ("xargs", "watch"):
        at = 0
        while at < len(arguments) and arguments[at].startswith("-"):
            at += 2 if arguments[at] in _XARGS_OPTIONS_WITH_VALUE else 1
    elif program == "find":
        at = next((index + 1 for index, word in enumerate(arguments) if word in ("-exec", "-execdir")), at)
    if at >= len(arguments):
        return []
    inner = Run(Command(), arguments[at:], run.folder)
    return [inner, *_started_by(inner, depth + 1)]


def _script_of(shell: Run) -> str:
    """The text after `-c`, or else a here-document that stands in for a script file."""
    arguments = shell.words[1:]
    for index, word in enumerate(arguments):
        is_short_options = word[:1] == "-" and word[1:].isalpha() and word.islower()
        if (is_short_options and "c" in word) or word.lower() == "-command":
            return next((text for text in arguments[index + 1 :] if not text.startswith("-")), "")
    return shell.command.heredoc if all(word.startswith("-") for word in arguments) else ""
