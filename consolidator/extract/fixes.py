"""Finds fixes: a command failed or the user reported an error, something changed, and the error was gone."""

from dataclasses import dataclass, field

from consolidator.extract.attempts import Attempt, CommandPart
from consolidator.extract.commands import subcommand
from consolidator.extract.errors import signature, without_place
from consolidator.extract.facts import Fix, Remedy
from consolidator.extract.lessons import (
    NewCode,
    comes_from_surroundings,
    is_from_a_check,
    is_typo,
    may_be_logging,
    may_teach,
)
from consolidator.extract.open_error import OpenError
from consolidator.extract.remedies import formats, is_settings, may_mend, reverts
from consolidator.extract.reported import Report, continues_work, error_in, report_in
from consolidator.extract.reruns import bypasses, difference, is_same_check, refused_option
from consolidator.extract.steps import Edit, Step
from consolidator.observations import Observation
from consolidator.text.prose import shorten
from consolidator.tool_calls.shell import join_words

_MAX_OPEN = 20
_MAX_FIXES = 30
_ERRORS_IN_A_ROW = 3
_RECENT_EDITS = 50
_PATIENCE = 80
"""After this many tool calls, what changed no longer says what mended the error."""


@dataclass(slots=True)
class _Stage:
    """One of the errors that a command gave in turn."""

    error: OpenError
    call: int
    is_in_new_code: bool


@dataclass(slots=True)
class _Failure:
    """A command that has failed, and not passed since."""

    parts: list[CommandPart]
    began: int
    stages: list[_Stage]
    """Changes go to the last."""
    was_formatted: bool = False


