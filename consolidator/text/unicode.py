"""Makes any decoded text safe to store and print. Imports little, as hooks use it."""

from consolidator.lightweight import re

_ESCAPES = (
    r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"
)
_CONTROL_BYTES = bytes([*range(9), 11, 12, *range(14, 32), 127])


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which are valid in JSON but cannot be encoded, with U+FFFD."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def spellings(name: str) -> list[str]:
    """`name`, and any other form of its accents: macOS may store them as separate characters."""
    if name.isascii():
        return [name]
    from unicodedata import normalize

    return list(dict.fromkeys([name, normalize("NFC", name), normalize("NFD", name)]))


def printable(text: str) -> str:
    """Well-formed text with LF line ends and no terminal escapes or control characters."""
    if text.isprintable():
        return text
    text = well_formed(text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    data = text.encode()
    # Much faster than searching with the pattern, and nearly all text is clean.
    if len(data.translate(None, _CONTROL_BYTES)) == len(data):
        return text
    return re.sub(_ESCAPES, "", text)
