"""File names that are readable, and the same file on every system."""

import re
import unicodedata

from consolidator.redact import find_secrets, redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest, fold

_MAX_BYTES = 100
_RESERVED = lazy(r"con|prn|aux|nul|com\d|lpt\d|memory|old-memory|readme|claude|agents|gemini")


def slug(text: str, limit: int = 60) -> str:
    """Lower-case words of any script, joined by hyphens."""
    text = redact(text)  # an earlier release may have stored the title with a secret in it
    text = fold(text).replace("'", "").replace("’", "").replace("c++", "cpp").replace("c#", "csharp")
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)))
    if len(name) > limit:
        name = name[:limit].rpartition("-")[0] if "-" in name[limit // 2 : limit] else name[:limit]
    name = name.encode()[:_MAX_BYTES].decode(errors="ignore").strip("-")
    if find_secrets(name):  # joining words with hyphens can make the shape of a token
        name = ""
    # Clients load `CLAUDE.md` and its kin as instructions, wherever they lie.
    return f"{name}-notes" if _RESERVED.fullmatch(name) else name or digest(text)[:8]