@dataclass(slots=True)
class Fixes:
    """Follows each error until it is gone, and keeps those whose remedy is worth knowing."""

    _root: str
    _failures: list[_Failure] = field(default_factory=list)
    _report: Report | None = None
    _found: dict[str, Fix] = field(default_factory=dict)
    _just_fixed: list[OpenError] = field(default_factory=list)
    _fixed_in_this_turn: set[str] = field(default_factory=set)
    _new_code: NewCode = field(default_factory=NewCode)
    _recent_edits: list[tuple[int, Edit]] = field(default_factory=list)
    _calls: int = 0
    _reported_at: int = 0
    _is_stashed: bool = False

    def _open_errors(self) -> list[OpenError]:
        errors = [failure.stages[-1].error for failure in self._failures]
        return [*errors, self._report.error] if self._report else errors

    def see_prompt(self, prompt: Observation) -> None:
        if prompt.origin in ("answer", "rewound", "imported"):
            return
        self._just_fixed, self._is_stashed = [], False
        self._new_code.see_prompt()
        if self._failures and not continues_work(prompt.text):
            for failure in self._failures:
                failure.stages[-1].error.is_aside = True
        report = report_in(prompt.text, prompt.time, self._root)
        if self._report:
            self._report.see_prompt(prompt.text)
            if report and report.error.fix.signature == self._report.error.fix.signature:
                report = None
            if report or self._report.is_over:
                self._close_report()
        # Straight after a fix, the same error shows that it was none. Much later, it has only bitten again.
        if self._fixed_in_this_turn and (again := signature(error_in(prompt.text))) in self._fixed_in_this_turn:
            self._found.pop(again, None)
        self._fixed_in_this_turn.clear()
        if report:
            self._report, self._reported_at = report, self._calls

    def see_reply(self, text: str) -> None:
        for failure in self._failures:
            failure.stages[-1].error.see_reply(text)
        if self._report:
            self._report.see_reply(text)
        # An agent often says what the cause was only once the check has passed.
        for error in self._just_fixed:
            error.see_reply(text)
            if fix := self._found.get(error.fix.signature):
                fix.explanation = fix.explanation or error.explanation()
        self._just_fixed = []

    def see(self, step: Step, attempt: Attempt | None) -> None:
        self._calls += 1
        if self._failures:
            self._failures = [f for f in self._failures[-_MAX_OPEN:] if self._calls - f.began < _PATIENCE]
        if self._failures or self._report:
            self._see_commands(step, attempt)
        for edit in step.edits:
            self._see_edit(edit)
        if attempt and attempt.outcome == "failed":
            self._failed(attempt, step.observation.time)
        elif attempt and attempt.outcome == "passed" and not self._is_stashed:
            self._passed(attempt)
        # In `git stash && pytest; git stash pop` the tests ran on other code.
        if self._is_stashed and any(_stash_action(words) in ("pop", "apply") for _, words in step.commands):
            self._is_stashed = False

    def _see_edit(self, edit: Edit) -> None:
        self._just_fixed = []
        if self._failures:
            undone = (edit.path, edit.added, edit.removed)
            made = next((call for call, e in self._recent_edits if (e.path, e.removed, e.added) == undone), 0)
            if made and edit.added != edit.removed:
                self._failures = [failure for failure in self._failures if failure.began < made]
        for error in self._open_errors():
            error.remedies.see_edit(edit, error.is_aside)
        self._recent_edits.append((self._calls, edit))
        del self._recent_edits[:-_RECENT_EDITS]
        self._new_code.see_edit(edit, self._calls)

    def _see_commands(self, step: Step, attempt: Attempt | None) -> None:
        tool = step.observation.tool
        # In `pip install x && pytest` the install worked even if the tests then failed.
        if tool is None or not (tool.status == "done" or (attempt and attempt.parts[0].kind)):
            return
        for command, words in step.commands:
            if _stash_action(words) == "push":
                self._is_stashed = True
            elif reverts(words):
                self._failures = []
            elif formats(words):
                for failure in self._failures:
                    failure.was_formatted = True
            elif may_mend(words):
                text = join_words(command.words)
                own = [f.stages[-1].error for f in self._failures if any(p.text.endswith(text) for p in f.parts)]
                for error in self._open_errors():
                    if error not in own:
                        error.remedies.see_command(self._in_project(text), words, error.is_aside)

    def _in_project(self, command: str) -> str:
        return command.replace(f" {self._root}/", " ") if self._root else command

    def _failed(self, attempt: Attempt, time: str) -> None:
        self._withdraw_fixes_of(attempt)
        if not attempt.error:
            return
        parts = _to_blame(attempt)
        command = shorten(self._in_project(" && ".join(part.text for part in parts)), 200)
        error = OpenError.of(attempt.error, attempt.output, command, time, self._root)
        error.fix.header = signature(attempt.header)
        stage = _Stage(error, self._calls, self._new_code.has_caused(attempt.error, error.fix.place))
        identities = [part.identity for part in parts]
        failure = next((f for f in self._failures if [part.identity for part in f.parts] == identities), None)
        if failure is None:
            self._failures.append(_Failure(parts, self._calls, [stage]))
            return
        failure.parts = parts
        known = next((known for known in failure.stages if known.error.fix.signature == error.fix.signature), None)
        if known:
            failure.stages = failure.stages[: failure.stages.index(known) + 1]
            known.error.is_aside = False
        # A slip made while mending an error does not show that the error is gone, so its story goes on.
        elif not stage.is_in_new_code or comes_from_surroundings(attempt.error):
            failure.stages = [*failure.stages[1 - _ERRORS_IN_A_ROW :], stage]

    def _withdraw_fixes_of(self, attempt: Attempt) -> None:
        """An error was not fixed if it comes back in the same turn, or in a check, which then says "still failing"."""
        if not self._found and not self._report:
            return
        came = signature(attempt.error)

        def is_back(fix: Fix) -> bool:
            return fix.signature == came or without_place(fix.error) in attempt.output

        for key, fix in list(self._found.items()):
            if is_back(fix) and (attempt.parts[0].kind or key in self._fixed_in_this_turn):
                del self._found[key]
        if self._report and (is_back(self._report.error.fix) or self._report.rests_on(attempt)):
            self._report.see_failure()

    def _passed(self, attempt: Attempt) -> None:
        if self._report:
            self._report.see_pass(attempt)
        for failure in list(self._failures):
            error = failure.stages[-1].error.fix.error
            pairs = [
                (passed, failed)
                for failed in failure.parts
                for passed in attempt.parts
                if is_same_check(passed, failed) or refused_option(passed, failed, error)
            ]
            failure.parts = [part for part in failure.parts if all(part is not failed for _, failed in pairs)]
            if failure.parts:
                continue
            self._failures.remove(failure)
            if any(bypasses(*pair) for pair in pairs):
                continue
            reruns = [
                Remedy(command=shorten(self._in_project(passed.text), 200), difference=shorten(how, 120))
                for passed, failed in pairs
                if (how := difference(passed, failed, error))
            ]
            is_tidied = failure.was_formatted and any(failed.kind in ("lint", "") for _, failed in pairs)
            for stage in failure.stages:
                # What the passing run prints too was only a log line.
                if stage.error.fix.error not in attempt.output:
                    self._keep(stage, reruns[:1] if stage is failure.stages[-1] else [], is_tidied)

    def _keep(self, stage: _Stage, reruns: list[Remedy], is_tidied: bool) -> None:
        error, message = stage.error, stage.error.fix.error
        if not may_teach(message, error.output) or (is_typo(message) and not reruns):
            return
        remedies = error.likely_remedies(only_linked=is_tidied)
        if may_be_logging(message, error.output) and not any(map(_is_about_setup, remedies)):
            remedies = error.likely_remedies(only_linked=True)
        if reruns:
            remedies = [remedy for remedy in remedies if _is_about_setup(remedy)] + reruns
        is_new = stage.is_in_new_code or self._new_code.is_reworked_by(remedies, stage.call)
        if is_new and not comes_from_surroundings(message) and not (remedies and _is_about_setup(remedies[0])):
            return
        if remedies and len(self._found) < _MAX_FIXES:
            self._found.setdefault(error.fix.signature, error.fixed_by(remedies))
            self._just_fixed.append(error)
            self._fixed_in_this_turn.add(error.fix.signature)
            # The agent has reproduced what the user described, and the program's own message is the better signature.
            if self._report and not self._report.is_quoted:
                self._report = None

    def _close_report(self) -> None:
        fix = self._report.result() if self._report else None
        self._report = None
        if fix is None or len(self._found) >= _MAX_FIXES:
            return
        # It is the same loop on new code if the user runs the checks in the agent's place.
        if not (is_from_a_check(fix.error) and self._new_code.is_reworked_by(fix.remedies, self._reported_at)):
            self._found.setdefault(fix.signature, fix)

    def result(self) -> list[Fix]:
        self._close_report()
        return list(self._found.values())


def _is_about_setup(remedy: Remedy) -> bool:
    return bool(remedy.command) or is_settings(remedy.path)


def _to_blame(attempt: Attempt) -> list[CommandPart]:
    """There is no telling which command of a chain failed, unless the shell says that it did not find one."""
    if "not found" in attempt.error:
        missing = [part for part in attempt.parts if part.identity[0] in attempt.error.replace(":", " ").split()]
        if missing:
            return missing[:1]
    return list(attempt.parts)


def _stash_action(words: list[str]) -> str:
    if words[:1] != ["git"] or subcommand(words) != "stash":
        return ""
    action = "".join(words[words.index("stash") + 1 :][:1])
    return "push" if action in ("", "save") or action.startswith("-") else action
