"""Changes settings in `config.toml`, and keeps the user's own lines and comments."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from consolidator.errors import UserError
from consolidator.files.text import read_text, replace_text
from consolidator.files.toml import parse_toml
from consolidator.home import paths
from consolidator.home.config import Home


def change_settings(home: Home, settings: Mapping[str, str | bool | list[str]]) -> None:
    """Takes dotted names, such as `llm.enabled`. A list is added to the one that is there."""
    path = home.root / paths.CONFIG
    text = read_text(path) or ""
    try:
        expected = parse_toml(text)
        for name, value in settings.items():
            document = tomlkit.parse(text)
            _set(document, name, value)
            _set(expected, name, value)
            text = tomlkit.dumps(document)
        is_right = parse_toml(text) == expected
    except (TOMLKitError, ValueError):
        is_right = False
    if not is_right:
        raise UserError(f"{path} could not be edited safely, and is unchanged. Set {', '.join(settings)} by hand.")
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_text(path, text)


def _set(document: Any, name: str, value: str | bool | list[str]) -> None:
    section, _, key = name.rpartition(".")
    if section and section not in document:
        document[section] = {}
    table = document[section] if section else document
    if isinstance(value, list) and key in table:
        table[key].extend([item for item in value if item not in table[key]])
    else:
        table[key] = list(value) if isinstance(value, list) else value
