"""Says what a simple shell command is: a check, a change, or only a look around."""

import posixpath
import re
from functools import lru_cache
from itertools import pairwise

from consolidator.text.patterns import lazy
from consolidator.tool_calls.launchers import after_options, unwrap_command
from consolidator.tool_calls.shell import Command, split_commands

TASK_RUNNERS = {"make", "just", "task", "mise", "rake", "tox", "nox", "turbo", "nx", "hatch"}
_HAVE_TASKS = TASK_RUNNERS | {
    "npm", "pnpm", "yarn", "bun", "deno", "go", "cargo", "swift", "dotnet", "mvn", "mvnw", "gradle", "gradlew", "mix",
    "flutter", "dart", "zig", "bazel", "sbt", "composer", "rails", "docker", "nix", "next", "vite", "playwright",
    "cabal", "stack", "dune", "goreleaser", "terraform", "helm", "uv", "poetry", "manage.py",
}  # fmt: skip
_TAKE_MANY_GOALS = {"mvn", "mvnw", "gradle", "gradlew", "sbt"}
_TASKS = (
    ("test", lazy(r"(?:^|[:_-])(?:tests?|spec|e2e|nextest|verify)(?:$|[:_-])")),
    ("types", lazy(r"type-?check|check[:-]types|^tsc(?:$|:)|^mypy$")),
    ("lint", lazy(r"(?:^|[:_-])(?:lint|vet|clippy|check|validate|analyze)(?:$|[:_-])")),
    ("build", lazy(r"(?:^|[:_-])(?:build|compile|assemble|package)(?:$|[:_-])")),
)
_CHECKERS = {
    **dict.fromkeys(["pytest", "unittest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "tox", "nox",
                     "gotestsum", "bats", "cypress"], "test"),
    **dict.fromkeys(["mypy", "pyright", "tsc", "vue-tsc"], "types"),
    **dict.fromkeys(["ruff", "eslint", "flake8", "pylint", "golangci-lint", "rubocop", "shellcheck", "biome",
                     "swiftlint", "staticcheck", "oxlint", "actionlint", "markdownlint", "phpstan"], "lint"),
    **dict.fromkeys(["xcodebuild", "cmake", "ninja", "webpack", "gcc", "g++", "clang", "javac", "rustc"], "build"),
}  # fmt: skip
_NOT_CHECKING = {"--version", "version", "--help", "-h", "help", "format", "fmt", "-list", "linters",
                 "-showBuildSettings"}  # fmt: skip
_ONE_OFF = lazy(r"""(?:^|[ ='"])(?:/|~|\.\./|[A-Za-z]:[\\/])|[$…]|\[REDACTED|\b(?:tmp|fix|watch|write)\b""")
_PROJECT_SCRIPT = lazy(r"(?:\./)?(?:(?:scripts?|bin|tools|ci|\.ci)/[\w./-]+|manage\.py|setup\.py|[\w-]+\.sh)")
_PICKS_TESTS = {"-run", "-k", "-t", "-g", "--filter", "--grep", "--test", "--tests", "--testNamePattern", "--lf",
                "--testPathPattern", "-only-testing", "-Dtest", "-bench", "--collect-only", "--dry-run"}  # fmt: skip
_TAKE_NO_VALUE = {"--", "-v", "-vv", "-q", "-x", "-s", "--quiet", "--verbose", "--release", "--lib", "--run"}
_WHOLE_PROJECT = {".", "./...", "src", "./src", "lib", "app", "test", "tests", "spec", "run", "check", "build", "lint",
                  "ci", "discover", "compose", "flake", "clean", "all", "warnings"}  # fmt: skip

# Exit status 1 from these is an answer, not a failure.
_LOOKING = {
    "grep", "rg", "egrep", "ag", "find", "fd", "ls", "cat", "head", "tail", "sed", "awk", "wc", "which", "type", "test",
    "[", "[[", "diff", "cmp", "echo", "printf", "pwd", "cd", "stat", "file", "tree", "sort", "uniq", "jq", "nl", "true",
    "false", "sleep", "pgrep", "ps", "lsof", "du", "df", "tee", "cut", "tr", "xargs", "date", "done", "fi", "for", "}",
    "export", "source", ".", "set", "exit", "readlink", "open", "kill", "pkill", "less", "printenv",
}  # fmt: skip
_LOOKING_GIT = {"status", "diff", "log", "show", "grep", "branch", "blame", "ls-files", "rev-parse", "remote",
                "check-ignore", "cat-file", "ls-tree", "merge-base", "describe", "tag", "add"}  # fmt: skip
_CHANGING = {"rm", "mv", "cp", "mkdir", "chmod", "chown", "ln", "touch", "patch", "export", "unset", "kill", "pkill",
             "createdb", "black", "isort"}  # fmt: skip
_CHANGING_WORDS = {
    "install", "add", "i", "ci", "remove", "uninstall", "update", "upgrade", "sync", "tidy", "get",
    "generate", "migrate",
    "clean", "fmt", "format", "up", "start", "restart", "trust", "allow", "login", "init", "lock", "rebuild", "prune",
}  # fmt: skip
_CHANGING_GIT = {"checkout", "switch", "restore", "reset", "stash", "pull", "rebase", "merge", "revert", "apply",
                 "clean", "submodule", "config", "cherry-pick", "rm", "mv"}  # fmt: skip


