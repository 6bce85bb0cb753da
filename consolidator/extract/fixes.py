"""Finds fixes: a command failed, something changed, and the same command passed."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from posixpath import basename

from consolidator.extract.attempts import Attempt, CommandPart
from consolidator.extract.commands import changes_something
from consolidator.extract.entities import named_in
from consolidator.extract.errors import signature, whole_lines
from consolidator.extract.facts import Fix, Remedy
from consolidator.extract.steps import Edit, Step
from consolidator.language.lexicon import any_of, says
from consolidator.language.nouns import content_words
from consolidator.text.patterns import lazy
from consolidator.text.prose import sentences, shorten, weight
from consolidator.tool_calls.shell import join_words

_TYPO = lazy(
    r"(?i)unrecognized (?:subcommand|argument|option)|unknown (?:option|flag|command|subcommand)|is not a \w+ command"
    r"|no matches found|^usage:|invalid choice|missing script|no rule to make target|file or directory not found"
)
_NOT_WRITTEN_YET = lazy(r"(?i)undefined|not defined|cannot import name|has no attribute|cannot find '|is not a func")
_TEST_FILE = lazy(r"(?i)(?:^|/)test_|[._](?:test|spec)\.|tests?\.\w+$")
_NO_CODE = lazy(r"\W*$|//|# |/?\* |\[[\w ]+\]$")
_NEXT_STEP = lazy(any_of("announces_next_step"), re.IGNORECASE)
_MAX_REMEDIES = 12
_MAX_OPEN = 20
_MAX_FIXES = 30
_PATIENCE = 80
"""After this many tool calls, what changed no longer says what mended the error."""


@dataclass(slots=True)
class _Failure:
    parts: list[CommandPart]
    began: int
    fixes: list[Fix] = field(default_factory=list)
    """One for each error in turn; changes go to the last."""


class Fixes:
    """Follows each failed command until it passes, and notes what changed in between."""

    def __init__(self) -> None:
        self._open: list[_Failure] = []
        self._found: dict[str, Fix] = {}
        self._calls = 0
        self._last_edit_was_a_test = False

    def see_reply(self, text: str) -> None:
        for failure in self._open:
            fix = failure.fixes[-1]
            if not fix.explanation and len(fix.remedies) < 2:
                fix.explanation = _explanation(text, fix.error)

    def see(self, step: Step, attempt: Attempt | None) -> None:
        self._calls += 1
        if self._open:
            self._open = [failure for failure in self._open[-_MAX_OPEN:] if self._calls - failure.began < _PATIENCE]
            self._note_changes(step, attempt)
        if step.edits:
            self._last_edit_was_a_test = _TEST_FILE.search(step.edits[-1].path) is not None
        if attempt and attempt.outcome == "failed":
            self._failed(attempt, step.observation.time)
        elif attempt and attempt.outcome == "passed":
            self._passed(attempt)

    def _note_changes(self, step: Step, attempt: Attempt | None) -> None:
        edits = [_as_remedy(edit) for edit in step.edits]
        tool = step.observation.tool
        # In `pip install x && pytest` the install worked even if the tests then failed.
        worked = tool is not None and (tool.status == "done" or bool(attempt and attempt.parts[0].kind))
        commands = [
            join_words(command.words) for command, words in step.commands if worked and changes_something(words)
        ]
        for failure in self._open:
            own = {part.text for part in failure.parts}
            remedies = failure.fixes[-1].remedies
            for remedy in edits + [Remedy(command=shorten(text, 200)) for text in commands if text not in own]:
                if len(remedies) < _MAX_REMEDIES and remedy not in remedies:
                    remedies.append(remedy)

    def _failed(self, attempt: Attempt, time: str) -> None:
        error = attempt.error
        if not error or _TYPO.search(error) or (self._last_edit_was_a_test and _NOT_WRITTEN_YET.search(error)):
            return
        fix = Fix(signature(error), error, shorten(attempt.text, 200), time, [])
        identities = [part.identity for part in attempt.parts]
        failure = next((f for f in self._open if [part.identity for part in f.parts] == identities), None)
        if failure is None:
            self._open.append(_Failure(list(attempt.parts), self._calls, [fix]))
        elif failure.fixes[-1].signature != fix.signature:
            failure.fixes = [*failure.fixes[-2:], fix]

    def _passed(self, attempt: Attempt) -> None:
        passed = {part.identity for part in attempt.parts}
        for failure in list(self._open):
            failure.parts = [part for part in failure.parts if part.identity not in passed]
            if failure.parts:
                continue
            self._open.remove(failure)
            # The same command, run with another variable: that is what changed.
            first_word = attempt.parts[0].text.partition(" ")[0]
            if "=" in first_word and first_word not in failure.fixes[-1].command:
                failure.fixes[-1].remedies.append(Remedy(command=shorten(attempt.text, 200)))
            # What the passing run prints too was only a log line.
            for fix in failure.fixes:
                if fix.error not in attempt.output and fix.remedies and len(self._found) < _MAX_FIXES:
                    # The file that the error names is the likeliest cause.
                    fix.remedies.sort(key=lambda remedy: bool(remedy.path) and basename(remedy.path) not in fix.error)
                    files = [remedy.path for remedy in fix.remedies if remedy.path]
                    fix.entities = list(dict.fromkeys([*named_in(f"{fix.error} {fix.command}"), *files]))[:8]
                    self._found.setdefault(fix.signature, fix)

    def result(self) -> list[Fix]:
        return list(self._found.values())


def _as_remedy(edit: Edit) -> Remedy:
    before, after = whole_lines(edit.removed), whole_lines(edit.added)

    def only_in(lines: list[str], others: list[str]) -> list[str]:
        return [shorten(line, 120) for line in lines if line not in others and not _NO_CODE.match(line)][:3]

    return Remedy(edit.path, only_in(before, after), only_in(after, before))


def _explanation(reply: str, error: str) -> str:
    """The agent's diagnosis: an opening that names a cause, or something from the error."""
    first = reply.strip().partition("\n")[0][:600]
    kept = takewhile(lambda sentence: not _NEXT_STEP.match(sentence), sentences(first)[:2])
    text = first[: sum(len(sentence) + 1 for sentence in kept)].strip() if first.isascii() else first
    on_topic = says("diagnosis", text) or not set(content_words(error)).isdisjoint(content_words(text))
    return shorten(text, 300) if weight(text) >= 25 and on_topic else ""
