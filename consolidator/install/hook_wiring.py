"""Our hooks in a client's settings, or the plugin that calls them. Only what is ours is ever added or removed."""

import json
import os
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.home.commands import hook_command
from consolidator.home.config import Home
from consolidator.install.hook_line import NEVER_FAILS, hook_line, words_of
from consolidator.install.parts import InstalledPart
from consolidator.install.settings_file import Settings, edited, parse_settings, unusable
from consolidator.text.patterns import lazy

_PLUGIN_COMMAND = lazy(r"(?m)^const COMMAND = (\[.*\]);$")


def hooks_part(client: Client, home: Home, platform: str = sys.platform) -> InstalledPart:
    path, command = client.folder(home) / client.hooks_file, hook_command(client.hook_name(home), home)
    if client.plugin:
        return InstalledPart("plugin", path, partial(_plugin, client, path, command), _without_plugin)

    def with_command(line: str, text: str | None) -> str | None:
        return edited(client, path, text, client.hooks_key, partial(_wire, client, path, line))

    line = hook_line(client, command, platform)
    return InstalledPart("hooks", path, partial(with_command, line), partial(with_command, ""))


def installed_commands(client: Client, path: Path, text: str | None) -> list[list[str]]:
    """The words of each command of ours that the hooks file runs."""
    if client.plugin:
        return [json.loads(command) for command in _PLUGIN_COMMAND.findall(text or "")]
    table = parse_settings(client, path, text).get(client.hooks_key, {})
    return [words_of(handler["command"]) for event in client.kinds for handler in _ours(table.get(event, []))]


def our_commands_by_position(entries: list[Any]) -> dict[tuple[int, int], list[str]]:
    """Of one event. A position is that of the group, and of the handler within it."""
    return {
        (group, place): words_of(handler["command"])
        for group, entry in enumerate(entries)
        for place, handler in enumerate(_handlers(entry))
        if _is_ours(handler)
    }


def missing_program(words: list[str]) -> str:
    """The program of ours that a command names and that cannot be run, if there is one."""
    homes = [word for before, word in pairwise(words) if before == "--home"]
    for word in words:
        is_program = os.path.basename(word).startswith(("consolidator", "python")) and word not in homes
        if is_program and os.path.isabs(word) and not os.access(word, os.X_OK):
            return word
    return ""


def _plugin(client: Client, path: Path, command: list[str], text: str | None) -> str:
    if _without_plugin(text):
        raise UserError(f"{path} was not written by `consolidator install`. Move it first; nothing was changed.")
    header = Path(__file__).with_name("plugin_header.js").read_text("utf-8")
    return header.replace("HOOK_COMMAND", json.dumps(command)) + "\n" + Path(client.plugin).read_text("utf-8")


def _without_plugin(text: str | None) -> str | None:
    return None if text and text.startswith("// Written by `consolidator install`") else text


def _is_ours(handler: object) -> bool:
    try:
        words = words_of(str(handler.get("command", ""))) if isinstance(handler, dict) else []
    except ValueError:
        return False
    return any(os.path.basename(word).startswith("consolidator-hook") or word == "consolidator.hooks" for word in words)


def _handlers(entry: Any) -> list[Any]:
    """An entry is a group of handlers, or is one itself."""
    return list(entry["hooks"]) if isinstance(entry, dict) and "hooks" in entry else [entry]


def _ours(entries: list[Any]) -> list[Any]:
    return [handler for entry in entries for handler in _handlers(entry) if _is_ours(handler)]


def _wire(client: Client, path: Path, command: str, table: Settings) -> None:
    """Leaves our hooks running `command`, or none if it is empty."""
    for event in dict.fromkeys([*table, *client.kinds]):
        entries = table.get(event, [])
        if not isinstance(entries, list) and event not in client.kinds:
            continue  # a switch such as `enabled`
        groups = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else None
        if groups is None or not all(isinstance(group.get("hooks", []), list) for group in groups):
            raise unusable(path, f": `{client.hooks_key}` is not a table of lists")
        ours = _ours(entries)
        wanted = client.hook_entry(event, command) if command and event in client.kinds else None
        # A client may trust a hook by its position, so one that is there already is changed in place.
        if wanted and ours:
            _update(groups, ours.pop(0), wanted)
        elif wanted:
            table[event] = [*entries, wanted]
        if ours:
            _remove(table, event, ours)


def _update(groups: list[Settings], handler: Settings, wanted: Settings) -> None:
    ours = _handlers(wanted)[0]
    command = ours["command"]
    # The user may have put a wrapper in front, which is kept.
    if command.endswith(NEVER_FAILS) and handler["command"].endswith(command.removesuffix(NEVER_FAILS)):
        handler["command"] += NEVER_FAILS
    elif not handler["command"].endswith(command):
        handler["command"] = command
        if "shell" in ours:
            handler["shell"] = ours["shell"]
    for group in groups:
        if group.get("hooks") == [handler] and group.get("matcher") and "matcher" in wanted:
            group["matcher"] = wanted["matcher"]


def _remove(table: Settings, event: str, unwanted: list[Any]) -> None:
    kept = []
    for entry in table[event]:
        handlers = _handlers(entry)
        others = [handler for handler in handlers if not any(handler is ours for ours in unwanted)]
        if len(others) == len(handlers):
            kept.append(entry)
        elif others:
            kept.append({**entry, "hooks": others})
    if kept:
        table[event] = kept
    else:
        del table[event]
