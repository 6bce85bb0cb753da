"""Where each client keeps its hooks, instructions and skills."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from consolidator.config import Home
from consolidator.hooks import claude_code, codex


@dataclass(frozen=True)
class Client:
    name: str
    program: str
    folder: Path
    settings: Path
    instructions: Path
    events: tuple[str, ...]
    matchers: Mapping[str, str]
    advice: str = ""

    @property
    def skill(self) -> Path:
        return self.folder / "skills" / "consolidator-memory" / "SKILL.md"

    def is_present(self, search_path: str) -> bool:
        return self.folder.is_dir() or shutil.which(self.program, path=search_path) is not None


def clients(home: Home) -> dict[str, Client]:
    claude, codex_home = home.claude, home.codex
    writers = {"PreToolUse": "Bash|Write|Edit|MultiEdit|NotebookEdit"}
    trust = "Codex runs no hook until you trust it: start `codex` once, and accept the hooks when it asks."
    known = [
        Client(
            "claude-code",
            "claude",
            claude,
            claude / "settings.json",
            claude / "CLAUDE.md",
            tuple(claude_code.KINDS),
            writers,
        ),
        Client(
            "codex",
            "codex",
            codex_home,
            codex_home / "hooks.json",
            codex_home / "AGENTS.md",
            tuple(codex.KINDS),
            {},
            trust,
        ),
    ]
    return {client.name: client for client in known}


def program(name: str, module: str) -> list[str]:
    """One of our commands by its full path, since a client's PATH may not be the user's."""
    script = Path(sysconfig.get_path("scripts"), name + ".exe" * (os.name == "nt"))
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", module]


def is_default(home: Home) -> bool:
    return home.root == (home.user / ".consolidator").resolve()


def hook_command(client: Client, home: Home) -> str:
    options = [] if is_default(home) else ["--home", str(home.root)]
    return shlex.join([*program("consolidator-hook", "consolidator.hooks"), client.name, *options])


def cli_command(home: Home) -> str:
    variable = "" if is_default(home) else f"CONSOLIDATOR_HOME={shlex.quote(str(home.root))} "
    return variable + shlex.join(program("consolidator", "consolidator"))
