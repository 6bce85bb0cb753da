"""Reads text in which git has marked a conflict. Hooks use it, so it imports nothing."""

_OURS, _BASE, _THEIRS, _END = "<<<<<<<", "|||||||", "=======", ">>>>>>>"


def is_marker(line: str) -> bool:
    """Only the first and the last line of a conflict: a row of `=` also underlines a heading."""
    return line.startswith((f"{_OURS} ", f"{_END} "))


def without_markers(text: str, both_sides: bool = False) -> str:
    """Our side of each conflict, or both. With `both_sides`, the lines that go are left blank, to keep the numbers."""
    if f"{_OURS} " not in text:
        return text
    kept, part = [], _END
    for line in text.split("\n"):
        first_word = line.rstrip("\r").partition(" ")[0]
        starts_a_part = first_word == _OURS or (part != _END and first_word in (_BASE, _THEIRS, _END))
        if starts_a_part:
            part = first_word
        if not starts_a_part and (part in (_OURS, _END) or (both_sides and part == _THEIRS)):
            kept.append(line)
        elif both_sides:
            kept.append("")
    return "\n".join(kept)
