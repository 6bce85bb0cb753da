"""JSON for hooks. Importing `json` compiles several patterns; its C core alone costs nothing."""

from _json import encode_basestring_ascii, make_scanner

from consolidator.files.limits import MAX_CONTAINERS, MAX_PAYLOAD_BYTES, too_many_containers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO


class _Settings:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = array_hook = None  # the last is read from Python 3.15 on
    parse_float, parse_int, parse_constant = float, int, float


_scan = make_scanner(_Settings())  # type: ignore[arg-type]


def read_payload(stream: "BinaryIO") -> bytes:
    data = stream.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        while stream.read(1 << 20):  # a client may take a broken pipe for a failure
            pass
        raise ValueError(f"the event is over the limit of {MAX_PAYLOAD_BYTES >> 20} MiB")
    if too_many_containers(data):
        raise ValueError(f"the event has over {MAX_CONTAINERS:,} opening brackets")
    return data


def loads_payload(data: bytes) -> "Any":
    """A hook's event, which is UTF-8, with or without a byte-order mark."""
    return loads(data.decode(errors="replace"))


def loads_records(data: bytes) -> "list[Any]":
    """The lines of one of the store's JSONL files, which the user's editor may have saved in another encoding."""
    text = saved_text(data)
    if "<<<<<<<" in text:
        from consolidator.files.conflict_markers import without_markers

        text = without_markers(text, both_sides=True)
    return [loads(line) for line in text.split("\n") if line.strip()]


def saved_text(data: bytes) -> str:
    if not data or (data.startswith(b'{"') and b"\r" not in data):  # as the store wrote it: spare the slow imports
        return data.decode(errors="replace")
    from consolidator.files.text import decode
    from consolidator.text.unicode import well_formed

    return well_formed(decode(data))


def loads(text: str) -> "Any":
    try:
        return _scan(text.lstrip("\ufeff \t\r\n"), 0)[0]
    except (StopIteration, SystemError):  # the scanner's own error class lives in `json`, which is not loaded
        raise ValueError("not valid JSON") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dumps(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(str(key))}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    is_finite_number = isinstance(value, int | float) and value - value == 0  # NaN for infinity and for NaN
    return repr(value) if is_finite_number else "null"
