"""Copies real transcripts under new ids and dates, so that a few dozen can stand for a year of sessions."""

import hashlib
import re
import uuid
from datetime import datetime
from pathlib import Path

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CALL_ID = re.compile(r"\b(toolu_|call_|msg_|req_)(\w{12,})")
_TIME = re.compile(r'(?<="timestamp":")[^"]+|(?<="timestamp": ")[^"]+')
_ID_CHARACTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def write_copy(original: Path, folder: Path, number: int, start: datetime) -> None:
    """Each new id is as long and as random as the old one, so that it takes as much room."""

    def noise(old: str, size: int) -> bytes:
        return hashlib.shake_128(f"{number} {old}".encode()).digest(size)

    def new_call_id(found: re.Match) -> str:
        return found[1] + "".join(_ID_CHARACTERS[byte % 62] for byte in noise(found[2], len(found[2])))

    def new_time(found: re.Match) -> str:
        return (datetime.fromisoformat(found[0]) + shift).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    text = original.read_text("utf-8")
    shift = start - min(map(datetime.fromisoformat, _TIME.findall(text)))
    text = _UUID.sub(lambda found: str(uuid.UUID(bytes=noise(found[0], 16))), text)
    text = _TIME.sub(new_time, _CALL_ID.sub(new_call_id, text))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{number:05}-{original.name}").write_text(text, "utf-8")
