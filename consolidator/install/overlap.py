"""Whether what `install` wrote will run, so that the plugin must stand aside. In doubt the plugin does the work."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from consolidator.clients import find_client
from consolidator.clients.base import Client, table_in
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home.config import Home
from consolidator.install.hook_wiring import missing_program, our_commands_by_position
from consolidator.install.mcp_wiring import command_of, parse_toml, registered
from consolidator.install.settings_file import parse_settings

_UNREADABLE = (UserError, OSError, AttributeError, TypeError)


def installed_hook_runs(client_name: str, event: str, environment: Mapping[str, str]) -> bool:
    client, home = _client(client_name), Home.from_environment(environment)
    path = client.folder(home) / client.hooks_file
    try:
        entries = table_in(parse_settings(client, path, read_text(path)), client.hooks_key).get(event, [])
        return any(
            not missing_program(command) and (client.name != "codex" or _codex_trusts(client, home, event, position))
            for position, command in our_commands_by_position(entries).items()
        )
    except _UNREADABLE:
        return False


def installed_server_runs(client_name: str, environment: Mapping[str, str]) -> bool:
    client = _client(client_name)
    path = client.mcp_file(Home.from_environment(environment))
    try:
        entry = registered(client, path, read_text(path))
    except _UNREADABLE:
        return False
    return bool(entry) and not missing_program(command_of(entry))


def _client(name: str) -> Client:
    if (client := find_client(name)) is None:
        raise ValueError(f"there is no client {name!r}")
    return client


def _codex_trusts(codex: Client, home: Home, event: str, position: tuple[int, int]) -> bool:
    """It keeps the user's answer for each handler, under a key such as `FILE:pre_tool_use:0:0`."""
    config, hooks_file = codex.mcp_file(home), codex.folder(home) / codex.hooks_file
    states = table_in(table_in(parse_toml(config, read_text(config)), "hooks"), "state")
    event_key = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
    ending = f":{event_key}:{position[0]}:{position[1]}"
    for key, state in states.items():
        if key.endswith(ending) and _is_same_file(key.removesuffix(ending), hooks_file):
            return "trusted_hash" in state and state.get("enabled") is not False
    return False


def _is_same_file(first: str, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)
