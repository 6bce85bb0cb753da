"""JSON for hooks. Importing `json` compiles several patterns; its C core alone costs nothing."""

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Settings:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float, parse_int, parse_constant = float, int, float


def loads(text: str) -> "Any":
    try:
        return make_scanner(_Settings())(text.lstrip("\ufeff \t\r\n"), 0)[0]  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # the scanner's own error class lives in `json`, which is not loaded
        raise ValueError("not valid JSON") from None


def dumps(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(str(key))}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value) if isinstance(value, int | float) and value - value == 0 else "null"
