from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from consolidator.model import Evidence
from consolidator.notes import frontmatter
from consolidator.notes.evidence import cited
from consolidator.notes.markdown import blockquote, code, one_line
from consolidator.notes.merge import merge
from consolidator.notes.parse import parse_note

MARKUP = st.lists(st.sampled_from([*"`\\[]()<>!#:% a港", "<b>", "](x)", "```", "<!--", "http://a"]), max_size=12).map(
    "".join
)
PAGE = '---\ntitle: "Old"\ndate: "1"\n---\n\n# Old\n\n## Asked\n\n> one\n\n## Changed\n\n- a\n- b\n'


@given(st.text(), st.lists(st.text(min_size=1)))
def test_frontmatter_reads_back_here_and_in_yaml(value, items):
    fields = {"description": value, "entities": items}
    text = frontmatter.render(fields)
    assert frontmatter.parse(text + "body").fields == fields
    assert yaml.safe_load(text[4:-4]) == fields


@given(MARKUP.filter(str.strip))
def test_quoted_text_stays_text_and_reads_back(text):
    for markdown in (blockquote(text), f"- {code(text)}"):
        tokens = MarkdownIt().parse(markdown)
        kinds = {token.type for token in tokens} | {child.type for token in tokens for child in token.children or []}
        assert not kinds & {"html_inline", "html_block", "link_open", "image", "heading_open", "fence"}
    note = parse_note(Path("a.md"), "", f"On 2026-03-01:\n{cited(Evidence(text, 's -->1', ''))}\n")
    assert note.evidence == [Evidence(one_line(text), "s -->1", "2026-03-01")]


def test_merging_keeps_both_sides_and_is_idempotent():
    ours = PAGE.replace("- b", "- c").replace('"1"', '"2"')
    theirs = PAGE.replace("> one", "> one\n\nMy remark.") + "\nMy ending.\n"
    merged, unmerged = merge(PAGE, ours, theirs)
    assert (merged, unmerged) == (theirs.replace("- b", "- c").replace('"1"', '"2"'), [])
    assert merge(PAGE, ours, merged)[0] == merged


def test_the_users_title_wins_and_is_reported():
    theirs = PAGE.replace("Old", "Mine")
    assert merge(PAGE, PAGE.replace("Old", "New"), theirs) == (theirs, ['title: "New"', "# New"])


def test_a_section_that_the_user_deleted_stays_deleted():
    theirs = PAGE.partition("\n## Changed")[0]
    assert merge(PAGE, PAGE + "- c\n", theirs)[0] == theirs


def test_without_a_base_nothing_is_removed():
    assert merge(None, PAGE.replace("- a\n- b", "- c"), PAGE)[0].count("\n- ") == 3
