"""The stemmer, which makes `copy`, `copies` and `copied` one word. Hooks use it, so it uses no pattern.

The index stores stems. A change to them needs a migration that has the notes indexed again.
"""

from consolidator.language.wordlists import word_list
from consolidator.lightweight import cached

_SHORTEST_STEM = 3
_ENDINGS = [rule.split(":") for rule in word_list("stem_endings")]
_ENDINGS_BY_LAST_LETTER = {end[-1]: [rule for rule in _ENDINGS if rule[0][-1] == end[-1]] for end, _ in _ENDINGS}


def is_unspaced(word: str) -> bool:
    """Whether a word is in a script that puts no spaces between words, such as Japanese or Chinese."""
    return word[0] >= "\u2e80"


@cached(maxsize=16384)
def stem(word: str) -> str:
    """`word` is in lower case. The result is for comparing, and need not be a word itself."""
    if not word.isalpha() or is_unspaced(word):
        return word
    for ending, replacement in _ENDINGS_BY_LAST_LETTER.get(word[-1], ()):
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending) + replacement
            break
    ends_in_double_letter = len(word) > _SHORTEST_STEM and word[-1] == word[-2]
    return word[:-1] if ends_in_double_letter else word


def letters_of(word_stem: str) -> str:
    """What every word with this stem begins with: `cop` for `copy`, which `copies` has too."""
    endings = (replacement for _, replacement in _ENDINGS if replacement and word_stem.endswith(replacement))
    return word_stem.removesuffix(max(endings, key=len, default=""))
