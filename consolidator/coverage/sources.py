"""Reads the managed rules: those that follow the user to every machine."""

from dataclasses import dataclass, field
from pathlib import Path

from consolidator.coverage.hook_rules import in_hook
from consolidator.files.text import decode
from consolidator.home.config import ManagedFolder
from consolidator.instructions.statements import Statement, in_markdown
from consolidator.text.unicode import printable

_PLACES = (
    ("CLAUDE.md", "CLAUDE.md"),
    ("AGENTS.md", "CLAUDE.md"),
    ("skills/*/SKILL.md", "skill"),
    (".claude/skills/*/SKILL.md", "skill"),
    ("hooks/*", "hook"),
)
_SWITCHED_OFF = (".bak", ".old", ".orig", ".disabled", ".off", ".sample", ".example", ".md", ".txt", ".swp", "~")
_LARGEST_SOURCE = 1 << 20


@dataclass(frozen=True)
class RuleSource:
    """One managed file: an instruction file, a skill or a hook."""

    path: Path
    kind: str
    client: str
    """The only client that it reaches, or nothing if it reaches all."""
    text: str
    statements: list[Statement]


@dataclass
class Managed:
    """The managed files that were read, and a message for each that could not be."""

    sources: list[RuleSource] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_managed(folders: tuple[ManagedFolder, ...]) -> Managed:
    managed = Managed()
    for folder in folders:
        if not folder.client and not folder.path.is_dir():
            managed.problems.append(f"The managed folder {folder.path} is missing, so it covers nothing.")
        for pattern, kind in _PLACES:
            for path in sorted(folder.path.glob(pattern)):
                if kind == "hook" and (path.is_dir() or path.name.startswith(".") or path.name.endswith(_SWITCHED_OFF)):
                    continue
                try:
                    if source := _read(path, kind, folder.client):
                        managed.sources.append(source)
                except OSError as error:
                    managed.problems.append(f"The managed rule {path} cannot be read: {error.strerror}.")
    return managed


def _read(path: Path, kind: str, client: str) -> RuleSource | None:
    with path.open("rb") as file:
        data = file.read(_LARGEST_SOURCE + 1)
    text = decode(data)
    if len(data) > _LARGEST_SOURCE or "\0" in text:  # a compiled hook
        return None
    text = printable(text)
    is_python = path.suffix == ".py" or "python" in text.partition("\n")[0]
    return RuleSource(path, kind, client, text, in_hook(text, is_python) if kind == "hook" else in_markdown(text))
