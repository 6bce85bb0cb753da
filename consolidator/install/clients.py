"""Where each client keeps its hooks, instructions and skills."""

import shutil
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
