"""Reads the files and changed lines out of `apply_patch` text."""

import re

_HEADER = r"(?m)^[ \t]{0,8}\*\*\* (Add|Update|Delete) File: (.+)$"


def split_patch(patch: str) -> list[tuple[str, str, int, int]]:
    """For each file: `add`, `update` or `delete`, its path, and where its changed lines start and end."""
    headers = list(re.finditer(_HEADER, patch))
    ends = [header.start() for header in headers[1:]] + [len(patch)]
    return [
        (header[1].lower(), header[2].strip(), header.end(), end) for header, end in zip(headers, ends, strict=False)
    ]


def changed_lines(section: str, sign: str) -> str:
    """The lines that a file's section adds (`+`) or removes (`-`)."""
    return "\n".join(line[1:] for line in section.split("\n") if line[:1] == sign and line[:4] != sign * 3 + " ")
