"""The changes made while an error was open, and which of them could have mended it."""

from dataclasses import dataclass, field
from functools import lru_cache
from posixpath import basename

from consolidator.extract.commands import changes_something, check_kind, subcommand
from consolidator.extract.errors import whole_lines
from consolidator.extract.facts import Remedy
from consolidator.extract.steps import Edit
from consolidator.language.nouns import is_common
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_FORMATTERS = {"black", "isort", "prettier", "gofmt", "gofumpt", "goimports", "rustfmt", "clang-format", "shfmt",
               "autopep8", "yapf", "swiftformat", "dprint"}  # fmt: skip
_FORMAT_TASK = lazy(r"(?:^|:)(?:fmt|format|fix|prettier)(?:$|:)|^--(?:fix|write|apply|autocorrect)$|^spotlessApply$")
_REPAIRS_GIT = {"read-tree", "update-index", "update-ref", "fetch", "gc", "prune", "repack", "lfs"}
_HOUSEKEEPING = {"mkdir", "touch", "cp", "mv", "rm", "ln", "chmod", "chown", "export", "unset", "kill", "pkill", "git"}
_CACHE = lazy(r"(?i)node_modules|cache|venv|\.next|\.turbo|\b(?:dist|build|target|vendor)\b|lock|DerivedData")
_PROSE_FILE = lazy(r"(?i)\.(?:mdx?|rst|adoc)$|(?:^|/)(?:LICENSE|CHANGELOG|NOTES|TODO)(?:\.txt)?$")
_SETTINGS_FILE = lazy(
    r"(?i)\.(?:toml|ya?ml|ini|cfg|conf|lock|nix|gradle|kts|properties|mod|plist|csproj)$|config\.\w+$|^\.[\w.-]+$"
    r"|^(?:package\.json|tsconfig.*|requirements.*|Makefile|Dockerfile.*|Gemfile|pom\.xml|setup\.py|CMakeLists\.txt)$"
)
_NO_CODE = lazy(r"\W*$|(?://|# |/?\* )(?! ?(?:@ts-|eslint|nolint|go:|type:|noqa))|\[[\w ]+\]$")
_SKIPS_A_TEST = lazy(r"\b(?:it|test|describe|mark|unittest)\.(?:skip|xfail)\b|\bt\.Skip|\bxit\(|#\[ignore|@Disabled")
_CLIPPED = lazy(r"\[(?:…|removed\]|(?:[\w ]{0,30} )?(?:clipped|truncated)\])")
_NAME = lazy(r"[A-Za-z_][A-Za-z0-9_]{2,}")
_SHOWN_LINES = 3
_MAX_LINES = 200
_MAX_CHANGES = 40
_MAX_UNLINKED = 3


def formats(words: list[str]) -> bool:
    if words[:1] == ["git"] or "audit" in words:
        return False
    return not _FORMATTERS.isdisjoint(words[:2]) or any(_FORMAT_TASK.search(word) for word in words[1:])


def reverts(words: list[str]) -> bool:
    """Whether it puts other code in the place of the code that failed."""
    task = subcommand(words) if words[:1] == ["git"] else ""
    if task in ("checkout", "switch"):
        return {"-b", "-B", "-c"}.isdisjoint(words)
    return (
        task == "revert" or (task == "restore" and "--staged" not in words) or (task == "reset" and "--hard" in words)
    )


def may_mend(words: list[str]) -> bool:
    if words[:1] == ["git"] and subcommand(words) in (*_REPAIRS_GIT, "stash", "checkout", "switch"):
        return subcommand(words) in _REPAIRS_GIT
    return changes_something(words) and not formats(words) and check_kind(words) in ("", "build")


def is_prose(path: str) -> bool:
    return _PROSE_FILE.search(path) is not None


def is_settings(path: str) -> bool:
    return _SETTINGS_FILE.search(basename(path)) is not None


@lru_cache(maxsize=256)
def names_in(text: str) -> frozenset[str]:
    """The words and identifiers that could tie a change or a sentence to an error."""
    return frozenset(name for name in set(_NAME.findall(text.lower())) if not is_common(name))


@dataclass(slots=True)
class _Change:
    """A command, or all the edits of one file taken together."""

    remedy: Remedy
    is_aside: bool
    """It was made only after the user had asked for something else."""
    is_housekeeping: bool = False
    is_unseen: bool = False
    """The record does not say which lines changed."""


