"""Which tests, linters and builds ran in a session, and how each last ended."""

from dataclasses import dataclass, field, replace

from consolidator.extract.attempts import Attempt, CommandPart
from consolidator.extract.commands import TASK_RUNNERS
from consolidator.extract.errors import signature
from consolidator.extract.facts import Check, Fix, SessionFacts

_MAX_CHECKS = 200
_ORDER = {"failed": 0, "passed": 1, "unknown": 2}


def covers(passed: CommandPart, failed: CommandPart) -> bool:
    """Whether a pass shows that an earlier failure is over: the same command, or a whole run of what it was part of."""
    if passed.identity == failed.identity:
        return True
    same_tool = passed.identity[0] == failed.identity[0] or passed.identity[0] in TASK_RUNNERS
    return bool(failed.narrow and not passed.narrow and passed.kind and passed.kind == failed.kind and same_tool)


def not_failing_with(checks: list[Check], fixes: list[Fix]) -> list[Check]:
    """A check that was not run again after its error was fixed is not known to fail."""
    fixed = {fix.signature for fix in fixes}
    settled = [replace(check, outcome="unknown", error="") if _error_of(check) in fixed else check for check in checks]
    return sorted(settled, key=lambda check: _ORDER[check.outcome])


def in_agreement(earlier: SessionFacts | None, later: SessionFacts | None) -> SessionFacts | None:
    """A session's pruned beginning, less what its later part has overtaken: no error is both fixed and failing."""
    if earlier is None:
        return None
    failing = {_error_of(check) for check in later.checks} if later else set()
    fixes = [fix for fix in earlier.fixes if fix.signature not in failing]
    return replace(
        earlier, fixes=fixes, checks=not_failing_with(earlier.checks, fixes + (later.fixes if later else []))
    )


def _error_of(check: Check) -> str | None:
    return signature(check.error) if check.outcome == "failed" else None


@dataclass(slots=True)
class Checks:
    """Keeps the latest result of each check, and drops a failure that a later pass covers."""

    _checks: dict[tuple[tuple[str, ...], ...], Check] = field(default_factory=dict)
    _failing: dict[tuple[tuple[str, ...], ...], list[CommandPart]] = field(default_factory=dict)

    def see(self, attempt: Attempt) -> None:
        if not attempt.parts[0].kind:
            return
        if attempt.outcome != "passed":
            # There is no telling which command of a chain failed, so the chain counts as one.
            self._record(attempt.parts, attempt)
            return
        for part in attempt.parts:
            self._record((part,), attempt)
        for key, parts in list(self._failing.items()):
            parts[:] = [failed for failed in parts if not any(covers(passed, failed) for passed in attempt.parts)]
            if not parts:
                del self._failing[key]
                if self._checks[key].outcome == "failed":
                    del self._checks[key]

    def _record(self, parts: tuple[CommandPart, ...], attempt: Attempt) -> None:
        key = tuple(part.identity for part in parts)
        check = self._checks.get(key)
        if check is None:
            if len(self._checks) >= _MAX_CHECKS:
                oldest = next(iter(self._checks))
                del self._checks[oldest]
                self._failing.pop(oldest, None)
            text, narrow = " && ".join(part.text for part in parts), any(part.narrow for part in parts)
            check = self._checks[key] = Check(text, parts[-1].kind, attempt.outcome, runs=0, narrow=narrow)
        check.runs += 1
        # After a run with no clear result, nobody knows that it still fails.
        if attempt.outcome != "unknown" or check.outcome == "failed":
            check.outcome, check.error = attempt.outcome, attempt.error
            check.command = " && ".join(part.text for part in parts)
        if attempt.outcome == "failed":
            check.failures += 1
            self._failing[key] = list(parts)

    def result(self) -> list[Check]:
        """Failures first, then whole runs before narrow ones, and the most used first."""
        return sorted(self._checks.values(), key=lambda check: (_ORDER[check.outcome], check.narrow, -check.runs))
