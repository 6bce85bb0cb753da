"""Finds credentials by their shape, by what surrounds them, and by the name they are given.

Hooks run this, so a module is imported and a pattern compiled only when the text holds one of its keywords.
Boundaries are spelled out in ASCII, because `\\b` sees no boundary between a key and Japanese text.
"""

from consolidator.lightweight import cached, re
from consolidator.redact import contexts, names, shapes
from consolidator.redact.spans import REDACTED, Span

__all__ = ["REDACTED", "drop_blocks", "find_secrets", "names_a_secret", "redact"]

_MOST_PASSES = 4


def redact(text: str) -> str:
    """`text` with every credential replaced. Redacting twice changes nothing more."""
    # Replacing a long value can bring the next one within reach of its name.
    for _ in range(_MOST_PASSES):
        spans = sorted(find_secrets(text))
        if not spans:
            break
        pieces, done = [], 0
        for start, end in spans:
            if start >= done:
                pieces += [text[done:start], REDACTED]
            done = max(done, end)
        text = "".join(pieces) + text[done:]
    return text


def find_secrets(text: str) -> list[Span]:
    """Where each credential starts and ends. The spans may overlap, and are in no order."""
    if len(text) < 8:
        return []
    text = text.replace("\xa0", " ")  # text copied from a web page
    # Lowering only ASCII keeps every position in place.
    lowered = (
        text.lower() if text.isascii() else text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    )
    spans = shapes.find(text) + contexts.find(text, lowered)
    if found := names.find(text, lowered):
        from consolidator.redact import named

        spans += named.find(text, lowered, found)
    if spans or REDACTED in text:
        from consolidator.redact import split

        spans += split.remainders(text, spans)
    return spans


@cached()
def names_a_secret(name: str) -> bool:
    """Whether a field of this name holds a credential, as `{"password": ...}` does."""
    return bool(find_secrets(f'{name}: "0a1b2c3d4e"')) or name.lower() in ("authorization", "cookie")


def drop_blocks(text: str) -> str:
    """Removes what spans lines, and so must go before text is cut: private keys and `<private>` spans."""
    if "PRIVATE KEY" in text:
        text = re.sub(shapes.KEY_BLOCK, REDACTED, text)
    if "<" not in text or not re.search("<(?i:private)>", text):
        return text
    kept, depth = [], 0
    for piece in re.split("(</?(?i:private)>)", text):
        if piece.lower() == "<private>":
            depth += 1
        elif piece.lower() == "</private>":
            depth = max(0, depth - 1)
        elif not depth:
            kept.append(piece)
    return "".join(kept)
