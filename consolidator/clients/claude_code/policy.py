"""Finds the hook scripts that Claude Code's managed settings register."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from consolidator.clients.base import table_in, tables_in, text_in
from consolidator.errors import UserError
from consolidator.files.text import read_text

_UNHEARD_EVENTS = ("SessionEnd", "Notification", "PreCompact")
"""What their hooks print never reaches the model."""
_RUNNER = re.compile(r"env|exec|uv|run|timeout|\d+s?|(?:ba|z|da)?sh|python[\d.]*|py|node|bun|deno|ruby|perl|pwsh")


def registered_hooks(folder: Path) -> list[Path]:
    """Raises `UserError` if a settings file cannot be read, since it is then unknown which hooks run."""
    scripts: list[Path] = []
    is_disabled = False
    for settings in map(_settings, _settings_files(folder)):
        is_disabled = settings.get("disableAllHooks", is_disabled) is True
        scripts += [script for command in _commands(settings) for script in _scripts(command)]
    return [] if is_disabled else list(dict.fromkeys(scripts))


def _settings_files(folder: Path) -> list[Path]:
    """In the order in which they are merged."""
    parts = folder / "managed-settings.d"
    try:
        names = sorted(os.listdir(parts))
    except (FileNotFoundError, NotADirectoryError):
        names = []
    except OSError as error:
        raise UserError(f"The managed settings in {parts} cannot be read: {error.strerror}.") from None
    return [folder / "managed-settings.json", *(parts / n for n in names if n.endswith(".json") and n[0] != ".")]


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads((read_text(path) or "").strip() or "{}")
    except OSError as error:
        raise UserError(f"The managed settings {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"The managed settings {path} cannot be read: they are not valid JSON ({error}).") from None
    if not isinstance(settings, dict):
        raise UserError(f"The managed settings {path} cannot be read: they are not a JSON object.")
    return settings


def _commands(settings: dict[str, Any]) -> Iterator[str]:
    events = table_in(settings, "hooks")
    for event in events:
        if event in _UNHEARD_EVENTS:
            continue
        for group in tables_in(events, event):
            for handler in tables_in(group, "hooks"):
                if handler.get("type", "command") == "command":
                    yield text_in(handler, "command")


def _scripts(command: str) -> Iterator[Path]:
    """The program of each command in a line, or the file that it gives to an interpreter."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    if os.name == "nt":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError:
        return
    expects_program = True
    for word in words:
        if not word.strip(";&|"):
            expects_program = True
        elif expects_program and not _precedes_a_script(word):
            expects_program = False
            # A relative path would be looked up in the user's project.
            if os.path.isabs(word) and "\0" not in word:
                yield Path(os.path.normpath(word))


def _precedes_a_script(word: str) -> bool:
    is_runner = _RUNNER.fullmatch(os.path.basename(word).removesuffix(".exe"))
    return bool(is_runner or re.match(r"-|\w+=", word))
