"""Sync tools, file managers and editors copy and move the notes."""

import os
import shutil
from functools import partial

import pytest

from tests.builders import prompt, spool

RULE = "Check the ferry twice."
COPIES = [
    "{} (Ana's conflicted copy 2026-03-02).md",
    "{} (conflicted copy 2026-03-02 101500).md",
    "{}.sync-conflict-20260302-101500-K7PQ2XA.md",
    "{} 2.md",
    "{} (1).md",
    "{}(1).md",
    "{} copy 2.md",
    "{} - Copy (2).md",
    "Copy of {}.md",
    "{}-DESKTOP-4F9K2QL.md",
    "{}.bak.md",
    "{}_REMOTE_4711.md",
    "{} (花子 の競合コピー 2026-03-02).md",
    "{} - コピー.md",
    "{}のコピー.md",
    "Archive/{}.md",
    "git/_old/{}.md",
    "04 Archive 2025/deep/{}.md",
    "#snapshot/GMT-1/{}.md",
    "過去ログ/{}.md",
    "Trash/{}.md",
    "ゴミ箱/{}.md",
]


def entry_text(name, reminder):
    return f"---\nname: {name}\ntype: feedback\n---\nreminder: {reminder}\nkeywords: ferry, harbour\n"


def entries(product):
    return [(note["path"], note["state"]) for note in product.notes("feedback")]


def named_by_check(product):
    return {hint["path"] for hint in product.json("check")["advice"] if hint["rule"] == "stray"}


@pytest.fixture
def entry(product):
    (product.root / "shop").mkdir()
    return product.remember(RULE, cwd=product.root / "shop")


def test_no_copy_of_our_entry_is_a_rule_even_after_the_entry_is_gone(product, entry):
    text = entry.read_text()
    copies = [entry.parent / form.format(entry.stem) for form in [*COPIES, "{}-studio.md"]]
    copies += [product.memory / folder / entry.name for folder in ("projects/shop 2", "projects/Archive", "Later")]
    for copy in copies:
        product.write(copy, text.replace(RULE, "Check the ferry once."))
    assert entries(product) == [(str(entry), "active")]
    assert named_by_check(product) == set(map(str, copies))
    entry.unlink()
    assert entries(product) == []
    product.lose_database()
    assert entries(product) == []


def test_no_copy_in_an_adopted_folder_is_a_rule(product):
    entry = product.write("notes/feedback_ferry.md", entry_text("ferry", RULE))
    copies = [product.write(f"notes/{form.format(entry.stem)}", entry.read_text()) for form in COPIES]
    product.ok("adopt", entry.parent, "--user")
    assert entries(product) == [(str(entry), "active")]
    assert named_by_check(product) == set(map(str, copies))


def test_names_and_folders_that_only_look_like_copies_are_used(product, entry):
    names = ["Deck.md", "Deck 2.md", "Website copy.md", "feedback_merge_conflict.md", "Git (merge conflict).md"]
    names += ["feedback_設定のコピー.md", "価格 (競合分析).md", "archive-formats/a.md", "old-api/a.md", "../Team/a.md"]
    for number, name in enumerate(names):
        product.write(product.memory / "user" / name, entry_text(f"n{number}", f"Sail {number}."))
    product.write(entry.with_name("feedback_tide.md"), entry.read_text().replace(RULE, "Read the tide table."))
    shutil.copy(entry, product.memory / "user")
    product.write("store/memory/user/archive/history.md", "The harbour was dredged.\n")
    (product.root / "archive").mkdir()
    product.remember("Label each box.", keywords="box", cwd=product.root / "archive")
    assert product.states() == ["active"] * (len(names) + 4)
    assert product.search("dredged") != []
    assert named_by_check(product) == set()


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".trash", "Archive", "Some day", "projects/shop/old"])
def test_an_entry_that_is_put_away_is_not_served_until_it_is_put_back(product, entry, folder):
    listing = entry.with_name("MEMORY.md").read_text()
    (product.memory / folder).mkdir()
    away = entry.rename(product.memory / folder / entry.name)
    assert entries(product) == []
    product.ok("rebuild")
    assert entries(product) == []
    away.rename(entry)
    assert entries(product) == [(str(entry), "active")]
    assert entry.with_name("MEMORY.md").read_text() == listing
    assert ".consolidator/forgotten.jsonl" not in product.files()


def test_a_page_that_is_put_back_from_the_trash_grows_again(product):
    events = spool([prompt("Paint the lighthouse"), prompt("Then oil the lamp")])
    product.run(events[:1])
    page = product.only("session")
    away = page.rename(product.root / page.name)
    product.ok("run")
    away.rename(page)
    product.run(events)
    assert "oil the lamp" in product.only("session").read_text()
    assert page.name in product.only("overview").read_text()


def _append_around_the_replacing(index):
    """A client opens the index just before we replace it, and writes both before and after."""

    def replace(source, target, real=os.replace):
        if target != index:
            return real(source, target)
        with open(index, "ab", buffering=0) as file:
            file.write(b"- just before\n")
            real(source, target)
            file.write(b"- just after\n")
        return None

    os.replace = replace


def test_lines_that_a_client_appends_while_the_index_is_replaced_survive(product):
    index = product.write("notes/MEMORY.md", "- mine\n")
    product.ok("adopt", index.parent, "--user", "--write")
    entry = product.remember(RULE, "--user", fault=partial(_append_around_the_replacing, index))
    mine, ours, *late = index.read_text().splitlines()
    assert (mine, late) == ("- mine", ["- just before", "- just after"])
    assert entry.name in ours