@dataclass(slots=True)
class Remedies:
    """Gathers changes, and picks those that bear on an error."""

    _changes: dict[str, _Change] = field(default_factory=dict)

    def see_command(self, text: str, words: list[str], is_aside: bool) -> None:
        if len(self._changes) < _MAX_CHANGES:
            is_housekeeping = words[0] in _HOUSEKEEPING
            self._changes.setdefault(text, _Change(Remedy(command=shorten(text, 200)), is_aside, is_housekeeping))

    def see_edit(self, edit: Edit, is_aside: bool) -> None:
        if len(self._changes) >= _MAX_CHANGES and edit.path not in self._changes:
            return
        change = self._changes.setdefault(edit.path, _Change(Remedy(edit.path), is_aside))
        remedy = change.remedy
        remedy.clipped = remedy.clipped or _CLIPPED.search(edit.removed + edit.added) is not None
        change.is_unseen = change.is_unseen or remedy.clipped or not (edit.removed or edit.added)
        if _without_layout(edit.removed) == _without_layout(edit.added):
            # Where indentation has a meaning, it can be the remedy, though no line differs without it.
            change.is_unseen = change.is_unseen or edit.path.endswith((".yml", ".yaml", "Makefile"))
            return
        before, after = _code_lines(edit.removed), _code_lines(edit.added)
        # A line that one edit adds and the next takes out again was a false start.
        _apply([line for key, line in before.items() if key not in after], remedy.removed, remedy.added)
        _apply([line for key, line in after.items() if key not in before], remedy.added, remedy.removed)

    def pick(self, error: str, context: str, only_linked: bool = False) -> list[Remedy]:
        """The likeliest cause first. `error` has the message and its code, and `context` the command and its output.

        A change is linked to the error if either names its file, or if it holds one of the error's names. Where none
        is linked, a few changes made straight after the error are still its likely remedy, and many are not.
        """
        names = names_in(error)
        changes = [change for change in self._changes.values() if _is_real(change, context)]
        if any(_SKIPS_A_TEST.search(line) for change in changes for line in change.remedy.added):
            return []
        ranked = sorted(changes, key=lambda change: -_link(change.remedy, names, error, context))
        linked = [change for change in ranked if _link(change.remedy, names, error, context)]
        others = [change for change in ranked[len(linked) :] if not change.is_aside and _may_act_unnamed(change)]
        if linked:
            others = [change for change in others if change.remedy.command or is_settings(change.remedy.path)]
        elif only_linked or len(others) > _MAX_UNLINKED:
            return []
        return [_abridged(change.remedy, names) for change in linked + others]


def _without_layout(text: str) -> str:
    return "".join(text.split())


def _code_lines(text: str) -> dict[str, str]:
    lines = (line for line in whole_lines(text)[:_MAX_LINES] if not _NO_CODE.match(line))
    return {"".join(line.split()): line for line in lines}


def _apply(lines: list[str], to: list[str], opposite: list[str]) -> None:
    for line in lines:
        if line in opposite:
            opposite.remove(line)
        elif len(to) < _MAX_LINES:
            to.append(line)


def _is_real(change: _Change, context: str) -> bool:
    """Not an edit of comments, of layout or of a document that the error has nothing to do with."""
    remedy = change.remedy
    if remedy.command:
        return True
    if is_prose(remedy.path) and basename(remedy.path) not in context:
        return False
    return bool(remedy.removed or remedy.added or change.is_unseen)


def _may_act_unnamed(change: _Change) -> bool:
    """An install or an edit can mend an error that does not name it. Moving a file about hardly does."""
    command = change.remedy.command
    if not change.is_housekeeping:
        return True
    if command.startswith("git "):
        return any(task in command.split() for task in ("config", "submodule", *_REPAIRS_GIT - {"fetch"}))
    return command.startswith(("export", "unset", "kill", "pkill", "chmod")) or _CACHE.search(command) is not None


def _link(remedy: Remedy, names: frozenset[str], error: str, context: str) -> int:
    if remedy.command:
        operands = remedy.command.split()[1:]
        is_named = any(len(name := basename(word.rstrip("/"))) > 3 and name in error for word in operands)
        return 3 if is_named or not names.isdisjoint(names_in(" ".join(map(basename, operands)))) else 0
    name = basename(remedy.path)
    shares_a_name = not names.isdisjoint(names_in(" ".join([name.partition(".")[0], *remedy.removed, *remedy.added])))
    return 2 * (name in error) + (name in context) + shares_a_name


def _abridged(remedy: Remedy, names: frozenset[str]) -> Remedy:
    """Keeps the lines that have most in common with the error, in their own order."""

    def best(lines: list[str]) -> list[str]:
        ranked = sorted(range(len(lines)), key=lambda index: -len(names & names_in(lines[index])))
        return [shorten(lines[index], 120) for index in sorted(ranked[:_SHOWN_LINES])]

    removed, added = best(remedy.removed), best(remedy.added)
    left_out = len(remedy.removed) + len(remedy.added) - len(removed) - len(added)
    return Remedy(remedy.path, removed, added, remedy.command, left_out, remedy.clipped)