@lru_cache(maxsize=256)
def commands_in(line: str) -> list[tuple[Command, list[str]]]:
    """The simple commands of a line, each with its words less any launcher, looking inside `sh -c "..."`."""
    found = []
    for command in split_commands(line):
        words = unwrap_command(command.words)
        if len(words) == 3 and words[0] in ("sh", "bash", "zsh") and words[1] in ("-c", "-lc"):
            inner = split_commands(words[2])
            if inner:
                inner[-1].then = command.then
            found += [(part, unwrap_command(part.words)) for part in inner]
        else:
            found.append((command, words))
    return found


def subcommand(words: list[str]) -> str:
    at = after_options(words, 1)
    if words[at : at + 1] in (["run"], ["run-script"], ["flake"], ["compose"]) and words[0] not in ("go", "cargo"):
        at = after_options(words, at + 1)
    return words[at] if at < len(words) else ""


def check_kind(words: list[str]) -> str:
    """`test`, `types`, `lint` or `build` for a command that checks the code; else nothing."""
    if not words or _NOT_CHECKING.intersection(words[1:3]):
        return ""
    program = words[0]
    if program in ("python", "python3", "sh", "bash") and len(words) > 1 and words[1].endswith((".py", ".sh")):
        return check_kind([posixpath.basename(words[1]), *words[2:]])
    if program in _CHECKERS:
        return "test" if program == "xcodebuild" and "test" in words else _CHECKERS[program]
    if program in _TAKE_MANY_GOALS and len(words) > 1:
        goals = [re.sub("(?<=[a-z])(?=[A-Z])", "-", word).lower() for word in words[1:] if not word.startswith("-")]
        if program.startswith("mvn") and "install" in goals:
            goals.append("build")
        return _kind_of_tasks(goals)
    if program in _HAVE_TASKS:
        task = subcommand(words)
        if task in _CHECKERS or (not task and program == "make"):
            return _CHECKERS.get(task, "build")
        return _kind_of_tasks([task])
    if program.endswith((".sh", ".py")):
        return _kind_of_tasks([program[:-3]])
    if words[:2] == ["node", "--test"]:
        return "test"
    return "lint" if words[:2] == ["pre-commit", "run"] else ""


def _kind_of_tasks(tasks: list[str]) -> str:
    for kind, name in _TASKS:
        if any(name.search(task) for task in tasks):
            return kind
    return ""


def is_narrow(words: list[str]) -> bool:
    """Whether a check is limited to particular tests, files or packages."""
    return any(
        word in ("-run", "-k", "-t", "--filter", "--grep")
        or word.startswith(("-only-testing", "-run=", "--filter="))
        or (re.search(r"\w/\w|^\./\w|::|\w\.(?:py|[jt]sx?|rb|go|rs)$", word) is not None and not word.startswith("-"))
        for word in words[1:]
    )


def is_project_command(line: str) -> bool:
    """Whether anybody could run a check as it stands, on the whole project: it picks no tests and needs no set-up."""
    if _ONE_OFF.search(line):
        return False
    for _, words in commands_in(line):
        if words[:1] == ["cd"] or not words:
            continue
        scripts = [word for word in words[:2] if word.endswith((".py", ".sh"))]
        if scripts and not _PROJECT_SCRIPT.fullmatch(scripts[0]):
            return False
        rest = [word for word in words[1:] if word not in scripts]
        if _PICKS_TESTS.intersection(word.partition("=")[0].partition(":")[0] for word in rest):
            return False
        for before, word in pairwise(["", *rest]):
            is_value = before.startswith("-") and before not in _TAKE_NO_VALUE and not is_narrow(["", word])
            is_task = word == subcommand(words) and words[0] in _HAVE_TASKS
            is_goal = words[0] in TASK_RUNNERS | _TAKE_MANY_GOALS
            if not (word.startswith("-") or is_value or is_task or is_goal or word.rstrip("/") in _WHOLE_PROJECT):
                return False
    return True


def only_looks(words: list[str]) -> bool:
    return not words or words[0] in _LOOKING or (words[0] == "git" and subcommand(words) in _LOOKING_GIT)


def changes_something(words: list[str]) -> bool:
    """Whether the command may mend a failure: it installs, generates, formats, starts, moves or removes."""
    if not words or (words[0] in _TAKE_MANY_GOALS and check_kind(words)):
        return False
    if words[0] == "git":
        if subcommand(words) == "config" and sum(not word.startswith("-") or "unset" in word for word in words) < 4:
            return False
        return subcommand(words) in _CHANGING_GIT and not {"--get", "--list", "list", "-l"}.intersection(words)
    if words[0] in _CHANGING or {"--fix", "--write"}.intersection(words) or words[:2] == ["gofmt", "-w"]:
        return True
    tasks = {part for word in words[1:4] for part in word.split(":")}
    return words[0] not in _LOOKING and words[0] not in ("gh", "kubectl") and bool(_CHANGING_WORDS & tasks)
