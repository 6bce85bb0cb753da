import tomllib

import pytest

from consolidator.language.keywords import words_of
from consolidator.language.stance import terms_in
from consolidator.language.wordlists import language_files, word_list


def test_hooks_read_every_word_list_as_a_toml_parser_does():
    expected = {}
    for content in language_files().values():
        for name, value in tomllib.loads(content.decode()).items():
            if isinstance(value, str):
                expected.setdefault(name, []).extend(value.split())
    assert {name: word_list(name) for name in expected} == expected


@pytest.mark.parametrize(
    "forms",
    ["copy copies copied copying", "promise promises promised", "optimize optimising optimisation", "class classes"],
)
def test_keywords_and_rules_have_the_same_stem_for_every_form_of_a_word(forms):
    assert len({*words_of(forms), *terms_in(forms)}) == 1
