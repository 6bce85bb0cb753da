"""Finds the command behind an expanded skill or prompt template, since the session keeps only the expansion."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from consolidator.text.patterns import lazy

_SKILL = lazy(r'<skill name="([^"\n]+)" location="[^"\n]*">\n')
_FRONTMATTER = lazy(r"(?s)\A---\n.*?\n---[^\n]*")
_PLACEHOLDER = lazy(r"\$\{(?:\d+|ARGUMENTS|@):[^}]*\}|\$(?:ARGUMENTS|@(?:\[[\d:]*\])?|\d+)|\{\{[^{}]*\}\}")
_LARGEST_TEMPLATE = 200_000
_LEAST_OWN_TEXT = 20
"""A template with less text of its own would also match prompts that were typed."""


def skill_command(prompt: str) -> str:
    """`/skill:NAME ARGUMENTS`, if the prompt is an expanded skill."""
    skill = _SKILL.match(prompt)
    if not skill or "\n</skill>" not in prompt:
        return ""
    return f"/skill:{skill[1]} " + prompt.rpartition("\n</skill>")[2].strip()


class Templates:
    """The templates in some folders, as they are today."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._pieces: list[tuple[str, list[str]]] = []
        for folder in folders:
            with suppress(OSError, ValueError):
                for file in sorted(folder.glob("*.md")):
                    self._add(file)

    def _add(self, file: Path) -> None:
        with suppress(OSError):
            if file.is_file() and file.stat().st_size < _LARGEST_TEMPLATE:
                body = _FRONTMATTER.sub("", file.read_text("utf-8-sig", "replace"))
                pieces = [piece.strip() for piece in _PLACEHOLDER.split(body)]
                if sum(map(len, pieces)) >= _LEAST_OWN_TEXT:
                    self._pieces.append((file.stem, pieces))

    def command(self, prompt: str) -> str:
        """`/NAME ARGUMENTS`, if the prompt is one of the templates with its gaps filled."""
        for name, pieces in self._pieces:
            arguments = _gaps(prompt.strip(), pieces)
            if arguments is not None:
                return " ".join([f"/{name}", *dict.fromkeys(filter(None, arguments))])
        return ""


def _gaps(prompt: str, pieces: list[str]) -> list[str] | None:
    """What stands between and after the pieces, if the prompt has them all in order. OMP changes white space."""
    gaps, position = [], 0
    for index, piece in enumerate(pieces):
        pattern = re.compile(r"\s+".join(map(re.escape, piece.split())))
        found = pattern.search(prompt, position) if index else pattern.match(prompt)
        if not found:
            return None
        gaps.append(prompt[position : found.start()].strip())
        position = found.end()
    return [*gaps, prompt[position:].strip()]
