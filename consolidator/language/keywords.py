"""Words as reminders are matched on them. The index and the prompt hook share this, so it uses no pattern."""

from consolidator.language.stems import is_unspaced, stem
from consolidator.language.wordlists import words
from consolidator.lightweight import cached

_PUNCTUATION = b'!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~'
_ASCII_SEPARATORS = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_SEPARATORS = str.maketrans(dict.fromkeys(f"{_PUNCTUATION.decode()}、。「」・", " ") | dict.fromkeys("'’", ""))
_SKIPPED = words("skipped_in_keywords")


def folded(text: str) -> str:
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return text.lower()


def words_of(text: str) -> list[str]:
    """Stems, and runs of Japanese or Chinese as they stand."""
    return list(_stems_in(text))


@cached()  # indexing asks for an entry's keywords several times
def _stems_in(text: str) -> list[str]:
    text = folded(text).replace("c++", "cpp").replace("c#", "csharp")
    if text.isascii():  # bytes are translated several times as fast
        found = text.encode().translate(_ASCII_SEPARATORS, b"'").decode().split()
    else:
        found = [part for word in text.translate(_SEPARATORS).split() for part in _split_by_script(word)]
    return [stem(word) for word in found if word not in _SKIPPED]


def stems_of(name: str) -> frozenset[str]:
    """A word list, in the form that `words_of` gives."""
    return frozenset(words_of(" ".join(words(name))))


def _split_by_script(word: str) -> list[str]:
    if word.isascii():
        return [word]
    parts, start = [], 0
    for at in range(1, len(word)):
        if is_unspaced(word[at]) != is_unspaced(word[at - 1]):
            parts.append(word[start:at])
            start = at
    return [*parts, word[start:]]


def key_of(phrase: list[str]) -> str:
    """The one token under which a keyword is indexed: any text that matches it has this among its `keys_in`."""
    longest = max(phrase, key=len)
    return longest[:2] if is_unspaced(longest) else longest


def keys_in(stems: list[str]) -> set[str]:
    """The tokens to look up for a text: its stems, and each character and pair of characters of an unspaced run."""
    keys = set(stems)
    for run in filter(is_unspaced, stems):
        keys.update(run, (run[at : at + 2] for at in range(len(run) - 1)))
    return keys
