"""Where things are, and the settings of `config.toml`."""

import difflib
import json
import os
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from consolidator.errors import UserError
from consolidator.text.files import read_text


@dataclass(frozen=True)
class Config:
    ignore_paths: tuple[str, ...] = ()
    exclude_projects: tuple[str, ...] = ()
    coverage_managed: tuple[str, ...] | None = None
    gate_mode: str = "default"
    hooks_run: bool = True


_CHOICES: dict[str, tuple[object, ...]] = {"gate.mode": ("default", "strict"), "hooks.run": (True, False)}
SETTINGS = ("ignore_paths", "exclude_projects", "coverage.managed", *_CHOICES)


@dataclass(frozen=True)
class Home:
    """The store's folder, and the user's folders that it reads."""

    root: Path
    user: Path
    claude: Path
    codex: Path

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Home":
        user = Path(environment.get("HOME") or environment.get("USERPROFILE") or Path.home())

        def folder(variable: str, default: str) -> Path:
            return expand(environment.get(variable) or f"~/{default}", user).absolute()

        return cls(
            root=folder("CONSOLIDATOR_HOME", ".consolidator").resolve(),
            user=user,
            claude=folder("CLAUDE_CONFIG_DIR", ".claude"),
            codex=folder("CODEX_HOME", ".codex"),
        )

    @property
    def memory(self) -> Path:
        return self.root / "memory"

    @property
    def spool(self) -> Path:
        return self.root / "spool"

    @property
    def rejected(self) -> Path:
        return self.root / "rejected"

    @property
    def database(self) -> Path:
        return self.root / "consolidator.sqlite3"

    @property
    def backup(self) -> Path:
        return self.root / "backup" / "ledger.sqlite3"


def expand(path: str, user: Path) -> Path:
    """Like `expanduser`, for the home folder that was passed in."""
    return user / path[2:] if path == "~" or path.startswith(("~/", "~" + os.sep)) else Path(path)


def load_config(home: Home) -> Config:
    path = home.root / "config.toml"
    try:
        table = tomllib.loads(read_text(path) or "")
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    values: dict[str, Any] = {}
    for key, value in _leaves(table):
        if key not in SETTINGS:
            close = difflib.get_close_matches(key, SETTINGS, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"the settings are {', '.join(SETTINGS)}"
            raise UserError(f"{path}: unknown setting `{key}`; {hint}")
        if key in _CHOICES:
            if not any(value == choice and type(value) is type(choice) for choice in _CHOICES[key]):
                raise UserError(f"{path}: `{key}` must be {' or '.join(map(json.dumps, _CHOICES[key]))}")
        elif not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise UserError(f'{path}: `{key}` must be a list of strings, such as ["a", "b"]')
        values[key.replace(".", "_")] = value if key in _CHOICES else tuple(value)
    return Config(**values)


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        name = prefix + key
        is_section = any(setting.startswith(name + ".") for setting in SETTINGS)
        if isinstance(value, dict) and name not in SETTINGS and (value or is_section):
            yield from _leaves(value, name + ".")
        else:
            yield name, value


@dataclass(frozen=True)
class ManagedFolder:
    path: Path
    client: str = ""
    """The client whose own policy folder it is. A configured folder has none, and counts for all."""


def managed_folders(config: Config, home: Home, platform: str = sys.platform) -> tuple[ManagedFolder, ...]:
    if config.coverage_managed is not None:
        return tuple(ManagedFolder(home.root / expand(folder, home.user)) for folder in config.coverage_managed)
    claude = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    return ManagedFolder(Path(claude.get(platform, "/etc/claude-code")), "claude-code"), ManagedFolder(
        Path("/etc/codex"), "codex"
    )
