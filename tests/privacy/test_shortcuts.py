from consolidator.redact import contexts
from tests.skeletons import skeletons


def test_a_keyword_is_skipped_only_where_its_pattern_cannot_match():
    grouped = [(sign, keyword) for sign, keywords in contexts._keywords_by_sign().items() for keyword in keywords]
    assert sorted(keyword for _, keyword in grouped) == sorted(contexts._CONTEXT_OF)
    for sign, keyword in grouped:
        assert sign in keyword or all(sign in match for match in skeletons(contexts._CONTEXT_OF[keyword])), keyword
