"""Finds fenced code blocks, in prompts, replies and Markdown files. Hooks use it, so it imports nothing.

The rules are CommonMark's: three or more backticks or tildes open a block, and a line of nothing but at least as many
of the same closes it. A block that is never closed runs to the end. A fence must be the first thing on its line.
"""

TEXT, FENCE, CODE = "text", "fence", "code"
_TOO_DEEP = 4
"""A line that is indented this far beyond its surroundings is no fence, like the `~~~^^^` of a traceback."""


def line_kinds(lines: list[str]) -> list[str]:
    """For each line: `FENCE` if it opens or closes a block, `CODE` if it is inside one, else `TEXT`."""
    kinds = []
    open_fence = ""
    margin = 0  # the column at which the text of the current list item starts
    for line in lines:
        text = line.strip()
        indent = line.expandtabs(4).find(text[:1])
        if open_fence:
            closes = text.startswith(open_fence) and not text.strip(open_fence[0]) and indent - margin < _TOO_DEEP
            kinds.append(FENCE if closes else CODE)
            if closes:
                open_fence = ""
            continue
        if text:
            margin = min(margin, indent)
        if indent - margin < _TOO_DEEP:
            open_fence = _opening_fence(text)
        if marker := _list_marker(text):
            margin = indent + len(marker) + 1
        kinds.append(FENCE if open_fence else TEXT)
    return kinds


def outside_fences(text: str) -> list[str]:
    """The lines that are no part of a fenced block."""
    lines = text.split("\n")
    if "```" not in text and "~~~" not in text:
        return lines
    return [line for line, kind in zip(lines, line_kinds(lines), strict=True) if kind == TEXT]


def _opening_fence(text: str) -> str:
    if not text.startswith(("```", "~~~")):
        return ""
    rest = text.lstrip(text[0])
    is_inline_code = text[0] == "`" and "`" in rest
    return "" if is_inline_code else text.removesuffix(rest)


def _list_marker(text: str) -> str:
    word = text.partition(" ")[0]
    is_number = word.endswith((".", ")")) and word[:-1].isdigit()
    return word if is_number or word in ("-", "*", "+") else ""
