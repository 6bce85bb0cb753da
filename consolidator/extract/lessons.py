"""Tells an error that could bite again from a slip, and from the everyday loop of editing and running again."""

from dataclasses import dataclass, field
from posixpath import basename

from consolidator.extract.errors import formatted_error_line, is_generic, without_place
from consolidator.extract.facts import Remedy
from consolidator.extract.remedies import is_prose, is_settings
from consolidator.extract.steps import Edit
from consolidator.text.patterns import lazy

_TYPO = lazy(
    r"(?i)unrecognized (?:subcommand|argument|option)|unknown (?:option|flag|command|subcommand)|is not a \w+ command"
    r"|no matches found|^usage:|invalid choice|missing script|no rule to make target|file or directory not found"
)
_TIDINESS = lazy(
    r"(?i)would reformat|would be reformatted|(?:not|properly|incorrectly) (?:formatted|sorted)|formatter would"
    r"|prettier|\((?:gofmt|gofumpt|goimports|gci)\)|trailing (?:white)?space|line too long|un-sorted|code style issues"
    r"|imported (?:and not used|but unused)|declared (?:and not used|but)|but never used|unused (?:import|variable)"
)
_EVERYDAY_GIT = lazy(
    r"(?i)\(fetch first\)|\(non-fast-forward\)|would be overwritten by|has no upstream branch|nothing to commit"
    r"|CONFLICT \(|you have unstaged changes|divergent branches|did not match any file"
)
_SURROUNDINGS = lazy(
    r"(?i)(?:not |un)supported|deprecat|no longer|incompatible|permission|denied|refus(?:ed|ing)|unauthori[sz]ed"
    r"|forbidden|timed out|already in use|is locked|deadlock|certificate|\b(?:ssl|tls|cors)\b|codec|out of memory"
    r"|too many|rate limit|\b(?:http|status)(?: code)?:? [45]\d\d|can only be used|only (?:works|available|allowed) in"
    r"|circular|hydration|(?-i:\bERR_[A-Z]|\bE(?:ACCES|ADDRINUSE|CONN[A-Z]+|MFILE|PERM|PIPE)\b|\bSQLSTATE)"
    r"|^[a-z_]\w*+(?:\.\w++)++: |^(?:Operational|Integrity|Programming|Prisma\w{0,40})Error"
)
_COMPARISON = lazy(r"(?i)assert|\bexpect|\bwant\b|\bshould\b|^(?:\(fail\)|●|✗|×|--- FAIL|FAIL)")
_FOUND_IN_CODE = lazy(
    r"(?i)\.\w{1,5}(?::\[?\d|\(\d)|^\d+:\d+ |error(?:\[\w+\]| TS\d)|^(?:Syntax|Name|Reference|Indentation)Error"
    r"|undefined|not defined|cannot import name|has no attribute|cannot find|is not a func"
)
_NOT_STARTED = lazy(
    r"(?i)not found|no such file|not recognized|unrecognized subcommand|unknown command|no module named"
    r"|permission denied|cannot find (?:module|package)|requires? |version|is not set"
)
_SHORT_OUTPUT = 10
_MAX_FILES = 2000


def may_teach(error: str, output: str) -> bool:
    """Whether any remedy could make it worth a page."""
    return not (is_generic(error) or _TIDINESS.search(error) or _EVERYDAY_GIT.search(output))


def may_be_logging(error: str, output: str) -> bool:
    """In a long output, a line in no tool's own form may be something that the program logs anyway."""
    return output.count("\n") > _SHORT_OUTPUT and not formatted_error_line(error)


def is_typo(error: str) -> bool:
    return _TYPO.search(error) is not None


def could_not_start(error: str) -> bool:
    """Whether the error may be down to how the command was started."""
    return _NOT_STARTED.search(error) is not None


def is_from_a_check(error: str) -> bool:
    """Whether it has the form that a compiler, a linter or a test gives it."""
    return without_place(error) != error or _COMPARISON.search(error) is not None


def comes_from_surroundings(error: str) -> bool:
    """It tells of a library, a service or the system, which the next piece of code will meet as well."""
    return _SURROUNDINGS.search(error) is not None and not _COMPARISON.search(error)


@dataclass(slots=True)
class NewCode:
    """Remembers what the session has written, since errors in that are part of writing it."""

    _first_edit: dict[str, int] = field(default_factory=dict)
    _edited_in_this_turn: bool = False

    def see_prompt(self) -> None:
        self._edited_in_this_turn = False

    def see_edit(self, edit: Edit, call: int) -> None:
        if not is_prose(edit.path) and not is_settings(edit.path):
            self._edited_in_this_turn = True
            if len(self._first_edit) < _MAX_FILES:
                self._first_edit.setdefault(edit.path, call)

    def has_caused(self, error: str, place: str) -> bool:
        """Whether an error that has just come points to new code, or is the kind that follows any change of code."""
        name = basename(place.rpartition(":")[0])
        if name and any(basename(path) == name for path in self._first_edit):
            return True
        return self._edited_in_this_turn and bool(_COMPARISON.search(error) or _FOUND_IN_CODE.search(error))

    def is_reworked_by(self, remedies: list[Remedy], call: int) -> bool:
        """Whether a remedy is in a file that the session had edited before that call."""
        return any(self._first_edit.get(remedy.path, call + 1) <= call for remedy in remedies)
