"""Whether a command that an agent runs is the one that a check names."""

from consolidator.text.globs import matches_glob
from consolidator.tool_calls.launchers import program_positions
from consolidator.tool_calls.runs import Run
from consolidator.tool_calls.shell import SHELLS, split_commands

_PACKAGE_OPTIONS = "--prefix --cwd --dir -C --filter -F --workspace --registry --loglevel"
# The programs whose first argument is a subcommand, each with the options before it that take a value.
_WITH_SUBCOMMANDS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "gh": "-R --repo",
    "npm": f"{_PACKAGE_OPTIONS} -w",
    "pnpm": _PACKAGE_OPTIONS,
    "yarn": _PACKAGE_OPTIONS,
    "bun": _PACKAGE_OPTIONS,
    "pip": "--python --proxy --cache-dir",
    "uv": "--directory --project --python",
    "poetry": "-C --directory",
    "cargo": "-C -Z --config --color",
    "go": "-C",
    "docker": "-H --host -c --context",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
    "terraform": "",
    "brew": "",
    "apt": "-o",
    "apt-get": "-o",
}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SAME_SUBCOMMAND = {("npm", "i"): "install", ("npm", "add"): "install", ("npm", "t"): "test", ("pnpm", "i"): "install",
                    ("bun", "i"): "install", ("npm", "run-script"): "run"}  # fmt: skip
_SAME_OPTION = {
    ("git push", "-f"): "--force",
    ("git push", "-d"): "--delete",
    ("git commit", "-n"): "--no-verify",
    ("git commit", "-a"): "--all",
    ("git add", "-A"): "--all",
    ("git add", "-f"): "--force",
    ("git clean", "-f"): "--force",
    ("npm install", "-g"): "--global",
    ("rm", "-f"): "--force",
    ("rm", "-r"): "--recursive",
    ("rm", "-R"): "--recursive",
}
_MESSAGE_OPTIONS = {"git": ("-m", "-am", "--message"), "gh": ("-t", "--title", "-b", "--body")}
_ONLY_TELLS = {"--help", "--version", "--dry-run", "--collect-only"}


class _Arguments:
    """A command's arguments, in one spelling."""

    def __init__(self, program: str, words: list[str]) -> None:
        self.operands: list[str] = []
        options: list[str] = []
        valued, previous = _WITH_SUBCOMMANDS.get(program, "").split(), ""
        for word in words:
            if previous in _MESSAGE_OPTIONS.get(program, ()) or (previous in valued and not self.operands):
                word = ""
            elif word.startswith("--"):
                options += [word, word.partition("=")[0]]
            elif word.startswith("-") and word[1:].isalpha():
                options += [f"-{letter}" for letter in word[1:]]
            elif word.startswith("-") or (program == "cargo" and word.startswith("+")):
                options.append(word)
            else:
                self.operands.append(word)
            previous = word
        name = program
        if program in _WITH_SUBCOMMANDS and self.operands:
            self.operands[0] = _SAME_SUBCOMMAND.get((program, self.operands[0]), self.operands[0])
            name = f"{program} {self.operands[0]}"
        self.options = {_SAME_OPTION.get((name, option), option) for option in options}


def is_command(run: Run, named: str) -> bool:
    """It has the named program, subcommand and options, and the other named words in their order, among any more."""
    script = run.words[1:] if run.words[:1] and run.words[0] in SHELLS else []
    forms = [*run.forms, [script[0].rpartition("/")[2], *script[1:]]] if script else run.forms
    return any(_matches(form, named) for form in forms)


def does_the_work_of(run: Run, named: str) -> bool:
    """Like `is_command`, but not when it only prints help or what it would do."""
    if not is_command(run, named):
        return False
    only_tells = _ONLY_TELLS | {"-n"} if run.words[0] == "make" else _ONLY_TELLS
    return only_tells.isdisjoint(set(run.words) - set(named.split()))


def _matches(form: list[str], named: str) -> bool:
    program = "pip" if form[0] == "pip3" and "pip3" not in named else form[0]
    if program not in named and "*" not in named:  # most checks end here
        return False
    words = split_commands(named)[0].words
    first, *rest = words[program_positions(words)[0] :] or words
    if not matches_glob(program, first.rpartition("/")[2]):
        return False
    given, wanted = _Arguments(program, form[1:]), _Arguments(program, rest)
    has_options = all(any(matches_glob(option, glob) for option in given.options) for glob in wanted.options)
    return has_options and _has_operands(program, given.operands, wanted.operands)


def _has_operands(program: str, given: list[str], wanted: list[str]) -> bool:
    if program in _PACKAGE_MANAGERS and len(wanted) > (wanted[:1] == ["run"]):
        given, wanted = _without_run(program, given), _without_run(program, wanted)
    if wanted and program in _WITH_SUBCOMMANDS and not (given and matches_glob(given[0], wanted[0])):
        return False
    remaining = iter(given)
    return all(any(matches_glob(_plain(word), _plain(glob)) for word in remaining) for glob in wanted)


def _without_run(program: str, operands: list[str]) -> list[str]:
    """`pnpm run lint` is `pnpm lint`. npm and Bun have no such short form, but for npm's `test`."""
    has_short_form = program in ("pnpm", "yarn") or (program == "npm" and operands[1:2] == ["test"])
    return operands[1:] if has_short_form and operands[:1] == ["run"] else operands


def _plain(word: str) -> str:
    return word.removeprefix("./").removesuffix("/") or word[:1]
