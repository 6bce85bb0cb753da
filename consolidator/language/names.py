"""Finds the technologies, error codes and symbols that a text names."""

import re
from functools import cache

from consolidator.language.lexicon import technologies
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy

_WORD = lazy(r"[A-Za-z0-9_][A-Za-z0-9_+#]*(?:[.-][A-Za-z0-9_]+)*")
SYMBOL = lazy(r"[A-Za-z][a-z0-9]++[A-Z][A-Za-z0-9]*+|[A-Za-z][A-Za-z0-9]++(?:_[A-Za-z0-9]++)++")
_ERROR_CODE = lazy(
    r"TS\d{4,5}|E0\d{3}|CS\d{4}|CVE-\d{4}-\d+|ORA-\d{5}|ERR_[A-Z_]{4,}|SIG(?:SEGV|ABRT|BUS)|(?:[A-Z][a-z]+)+(?:Error|Exception)"
    r"|E(?:NOENT|ACCES|PERM|EXIST|PIPE|MFILE|NOSPC|NOTFOUND|ADDRINUSE|TIMEDOUT|RESOLVE|CONN[A-Z]+)"
)
_HTTP_STATUS = lazy(r"(?:HTTP|[Ss]tatus(?: code)?):? ([45]\d\d)\b")
_URL = lazy(r"https?://\S+")
_NOT_SYMBOLS = {"github", "macos", "iphone", "ipad", "youtube", "openai", "chatgpt", "linkedin", "macbook", "vscode",
                "devops", "coderabbit", "websearch", "webfetch", "todowrite", "askuserquestion", "node_modules",
                "opencode", "tasklist"}  # fmt: skip


@cache
def _phrases(only_ascii: bool) -> list[tuple[str, str]]:
    """Spellings that are not one Latin word, and so are searched for as text."""
    return [
        (f" {form}" if form.startswith(".") else form, name)
        for form, name in technologies().spellings.items()
        if not _WORD.fullmatch(form) and (form.isascii() or not only_ascii)
    ]


def _technologies_in(text: str, found_words: set[str]) -> set[str]:
    known, lowered = technologies(), text.lower()
    found = {known.spellings[word] for word in known.spellings.keys() & map(str.lower, found_words)}
    found.update(name for form, name in _phrases(text.isascii()) if form in lowered)
    for word in known.exact.keys() & found_words:
        # `Go ahead` and `React to it` open a sentence, `in Go` does not.
        may_be_everyday_word = word in words("also_technologies")
        if not may_be_everyday_word or re.search(rf"(?:[a-z,] |[^\x00-\x7f]){word}(?![a-z])", text):
            found.add(known.exact[word])
    return found


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(_URL.sub(" ", text) if "://" in text else text))


def names_by_kind(text: str, found_words: set[str]) -> list[tuple[str, str]]:
    found = [("technology", name) for name in sorted(_technologies_in(text, found_words))]
    for word in sorted(word for word in found_words if len(word) > 4 and ("_" in word or not word[1:].islower())):
        if _ERROR_CODE.fullmatch(word):
            found.append(("error", word))
        elif SYMBOL.fullmatch(word) and len(word) < 60:
            lowered = word.lower()
            if lowered not in _NOT_SYMBOLS and lowered not in technologies().spellings:
                found.append(("symbol", word))
    if "HTTP" in text or "tatus" in text:
        found += [("error", f"HTTP {status}") for status in _HTTP_STATUS.findall(text)]
    return found


def named_in(text: str) -> list[str]:
    """The technologies, error codes and symbols that one piece of text names."""
    return list(dict.fromkeys(name for _, name in names_by_kind(text, words_in(text))))
