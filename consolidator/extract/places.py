"""Finds where in the code an error points, and the lines that the output shows of that place."""

from consolidator.extract.errors import whole_lines, without_place
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_PLACE = lazy(r'File "([^"\n]{1,300})", line (\d+)|(?<![^\s(\[])([\w@./\\-]{1,300}\.[A-Za-z]\w{0,5})(?::\[?|\()(\d+)')
_FOREIGN = lazy(r"node_modules|site-packages|/lib/python|\.cargo/|/rustc/|/pkg/mod/|^<|^/usr/")
_MARKED_LINE = lazy(r"> {0,8}\d+ ?[|│] *(\S.*)|> {3,}(\S.*)")
_POINTER = lazy(r"[|│ ]*+[~-]*+\^[\^~]*+(?: |$)|[|│ ]*+~++$")
_MARGIN = lazy(r"^\d+ *(?:[|│] *| )")
_REACH = 8


def place_of(error: str, output: str, root: str) -> tuple[str, list[str]]:
    """`file:line` in the project's own code, and the code there. Either is empty if the output does not show it."""
    lines = [line[:400] for line in whole_lines(output)]
    ending = without_place(error).rstrip("…")[-30:].partition(" in test")[0]
    at = next((index for index, line in enumerate(lines) if ending in line), None)
    if at is None:
        return "", []
    after, before = range(at, min(len(lines), at + _REACH)), range(at - 1, max(-1, at - 5 * _REACH), -1)
    # A traceback ends with its error. Other tools name the place in or under the error's line.
    is_traceback = any(lines[index].startswith('File "') for index in before)
    for index in before if is_traceback else [*after, *before[:2]]:
        found = _PLACE.search(lines[index])
        if found and not _FOREIGN.search(path := found[1] or found[3]):
            place = f"{path.removeprefix(root + '/').removeprefix('./')}:{found[2] or found[4]}"
            code = lines[index + 1] if found[1] and index + 1 < at else _code_near(lines, at)
            return place, [shorten(code, 120)] if code and not code.startswith('File "') else []
    code = _code_near(lines, at)
    return "", [shorten(code, 120)] if code else []


def _code_near(lines: list[str], at: int) -> str:
    """The line that the output marks: with `>` in its margin, or with `^` or `~` under it."""
    for index in [*range(at + 1, min(len(lines), at + _REACH)), *range(at - 1, max(-1, at - 4), -1)]:
        if marked := _MARKED_LINE.match(lines[index]):
            return marked[1] or marked[2]
        if _POINTER.match(lines[index]) and index not in (0, at + 1):
            return _MARGIN.sub("", lines[index - 1])
    return ""
