"""Our MCP server in a client's list of servers."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home.commands import mcp_command
from consolidator.home.config import Home
from consolidator.install.parts import InstalledPart, append_block, backup_of
from consolidator.install.settings_file import Settings, edited, parse_settings, unusable

NAME = "consolidator"


def mcp_part(client: Client, home: Home) -> InstalledPart:
    path = client.mcp_file(home)

    def changed(change: Callable[[Any], None], text: str | None) -> str | None:
        if path.suffix == ".toml":
            return _edited_toml(path, text, client.mcp_key, change)
        return edited(client, path, text, client.mcp_key, change)

    register = partial(_register, path, client.mcp_entry(mcp_command(home)))
    return InstalledPart("MCP server", path, partial(changed, register), partial(changed, _unregister))


def registered(client: Client, path: Path, text: str | None) -> Settings:
    """Our entry, or an empty table."""
    settings = parse_toml(path, text) if path.suffix == ".toml" else parse_settings(client, path, text)
    entry = settings.get(client.mcp_key, {}).get(NAME)
    return dict(entry) if _is_ours(entry) else {}


def command_of(entry: Mapping[str, Any]) -> list[str]:
    given = [entry.get("command", []), entry.get("args", [])]
    return [str(word) for value in given for word in (value if isinstance(value, list) else [value])]


def _is_ours(entry: object) -> bool:
    words = command_of(entry) if isinstance(entry, Mapping) else []
    return "mcp" in words and any(Path(word).stem == "consolidator" for word in words)


def _register(path: Path, wanted: Settings, servers: Any) -> None:
    if NAME not in servers:
        servers[NAME] = wanted
    elif not _is_ours(servers[NAME]):
        raise UserError(f"{path} has another MCP server named `{NAME}`. Rename it first; nothing was changed.")
    elif command_of(servers[NAME])[-len(command_of(wanted)) :] != command_of(wanted):  # a wrapper in front may stay
        servers[NAME].update(wanted)


def _unregister(servers: Any) -> None:
    if _is_ours(servers.get(NAME)):
        del servers[NAME]


def parse_toml(path: Path, text: str | None) -> Settings:
    try:
        return tomllib.loads(text or "")
    except ValueError as error:
        raise unusable(path, f" is not valid TOML ({error})") from None


def _edited_toml(path: Path, text: str | None, key: str, change: Callable[[Any], None]) -> str | None:
    original, wanted = parse_toml(path, text), parse_toml(path, text)
    if not isinstance(wanted.setdefault(key, {}), dict):
        raise unusable(path, f": `{key}` is not a table")
    change(wanted[key])
    if wanted[key] == original.get(key, {}):
        return text
    after = _with_toml_entry(text or "", key, wanted[key].get(NAME))
    if {key: {}, **parse_toml(path, after)} != wanted:
        raise unusable(path, f": `{key}` is written in a way that cannot be changed safely")
    earlier = read_text(backup_of(path))
    if earlier is not None and earlier.strip() == after.strip():
        return earlier
    return after if after.strip() or earlier is not None else None


def _with_toml_entry(text: str, key: str, entry: Settings | None) -> str:
    import tomlkit
    from tomlkit.items import InlineTable

    document: Any = tomlkit.parse(text)
    if entry is None:
        del document[key][NAME]
        return _with_comments_of(text, tomlkit.dumps(document))
    if NAME in document.get(key, {}):
        for field in ("command", "args"):
            document[key][NAME][field] = entry[field]
    elif isinstance(document.get(key), InlineTable):
        document[key][NAME] = entry
    else:
        # At the end, where it cannot come between another table and the comment above that.
        return append_block(text, tomlkit.dumps({key: {NAME: entry}}))
    return tomlkit.dumps(document)


def _with_comments_of(before: str, after: str) -> str:
    """Restores deleted comments: the parser takes one above the next table for part of ours, and removes it too."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines = []
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        if old[start:end] != new[new_start:new_end]:
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
        lines += new[new_start:new_end]
    return "".join(lines)
