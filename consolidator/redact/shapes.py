"""Tokens that show what they are by their prefix, and private keys."""

from consolidator.lightweight import re
from consolidator.redact.spans import Span, compiled

_START = r"(?<![A-Za-z0-9])"
_TOKEN = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Prefix, then what follows it. Prefixes are case-sensitive.
SHAPES = (
    (
        ("sk-",),
        rf"(?:(?:ant|proj|svcacct|admin|or)-{_TOKEN}{{16,}}|(?={_TOKEN}{{0,60}}?(?:[A-Z]|{_ALNUM}{{20}})){_TOKEN}{{20,}})",
    ),
    (("sk_live_", "sk_test_", "rk_live_", "rk_test_"), rf"{_ALNUM}{{12,}}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"[A-Za-z0-9_]{20,}"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), r"[A-Za-z0-9_.-]{16,}"),
    (("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"), rf"(?=\d){_TOKEN}{{10,}}"),
    (("AKIA", "ASIA"), r"[A-Z0-9]{16,}"),
    (("AIza", "GOCSPX-", "ya29."), r"[A-Za-z0-9_.-]{24,}"),
    (("npm_", "hf_", "gsk_", "r8_", "xai-", "pplx-", "dapi", "sbp_", "figd_", "ntn_"), rf"{_ALNUM}{{30,}}"),
    (("whsec_", "lin_api_", "shpat_", "shpss_", "dop_v1_", "dckr_pat_", "sntrys_", "glsa_"), rf"{_TOKEN}{{24,}}"),
    (("pypi-Ag", "hvs.", "tskey-", "dp.st.", "dp.pt.", "PMAK-", "ATATT", "AGE-SECRET-KEY-"), r"[\w.=-]{24,}"),
    (("SG.",), rf"{_TOKEN}{{16,}}\.{_TOKEN}{{16,}}"),
    (("eyJ",), rf"{_TOKEN}{{8,4000}}+\.{_TOKEN}{{8,}}+\.{_TOKEN}*"),
)

_SHAPE_OF = {prefix: rest for prefixes, rest in SHAPES for prefix in prefixes}

KEY_BLOCK = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"

_LONG_WORD = b"w" * 15
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.="
_OTHER_BYTES = bytes(range(256)).translate(None, _WORD_BYTES)
_WORD_MAP = bytes.maketrans(_WORD_BYTES + _OTHER_BYTES, b"w" * len(_WORD_BYTES) + b" " * len(_OTHER_BYTES))
_BEFORE_A_SECOND_HALF = (b"\n", b"\n ", b"  ", b'"', b"'")
_LONGEST_FIRST_HALF = 60


def find(text: str) -> list[Span]:
    spans = [match.span() for match in compiled(KEY_BLOCK).finditer(text)] if "PRIVATE KEY" in text else []
    words = _long_words(text)
    if not words:
        return spans
    for prefix in _SHAPE_OF:
        if prefix in words:
            from consolidator.redact import split

            opening = rf"(?:{_START}|(?<=\\[nt])){re.escape(prefix)}"
            spans += [match.span() for match in compiled(opening + _SHAPE_OF[prefix]).finditer(text)]
            spans += split.tokens(text, prefix, opening + _SHAPE_OF[prefix])
    return spans


def _long_words(text: str) -> str:
    """Every shape is a long word, and most text has few, so only those are searched for prefixes."""
    data = text.encode(errors="replace")
    mapped, long_words = data.translate(_WORD_MAP) + b" ", []
    start = mapped.find(_LONG_WORD)
    while start >= 0:
        end = mapped.find(b" ", start)
        if data.endswith(_BEFORE_A_SECOND_HALF, 0, start):
            start = max(0, start - _LONGEST_FIRST_HALF)
        long_words.append(data[start:end])
        start = mapped.find(_LONG_WORD, end)
    return b" ".join(long_words).decode(errors="replace")
