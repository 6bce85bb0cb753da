"""The merge of two machines' versions of one file."""

from hypothesis import given
from hypothesis import strategies as st

from consolidator.notes.merging.other_version import clashes_in, with_other_version_chosen, without_other_version
from consolidator.notes.merging.three_way import Merger

merge = Merger().merge
SHAPES = ("- {}", "{}.", "## {}", "\n{}.", "```\n{}\n```", "Said:\n> {}")
edits = st.lists(
    st.tuples(st.sampled_from(["add", "drop", "reword"]), st.integers(0, 8), st.sampled_from(SHAPES)), max_size=4
)


def edited(lines, changes, side):
    lines = dict(lines)
    for number, (action, at, shape) in enumerate(changes):
        items = list(lines.items())
        new = [] if action == "drop" else [(f"{side}{number}x", shape)]
        lines = dict([*items[:at], *new, *items[at + (action != "add") :]])
    return lines


def text_of(lines):
    return "".join(shape.format(word) + "\n" for word, shape in lines.items())


@given(st.lists(st.sampled_from(SHAPES), max_size=8), edits, edits)
def test_what_either_side_added_stays_once_and_what_either_removed_goes(shapes, our_edits, their_edits):
    base = {f"base{number}x": shape for number, shape in enumerate(shapes)}
    ours, theirs = edited(base, our_edits, "our"), edited(base, their_edits, "their")
    merged = merge(text_of(base), text_of(ours), text_of(theirs))
    for word in base | ours | theirs:
        assert merged.count(word) == (word not in base or (word in ours and word in theirs)), merged


def test_a_line_stays_under_its_own_heading():
    base = "## Build\n\n- make\n"
    merged = merge(base, base + "- ninja\n", base + "\n## Deploy\n\n- make\n")
    assert merged == "## Build\n\n- make\n- ninja\n\n## Deploy\n\n- make\n"


def test_a_reworded_heading_and_a_new_order_hold_beside_the_other_sides_lines():
    merged = merge("## A\n- one\n- two\n", "## B\n- two\n- one\n", "## A\n- one\n- two\n- three\n")
    assert merged == "## B\n- two\n- three\n- one\n"


def test_frontmatter_merges_by_key_and_keeps_its_nesting():
    base = "---\ntags: [a]\nmetadata:\n  type: user\n---\nText\n"
    ours = "---\ntags: [a, b]\nmetadata:\n  type: user\n  pinned: yes\n---\nText\n"
    theirs = "---\ntags: [c]\nmetadata:\n  type: user\ntitle: T\n---\nText\n"
    assert (
        merge(base, ours, theirs)
        == '---\ntags: ["c", "b"]\nmetadata:\n  type: user\n  pinned: yes\ntitle: T\n---\nText\n'
    )


def test_either_version_of_a_block_or_a_field_can_be_chosen():
    note = "---\ntitle: {0}\n---\nRun:\n\n```\n{0}\n\nend\n```\n"
    base, ours, theirs = map(note.format, ("old", "our", "their"))
    merged = taken = kept = merge(base, ours, theirs)
    assert len(clashes_in(merged)) == 2
    for shown in clashes_in(merged):
        taken, kept = with_other_version_chosen(taken, shown), without_other_version(kept, shown)
    assert (taken, kept) == (ours, theirs)
