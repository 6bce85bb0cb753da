import re

import pytest

from consolidator.language import lexicon
from consolidator.text.prose import has_cjk
from tests.skeletons import ANYTHING, needs_more_than_ascii, skeletons


def lists_of_phrases():
    for name in lexicon._sources():
        listed = list(lexicon._by_language(name).values())
        if all(isinstance(phrases, list) and all(isinstance(one, str) for one in phrases) for phrases in listed):
            yield name


def test_a_phrase_with_cjk_characters_cannot_match_ascii_text():
    """If this fails, make the alternative that is all ASCII a phrase of its own."""
    phrases = [phrase for name in lists_of_phrases() for phrase in lexicon.phrases(name) if has_cjk(phrase)]
    phrases += [one for table in ("usual_requests", "usual_bans") for _, one in lexicon.pairs(table) if has_cjk(one)]
    assert len(phrases) > 100
    assert [phrase for phrase in phrases if not needs_more_than_ascii(phrase)] == []


@pytest.mark.slow
def test_the_quick_search_agrees_with_the_plain_pattern():
    found = 0
    for name in lists_of_phrases():
        samples = [text for phrase in lexicon.phrases(name) for text in sorted(skeletons(phrase))[:40]]
        for sample in samples:
            plain = sample.replace(ANYTHING, "")
            for text in (
                plain,
                plain.upper(),
                f"x{plain}",
                f"İ — {plain.title()}",
                re.sub(f"{ANYTHING}+", " a ", sample),
            ):
                is_found = bool(lexicon.pattern(name).search(text))
                assert lexicon.says(name, text) == is_found, (name, text)
                found += is_found
    assert found > 5000
