"""Reads the managed rules: those that follow the user to every machine."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from consolidator.clients import find_client
from consolidator.clients.base import Client
from consolidator.coverage.hook_rules import in_hook
from consolidator.coverage.triggers import Trigger, trigger_of
from consolidator.errors import UserError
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
"""What a configured folder may hold."""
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
    trigger: Trigger = field(default_factory=Trigger)
    """When the agent loads it, if it is a skill."""


@dataclass
class Managed:
    """The managed files that were read, and a message for each that could not be."""

    sources: list[RuleSource] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    folders: list[ManagedFolder] = field(default_factory=list)
    unknown_hooks: list[Path] = field(default_factory=list)
    """The policy folders whose settings cannot be read."""

    def is_known_to_be_unloaded(self, path: Path) -> bool:
        """Whether this is a readable file in a client's own policy folder, which that client does not load."""
        holders = [folder for folder in self.folders if folder.client and path.is_relative_to(folder.path)]
        if not holders or any(source.path == path for source in self.sources):
            return False
        may_be_registered = path.suffix != ".md" and any(folder.path in self.unknown_hooks for folder in holders)
        return not may_be_registered and _is_readable_text(path)


def read_managed(folders: tuple[ManagedFolder, ...]) -> Managed:
    managed = Managed(folders=list(folders))
    for folder in folders:
        client = find_client(folder.client) if folder.client else None
        if not client and not os.path.isdir(folder.path):
            managed.problems.append(f"The managed folder {folder.path} is missing, so it covers nothing.")
        files = _loaded_by(client, folder.path, managed) if client else _configured(folder.path)
        for path, kind in files:
            try:
                if source := _read(path, kind, folder.client):
                    managed.sources.append(source)
            except OSError as error:
                managed.problems.append(f"The managed rule {path} cannot be read: {error.strerror}.")
    return managed


def _matching(folder: Path, places: tuple[tuple[str, str], ...]) -> list[tuple[Path, str]]:
    try:
        return [(path, kind) for pattern, kind in places for path in sorted(folder.glob(pattern))]
    except OSError:  # a retirement that rests on the folder reports it
        return []


def _configured(folder: Path) -> list[tuple[Path, str]]:
    return [(path, kind) for path, kind in _matching(folder, _PLACES) if kind != "hook" or _looks_switched_on(path)]


def _looks_switched_on(hook: Path) -> bool:
    return not (os.path.isdir(hook) or hook.name.startswith(".") or hook.name.endswith(_SWITCHED_OFF))


def _loaded_by(client: Client, folder: Path, managed: Managed) -> list[tuple[Path, str]]:
    files = _matching(folder, client.policy_files)
    try:
        scripts = client.policy_hooks(folder)
    except UserError as error:
        managed.problems.append(str(error))
        managed.unknown_hooks.append(folder)
        return files
    inside = dict.fromkeys(path for script in scripts if (path := _within(script, folder)))
    return files + [(path, "hook") for path in inside]


def _within(script: Path, folder: Path) -> Path | None:
    """The script's path by way of the folder, which may be a link. One that lies elsewhere is not managed."""
    if script.is_relative_to(folder):
        return script
    real_script, real_folder = Path(os.path.realpath(script.parent), script.name), os.path.realpath(folder)
    return folder / real_script.relative_to(real_folder) if real_script.is_relative_to(real_folder) else None


def _text(path: Path) -> str | None:
    """None for a compiled hook."""
    with path.open("rb") as file:
        data = file.read(_LARGEST_SOURCE + 1)
    text = decode(data)
    return None if len(data) > _LARGEST_SOURCE or "\0" in text else printable(text)


def _is_readable_text(path: Path) -> bool:
    try:
        return _text(path) is not None
    except OSError:
        return False


def _read(path: Path, kind: str, client: str) -> RuleSource | None:
    text = _text(path)
    if text is None:
        return None
    if kind == "hook":
        is_python = path.suffix == ".py" or "python" in text.partition("\n")[0]
        return RuleSource(path, kind, client, text, in_hook(text, is_python))
    if kind == "skill":
        return RuleSource(path, kind, client, text, in_markdown(text, is_skill=True), trigger_of(text))
    return RuleSource(path, kind, client, text, in_markdown(text))
