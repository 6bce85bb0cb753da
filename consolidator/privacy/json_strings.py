"""Changes the text inside JSON without touching its structure or being misled by its escapes."""

import json
import re
from collections.abc import Callable
from typing import Any

_FIELD_NAME = re.compile("[a-z_]+")


def map_strings(data: Any, change: Callable[[str], str]) -> Any:
    """Plain field names stay, since code relies on them."""
    if isinstance(data, str):
        return change(data)
    if isinstance(data, list):
        return [map_strings(item, change) for item in data]
    if isinstance(data, dict):
        return {
            key if _FIELD_NAME.fullmatch(key) else change(key): map_strings(item, change) for key, item in data.items()
        }
    return data


def change_text_or_json(text: str, change: Callable[[str], str]) -> str:
    """For JSON, JSON Lines or plain text. Text in which nothing changes keeps its exact spelling."""
    if not text.lstrip().startswith(("{", "[")):
        return change(text)
    try:
        data = json.loads(text)
        changed = map_strings(data, change)
    except (ValueError, RecursionError):
        if text.startswith("{") and "\n{" in text:
            return "\n".join(change_text_or_json(record, change) for record in re.split(r"\n(?=\{)", text))
        return change(text)
    if changed == data:
        return text
    ending = "\n" if text.endswith("\n") else ""
    written = json.dumps(changed, ensure_ascii=False, separators=(",", ":"))
    return written.encode(errors="backslashreplace").decode() + ending
