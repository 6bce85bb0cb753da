"""A note as the index keeps it."""

from pathlib import Path

import msgspec

from consolidator.model import Note

_ENCODER = msgspec.json.Encoder(enc_hook=str)
_DECODER = msgspec.json.Decoder(Note, dec_hook=lambda kind, value: Path(value))


def encode_note(note: Note) -> str:
    return _ENCODER.encode(note).decode()


def decode_note(data: str) -> Note:
    return _DECODER.decode(data)
