"""Words as reminders are matched on them. The index and the prompt hook share this, so it uses no pattern."""

from functools import lru_cache

_SEPARATORS = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~、。「」・', " ") | dict.fromkeys("'’", ""))
_ENDINGS = (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""), ("e", ""))
PATH_TOKEN = "/"
"""Every entry with a path among its triggers is filed under this; one with a command, under `$program`."""
_SKIPPED = frozenset(["a", "an", "the", "to", "of", "is", "are", "be", "my", "our", "your", "some", "all", "please"])


def folded(text: str) -> str:
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return text.lower()


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    word = word.replace("isation", "ize").replace("ization", "ize").replace("ise", "ize") if len(word) > 7 else word
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)] + replacement
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that does not mark words off, and so is searched for as text."""
    return word[0] >= "\u2e80"


def words_of(text: str) -> list[str]:
    """Stems, and runs of Japanese or Chinese as they stand."""
    found = []
    for word in folded(text).replace("c++", "cpp").replace("c#", "csharp").translate(_SEPARATORS).split():
        start = 0
        for at in range(1, len(word)) if not word.isascii() else ():
            if is_unspaced(word[at]) != is_unspaced(word[at - 1]):
                found.append(word[start:at])
                start = at
        found.append(word[start:])
    return [word if is_unspaced(word) else stem(word) for word in found if word not in _SKIPPED]


def key_of(phrase: list[str]) -> str:
    """The one token under which a keyword is filed: any text that matches it has this among its `keys_in`."""
    longest = max(phrase, key=len)
    return longest[:2] if is_unspaced(longest) else longest


def keys_in(words: list[str]) -> set[str]:
    keys = set(words)
    for run in filter(is_unspaced, words):
        keys.update(run, (run[at : at + 2] for at in range(len(run) - 1)))
    return keys
