"""A client's JSON settings, as a table to change."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from consolidator.clients.base import Client
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.install import jsonc
from consolidator.install.parts import backup_of

Settings = dict[str, Any]


def unusable(path: Path, cause: str) -> UserError:
    return UserError(f"{path}{cause}. Mend it first; nothing was changed.")


def parse_settings(client: Client, path: Path, text: str | None) -> Settings:
    try:
        settings = jsonc.parse(text or "", client.allows_comments, client.allows_trailing_commas)
    except (ValueError, RecursionError) as error:
        raise unusable(path, f" is not valid JSON ({error})") from None
    if not isinstance(settings, dict):
        raise unusable(path, " does not hold a JSON object")
    return settings


def edited(client: Client, path: Path, text: str | None, key: str, change: Callable[[Settings], None]) -> str | None:
    """The text once `change` has worked on the table under `key`. None if we made the file and nothing is left."""
    original = parse_settings(client, path, text)
    table = deepcopy(original.get(key, {}))
    if not isinstance(table, dict):
        raise unusable(path, f": `{key}` is not a table")
    change(table)
    if table == original.get(key, {}):
        return text
    needed = client.hooks_file_needs if key == client.hooks_key else {}
    if table:
        settings = {**needed, **original, key: table}
    else:
        settings = {name: value for name, value in original.items() if name != key}
    earlier = read_text(backup_of(path))
    if earlier is None and settings in ({}, needed) and not jsonc.comments_in(text or ""):
        return None
    blanks = {client.hooks_key: {}, client.mcp_key: {}, **needed}
    if earlier is not None and _is_same(client, path, earlier, text or "", settings, blanks):
        return earlier  # with the user's own layout
    return jsonc.rewritten(text or "", original, settings)


def _is_same(client: Client, path: Path, earlier: str, text: str, settings: Settings, defaults: Settings) -> bool:
    """Whether the backup `earlier` has the values of `settings` and the comments of `text`."""
    try:
        same_values = {**defaults, **parse_settings(client, path, earlier)} == {**defaults, **settings}
    except UserError:
        return False
    return same_values and jsonc.comments_in(earlier) == jsonc.comments_in(text)
