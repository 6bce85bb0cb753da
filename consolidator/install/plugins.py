"""Finds our plugin in a client that installed it from the repository. One for a single project does not count."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from consolidator.clients.base import Client, table_in
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home.config import Home
from consolidator.install.mcp_wiring import parse_toml
from consolidator.install.settings_file import parse_settings

PROGRAM = "consolidator-plugin"
_ID = "consolidator@consolidator"


@dataclass(frozen=True)
class Plugin:
    """One that is installed and switched on."""

    version: str
    removal_command: str
    repeats_skills: bool = True
    """Whether the client lists its skills beside those of the same names that `install` wrote."""
    awaits_trust: bool = False


def find_plugin(client: Client, home: Home) -> Plugin | None:
    if client.name not in _FINDERS:
        return None
    try:
        return _FINDERS[client.name](client, home)
    except (UserError, OSError, ValueError, LookupError, AttributeError, TypeError):  # the files are the client's own
        return None


def can_start(home: Home) -> bool:
    """A plugin knows no path of this machine, so it finds the program only on the PATH."""
    return shutil.which(PROGRAM, path=dict(home.variables).get("PATH", "")) is not None


def _in_claude_code(client: Client, home: Home) -> Plugin | None:
    path = client.folder(home) / client.hooks_file
    if table_in(parse_settings(client, path, read_text(path)), "enabledPlugins").get(_ID) is not True:
        return None
    copies = _read_json(client.folder(home) / "plugins" / "installed_plugins.json")["plugins"][_ID]
    removal = f"claude plugin uninstall {_ID}"
    return next((Plugin(copy["version"], removal) for copy in copies if copy["scope"] == "user"), None)


def _in_codex(client: Client, home: Home) -> Plugin | None:
    config = parse_toml(client.mcp_file(home), read_text(client.mcp_file(home)))
    if config["plugins"][_ID].get("enabled") is False or table_in(config, "features").get("plugins") is False:
        return None
    copies = (client.folder(home) / "plugins" / "cache" / "consolidator" / "consolidator").iterdir()
    newest = max(copies, key=lambda copy: copy.stat().st_mtime)
    is_trusted = any(key.startswith(f"{_ID}:") for key in table_in(table_in(config, "hooks"), "state"))
    return Plugin(newest.name, f"codex plugin remove {_ID}", awaits_trust=not is_trusted)


def _in_gemini_cli(client: Client, home: Home) -> Plugin | None:
    extensions = client.folder(home) / "extensions"
    rules = table_in(_read_json(extensions / "extension-enablement.json"), "consolidator").get("overrides", [])
    if f"!{home.user.as_posix()}/*" in rules:
        return None
    folder = extensions / "consolidator"
    origin = _read_json(folder / ".gemini-extension-install.json")
    if origin.get("type") == "link":
        folder = Path(origin["source"])
    manifest = _read_json(folder / "gemini-extension.json")
    if manifest["mcpServers"]["consolidator"]["command"] != PROGRAM:
        return None
    return Plugin(manifest["version"], "gemini extensions uninstall consolidator", repeats_skills=False)


def _read_json(path: Path) -> Any:
    return json.loads(read_text(path) or "{}")


_FINDERS: dict[str, Callable[[Client, Home], Plugin | None]] = {
    "claude-code": _in_claude_code,
    "codex": _in_codex,
    "gemini-cli": _in_gemini_cli,
}
