"""Patterns that are compiled when they are first used. Compiling all of them took a third of a short command's time."""

import re
from functools import partial

TYPE_CHECKING = False  # hooks import this module, and `typing` is slow to load
if TYPE_CHECKING:
    from typing import Any

HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
HANGUL = "\uac00-\ud7af"
CJK = HIRAGANA + KATAKANA + HAN + HANGUL


class _Lazy:
    """Stands in for a pattern, and fetches each of its methods from the compiled pattern on first use."""

    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> "Any":
        # These two ranges take milliseconds to compile, and on ASCII text one character of each does the same.
        narrow = self.pattern.replace(HAN, HAN[0]).replace(HANGUL, HANGUL[0])
        method = getattr(re.compile(narrow, self._flags), name)
        if narrow != self.pattern:
            method = partial(_by_script, method, _Whole(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


class _Whole(_Lazy):
    """The same, with its ranges left whole."""

    def __getattr__(self, name: str) -> "Any":
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def _by_script(for_ascii: "Any", whole: _Whole, name: str, *arguments: "Any") -> "Any":
    text = arguments[1] if name == "sub" else arguments[0]
    method = for_ascii if text.isascii() else getattr(whole, name)
    return method(*arguments)


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods, with the text by position. It cannot be passed to the functions of `re`."""
    return _Lazy(source, flags)  # type: ignore[return-value]
