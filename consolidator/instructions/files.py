"""Finds the instruction files that a client loads in a checkout, and the files that they import."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from consolidator.clients.base import Client
from consolidator.files.text import decode
from consolidator.instructions.statements import Statement, in_markdown
from consolidator.language.pasted import outside_fences
from consolidator.notes import frontmatter
from consolidator.text.patterns import lazy
from consolidator.text.unicode import printable

_LARGEST_FILE = 256 << 10
_MOST_FILES = 200
_DEEPEST_IMPORT = 4
_NO_IMPORTS = lazy(r"(?s)<!--.*?(?:-->|\Z)|`[^`\n]*+`")
_IMPORT = lazy(r"(?<!\S)@((?:\\ |\S){1,300})")


@dataclass(frozen=True)
class InstructionFile:
    """A file of a checkout that a client gives to its model."""

    path: Path
    text: str
    is_conditional: bool
    """Whether it is loaded only for some files or tasks."""

    @property
    def statements(self) -> list[Statement]:
        return _statements(self.text)


@lru_cache(maxsize=2 * _MOST_FILES)
def _statements(text: str) -> list[Statement]:
    return in_markdown(text)


def instruction_files(checkout: Path, client: Client) -> list[InstructionFile]:
    """A file that cannot be read, or that lies outside the checkout, states nothing."""
    waiting = [(path, 0, False) for names in client.project_instructions for path in _first_present(checkout, names)]
    found: dict[str, InstructionFile] = {}
    while waiting and len(found) < _MOST_FILES:
        path, depth, is_conditional = waiting.pop(0)
        target = os.path.realpath(path)
        text = None if target in found else _read(Path(target), checkout, client)
        if text is None:
            continue
        is_conditional = is_conditional or client.is_conditional(path, frontmatter.parse(text).fields)
        found[target] = InstructionFile(path, text, is_conditional)
        if client.follows_imports and depth < _DEEPEST_IMPORT:
            waiting += [(imported, depth + 1, is_conditional) for imported in imported_by(path, text)]
    return list(found.values())


def _first_present(checkout: Path, patterns: tuple[str, ...]) -> list[Path]:
    for pattern in patterns:
        with suppress(OSError):
            if paths := sorted(checkout.glob(pattern)):
                return paths
    return []


def _read(path: Path, checkout: Path, client: Client) -> str | None:
    if not path.is_relative_to(os.path.realpath(checkout)) or not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError:
        return None
    text = decode(data[: client.instruction_byte_limit or _LARGEST_FILE])
    if "\0" in text:
        return None
    is_cut = len(data) > (client.instruction_byte_limit or _LARGEST_FILE)
    return printable(text.rpartition("\n")[0] if is_cut else text)


def imported_by(path: Path, text: str) -> list[Path]:
    """The files named as `@file`, which counts nowhere in code or in a comment."""
    prose = _NO_IMPORTS.sub(" ", "\n".join(outside_fences(text)))
    names = [name.replace("\\ ", " ").partition("#")[0] for name in _IMPORT.findall(prose)]
    return [Path(os.path.normpath(path.parent / name)) for name in names if name]
