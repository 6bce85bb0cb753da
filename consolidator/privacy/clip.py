"""Turns raw text into what may be stored: printable, free of secrets, and short."""

from consolidator.lightweight import cached, re
from consolidator.redact import drop_blocks, redact
from consolidator.text.unicode import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PROMPT_LIMIT = 20_000
REPLY_LIMIT = 6_000
GAP = "\n[…]\n"
_SHORT = 120
_SLACK = 200
_LONGEST_LEAD = 1000
_MAX_MIDDLE_LINES = 12
_TROUBLE_WORDS = ("rror", "FAIL", "panic", "fatal", "Exception")
_RECALLED = r"(?s)(?:<memory-surface\b[^>]{0,200}>|&lt;memory-surface&gt;).*?(?:(?:<|&lt;)/memory-surface(?:>|&gt;)|\Z)"
"""What our own hooks showed. A client may hand the tags to the model escaped."""
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_BASE64_MAP = bytes.maketrans(_BASE64, b"b" * len(_BASE64))
_ENCODED = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{256,}={0,2}"


def clean(text: str, limit: int, keep: str = "ends", filter_lines: "Callable[[str], str] | None" = None) -> str:
    """About `limit` characters of `text`: its `head`, both `ends`, or the ends and the `errors` between.

    `filter_lines` sees the kept lines whole, before any of them is cut short.
    """
    if len(text) <= min(limit, _SHORT) and filter_lines is None:
        return redact_field(text)

    def filtered(lines: str) -> str:
        return filter_lines(lines) if filter_lines else lines

    def safe(lines: str) -> str:
        return _scrub(filtered(lines))

    text = drop_blocks(text)
    if "memory-surface" in text:
        text = re.sub(_RECALLED, "", text)
    # Secrets are found within whole lines, so the first cuts fall at line ends and only the kept lines are searched.
    if keep == "head":
        head = safe(text[: _line_end(text, limit)])
        return head[: limit + _SLACK] + (GAP.rstrip() if len(text) > limit else "")
    half = limit // 2
    head_end = _line_end(text, half)
    tail_start = text.rfind("\n", 0, max(0, len(text) - half)) + 1
    if tail_start <= head_end + 1:
        text = safe(text)
        return text if len(text) <= limit + _SLACK else text[:half] + GAP + text[-half:]
    middle = _error_lines(text, head_end, tail_start) if keep == "errors" else []
    # The name of a secret in the tail may stand on a line before it, or in a table's heading.
    lead_start = max(head_end, text.rfind("\n", 0, max(0, tail_start - _SLACK))) + 1
    lead = text[max(lead_start, tail_start - _LONGEST_LEAD) : tail_start - 1]
    head, tail = _scrub_ends(filtered(text[:head_end]), lead, filtered(text[tail_start:]))
    errors = "\n".join(line[:_SLACK] for line in safe("\n".join(middle)).split("\n")) if middle else ""
    return GAP.join(part for part in (head[: half + _SLACK], errors, tail[-half - _SLACK :]) if part)


def _scrub_ends(*parts: str) -> tuple[str, str]:
    """The first and last of three parts that are searched as one text. Redaction keeps the number of their lines."""
    head, middle, tail = (drop_blocks(printable(part)) for part in parts)
    lines = _scrub(f"{head}\n{middle}\n{tail}").split("\n")
    head_end, tail_start = head.count("\n") + 1, -tail.count("\n") - 1
    return "\n".join(lines[:head_end]), "\n".join(lines[tail_start:])


@cached(maxsize=4096)
def redact_field(text: str) -> str:
    """A short field, such as an id, a path or a command, made safe to store. These repeat, so they are cached."""
    return _scrub(re.sub(_RECALLED, "", drop_blocks(text)) if _may_hold_block(text) else text)[:1000]


def _may_hold_block(text: str) -> bool:
    return "<" in text or "&lt;" in text or "PRIVATE" in text


def _scrub(text: str) -> str:
    text = redact(printable(text))
    # Much quicker than the pattern: turn each base64 character into `b`, and look for a long run.
    if len(text) >= 256 and b"b" * 256 in text.encode().translate(_BASE64_MAP):
        text = re.sub(_ENCODED, "[encoded data]", text)
    return text


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _error_lines(text: str, start: int, end: int) -> list[str]:
    starts: set[int] = set()
    for word in _TROUBLE_WORDS:
        at = start
        for _ in range(_MAX_MIDDLE_LINES):
            at = text.find(word, at, end)
            if at < 0:
                break
            starts.add(text.rfind("\n", 0, at) + 1)
            at = _line_end(text, at)
    return [text[at : _line_end(text, at)] for at in sorted(starts)[:_MAX_MIDDLE_LINES]]
