"""Reads from a command's output how it ended, and which error it ended with."""

import re

from consolidator.extract.facts import CheckResult
from consolidator.language.lexicon import any_of, pattern
from consolidator.privacy.ignore import DROPPED
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, shorten

_FAILED = lazy(
    r"(?m)^(?:--- FAIL|FAIL\b|FAILED\b|panic:|Traceback \(most|npm (?:ERR!|error)|error(?:\[\w+\])?:|fatal:"
    r"|make.{0,6} \*\*\*)"
    r"|(?<![\w.])[1-9]\d{0,5} (?:failed|failing|failures?|fail|errors?|issues:)(?!\w)|\berror TS\d|: error:"
    r"|ERROR task failed|(?:BUILD|TEST) FAIL|exited with code [1-9]|command not found|ELIFECYCLE"
    r"|^\S{1,200}\.go:\d+:\d+: "
)
_PASSED = lazy(
    r"(?m)^(?:ok\s|PASS\b|OK\b|Success\b)|(?<![\w.])\d{1,6} (?:passed|passing|pass|successful)\b"
    r"|\b0 (?:issues|errors|failures)|(?:BUILD|TEST) SUCCE|All checks passed|No fixes applied|built in \d"
    r"|Compiled successfully|Build complete|test result: ok|Finished [`\w]"
)
# From the most to the least telling.
_ERROR_LINES = [
    lazy(source)
    for source in (
        r"^(?:E +)?(?:[\w.]{0,80}(?:Error|Exception))(?: \[\w+\])?: \S",
        r"\berror(?:\[\w+\]| TS\d+): \S|: (?:fatal )?error: \S|^panic: |panicked at",
        r"^\S{1,200}\.\w{1,5}:\d+(?::\d+)?: \S|^\d+:\d+ +error +\S",
        r"^\[ERROR\] \S+\.\w+:\[\d|^e: \S",
        r"^E {2,}\S",
        r"^(?:\(fail\)|●|✗|×) \S",
        r"^(?:(?:error|fatal|ERROR|FATAL)\b:?|\[ERROR\]|npm (?:ERR!|error)) *\S",
        r"^(?:--- FAIL|FAILED|FAIL):? \S",
        f"(?i){any_of('error_words')}",
    )
]
_SAYS_NOTHING = lazy(
    r"(?i)^exit code|script \"[^\"]*\" exited|task failed|command (?:failed|finished with)|some errors were emitted"
    r"|^\W*\d+ (?:failed|errors?)|^found \d+ error|^FAIL\s+\S+\s+[\d.]+s|^make.{0,6} \*\*\*|could not compile"
    r"|aborting due|^\$ |\bwarning\b|^npm (?:ERR!|error) (?:code|path|errno|A complete)|run failed|━━━|───"
    r"|COMPILATION ERROR|^> Task \S+ FAILED|^FAILURE: Build|BUILD FAIL|content of an ignored path"
)
_ADVICE = lazy(r"(?i)(?:- )?(?:hint:|help:|note:|tip:|to \w+ |please |try |see |run |use |did you mean)")
_NO_MESSAGE = lazy(r"^(?:at |File \"|file: |> |\d+ *[|│]|[!-~]+$)")
_LETTER = lazy(r"[^\W\d_]")
_TEST_OUTPUT = lazy(r"\w{1,100}\.go:\d+: ")
_COMPLAINT = lazy(rf"(?i){any_of('error_words')}|\b(?:expect|want|should|got\b|mismatch|not\b|timed out)")
_NEAR = 4
_NONE_FAILED = lazy(r"(?m)^ *0 fail$|^(?:=+ )?\d{1,6} passed(?:, \d{1,6} (?:skipped|warnings?|deselected))* in \d")
_SOME_FAILED = lazy(r"(?<![\w.])[1-9]\d{0,5} (?:fail|error)|exited with code [1-9]|ELIFECYCLE|\*\*\*|task failed")
_BANNER = lazy(r"panicked at \S+$|Test suite failed to run$|What went wrong:$")
_BARE_COMPARISON = lazy(
    r"(?:AssertionError:?|Object\.is equality|assertion|assert|left|right|failed|error"
    r"|expected|to|be|equal|True|False|None|[\W\d]++)++"
)
_FAILED_TEST = lazy(r"(?m)^ ?(?:---- |FAILED \S+::|FAIL +\S+ > |FAIL: |_{3,} )([^\n]+?)(?: - | stdout -| _{3,}| \(|$)")
_OWN_GAP = lazy(r"(?m)^\[…\]$")
_FOREIGN_GAP = lazy(r"(?m)^.*\n[.… ]*\[(?:[\w ]{0,30} )?(?:clipped|truncated)\][.… ]*\n.*$")
_PLACE_IN_FILE = lazy(
    r"^(?:\[ERROR\] |e: )?\S+?\.\w{1,5}(?::\[\d+,\d+\]|:\d+:\d+ (?!-)|:\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) *"
)
_FOLDERS = lazy(r"(?<![\w.@:/-])(?:[A-Z]:|~)?(?:[/\\][\w.@+-]++)+[/\\](?=[\w.])")
_VARIABLE_PARTS = (
    (lazy(r"^E +"), ""),
    (_PLACE_IN_FILE, ""),
    (_FOLDERS, ""),
    (lazy(r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f][0-9a-f-]{6,}\b"), "#"),
    (lazy(r"\(?\b\d[\d.]{0,30}+ ?m?s\b\)?"), ""),
    (lazy(r"(?<![\w.])(?<!status )(?<!HTTP )(?<!Errno )\d[\d.]*"), "#"),
)


def outcome_of(output: str, exit_code: int | None, status_is_masked: bool) -> CheckResult:
    """A pipe or `|| true` masks the status: it is then that of another command, and only the output can tell."""
    if exit_code in (124, 130, 137, 143) or "[Request interrupted" in output or "<tool_use_error>" in output:
        return "unknown"
    if output.startswith("Command running in background"):
        return "unknown"
    if exit_code is not None and not status_is_masked:
        return "failed" if exit_code else "passed"
    if _FAILED.search(output):
        # Tests that pass log errors too. If the runner's count ends the output, the count decides.
        ending = "\n".join(output.rstrip().rsplit("\n", 3)[-3:])
        return "passed" if _NONE_FAILED.search(ending) and not _SOME_FAILED.search(output) else "failed"
    return "passed" if _PASSED.search(output) else "unknown"


def error_line(output: str) -> str:
    """The one line of a failed command's output that says best what went wrong."""
    return error_and_header(output)[0]


def error_and_header(output: str) -> tuple[str, str]:
    """The error, and the line that stands out most if that one only announces the error or gives advice on it."""
    every_line = [line[:400] for line in whole_lines(output)]
    lines = [line for line in _with_messages(every_line) if not _SAYS_NOTHING.search(line)]
    # Python prints the error that ended it last; compilers and test runners print the first cause first.
    step = -1 if "Traceback (most recent" in output else 1
    line = _most_telling(lines[::step])
    if not line:
        # Of a long output, the last line is a summary. A short one is all that the command had to say.
        said = lines or [line for line in every_line if not line.lower().startswith("exit code") and line != DROPPED]
        return shorten(said[-1], 200) if said and len(every_line) <= 3 else "", ""
    error = _as_error(line, output)
    if is_test_log(line):
        complaint = next((other for other in lines if _TEST_OUTPUT.match(other) and not is_test_log(other)), "")
        return (_as_error(complaint, output), error) if complaint else (error, "")
    if not is_generic(error) and not _ADVICE.match(line):
        return error, ""
    at = lines.index(line)
    before, after = ([other for other in part if _may_be_detail(other)] for part in (lines[:at], lines[at + 1 :]))
    if _ADVICE.match(line):
        detail = "".join(before[-1:])
    else:
        detail = _most_telling(after[:_NEAR]) or _most_telling(before[::step] + after)
        # Without a word of failure in it, a line is the message only if it stands right under the header.
        if after and after[0] in lines[at + 1 : at + 3] and (not detail or line.endswith(":")):
            detail = _most_telling(after[:_NEAR], _ERROR_LINES[:-1]) or after[0]
    return (_as_error(detail, output), error) if detail else (error, "")


def formatted_error_line(text: str) -> str:
    """As `error_line`, for text that may be anything: only if some line has the form of a program's error."""
    return error_line(text) if _most_telling([line[:400] for line in whole_lines(text)], _ERROR_LINES[:-1]) else ""


def is_generic(error: str) -> bool:
    """Whether any number of different faults would print it, as with `error during build:`."""
    return not _LETTER.search(pattern("generic_error").sub("", without_place(error)))


def is_test_log(line: str) -> bool:
    """Go prints a test's log lines in the same form as its complaints."""
    return _TEST_OUTPUT.match(line) is not None and not _COMPLAINT.search(line)


def _most_telling(lines: list[str], forms: list[re.Pattern[str]] = _ERROR_LINES) -> str:
    return next((line for form in forms for line in filter(form.search, lines)), "")


def _may_be_detail(line: str) -> bool:
    return not (_ADVICE.match(line) or _NO_MESSAGE.search(line) or is_generic(line))


def _as_error(line: str, output: str) -> str:
    return _with_test_name(shorten(re.sub(r"^E +", "", _FOLDERS.sub("", line)), 200), output)


def _with_messages(lines: list[str]) -> list[str]:
    """A banner is replaced by the line after it, which has the message."""
    return [
        f"error: {following}" if _BANNER.search(line) and following else line
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    ]


def _with_test_name(error: str, output: str) -> str:
    """`assert 2 == 3` says nothing, and would make one page of all failed comparisons."""
    test = _FAILED_TEST.search(output) if _BARE_COMPARISON.fullmatch(error) else None
    return f"{error} in {shorten(test[1].strip(), 80)}" if test else error


def whole_lines(text: str) -> list[str]:
    """The stripped lines, less the markers of clipping and the lines that a client's clipping cut in two."""
    text = _OWN_GAP.sub("", _FOREIGN_GAP.sub("", text) if "clipped]" in text or "truncated" in text else text)
    return [line for raw in text.split("\n") if (line := raw.strip())]


def signature(error: str) -> str:
    """`error` without what differs between two occurrences: places, times, addresses and counts."""
    for part, replacement in _VARIABLE_PARTS:
        error = part.sub(replacement, error)
    return flatten(error)


def without_place(error: str) -> str:
    return _PLACE_IN_FILE.sub("", error) or error
