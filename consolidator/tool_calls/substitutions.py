"""Finds the command lines that `$(...)` and backticks run."""


def substitutions(text: str) -> list[str]:
    """The outermost ones in a command's words, which still have their quotes."""
    found, at, in_double_quotes = [], 0, False
    while at < len(text):
        character = text[at]
        if character == "\\":
            at += 1
        elif character == '"':
            in_double_quotes = not in_double_quotes
        elif character == "'" and not in_double_quotes:
            at = _next(text, "'", at + 1)
        elif character == "`":
            start, at = at + 1, _next(text, "`", at + 1)
            found.append(text[start:at])
        elif text.startswith("$(", at):
            start, at = at + 2, _closing_bracket(text, at + 2)
            if not text.startswith("(", start):  # `$((...))` is arithmetic
                found.append(text[start:at])
        at += 1
    return found


def _next(text: str, wanted: str, start: int) -> int:
    at = text.find(wanted, start)
    return len(text) if at < 0 else at


def _closing_bracket(text: str, at: int) -> int:
    if text.startswith("cat <<", at):  # a message, whose quotes and brackets need not be balanced
        line_end = _next(text, "\n", at)
        marker = text[at + len("cat <<") : line_end].strip("-'\"\\ ")
        at = _end_of_heredoc(text, line_end, marker)
    depth = 1
    while at < len(text):
        character = text[at]
        if character == "\\":
            at += 1
        elif character in "'\"":
            at = _next(text, character, at + 1)
        elif character in "()":
            depth += 1 if character == "(" else -1
            if depth == 0:
                return at
        at += 1
    return len(text)


def _end_of_heredoc(text: str, at: int, marker: str) -> int:
    while at < len(text):
        end = _next(text, "\n", at + 1)
        if text[at:end].strip() == marker:
            return end
        at = end
    return at
