import shutil
from pathlib import Path

import apsw
import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt, spool


def test_check_finds_drift_both_ways_and_repair_equals_a_fresh_build(product):
    product.run(spool(FIXED_TEST), spool(DECIDED_QUEUE, "s2"))
    fix, decision, overview = (product.only(kind) for kind in ("fix", "decision", "overview"))
    fix.unlink()
    decision.write_text(decision.read_text() + "Ask the harbourmaster.\n")
    stray = product.write("store/memory/user/tips.md", "# Tips\n")
    db = apsw.Connection(str(product.home / "consolidator.sqlite3"))
    db.execute(
        "DELETE FROM note_text WHERE rowid = (SELECT number FROM notes WHERE kind = 'overview'); DELETE FROM said"
    )
    db.close()

    done = product.call("check")
    assert done.returncode == 1
    assert all(str(path) in done.stdout for path in (fix, decision, overview, stray, "consolidator.sqlite3"))
    assert len(product.json("check", "--repair")["repaired"]) == 5
    product.ok("check")
    repaired = product.notes(), product.search("harbourmaster postgres")
    product.ok("rebuild")
    assert (product.notes(), product.search("harbourmaster postgres")) == repaired
    assert product.search("harbourmaster")[0]["path"] == str(decision)


@pytest.mark.parametrize("command", [["run"], ["run", "--dry-run"], ["list"], ["rebuild"]])
def test_a_newer_store_is_refused(product, command):
    product.session(FIXED_TEST)
    product.sql("PRAGMA user_version = 99")
    before = (product.home / "consolidator.sqlite3").read_bytes()
    done = product.call(*command)
    assert done.returncode == 1
    assert "newer consolidator" in done.stderr
    assert (product.home / "consolidator.sqlite3").read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("damage", [None, b"", b"not a database" * 100])
def test_a_lost_database_comes_back_from_its_backup(product, damage):
    product.session(FIXED_TEST)
    before = product.json("status"), product.notes(), product.files()
    product.lose_database()
    if damage is not None:
        product.write("store/consolidator.sqlite3", damage)
    assert "restored from its backup" in product.ok("run").stderr
    assert (product.json("status"), product.notes(), product.files()) == before


def test_with_the_backup_lost_too_no_page_gets_thinner_and_none_comes_back(product):
    product.run(spool(FIXED_TEST), spool(DECIDED_QUEUE, "s2"))
    product.only("fix").unlink()
    product.ok("list")
    before = product.files()
    product.lose_database(backup_too=True)
    product.run(spool(FIXED_TEST[:5]), spool([prompt("Vacuum Postgres")], "s3"))
    after = product.files()
    for name, text in before.items():
        assert set(text.split("\n")) <= set(after[name].split("\n")), name
    assert product.notes("fix") == []
    assert len(product.notes("session")) == 3
    assert "Vacuum Postgres" in product.files()["projects/shop/topics/postgresql.md"]


def test_a_moved_home_still_works(product):
    product.session(FIXED_TEST)
    moved = product.home.rename(product.root / "moved")
    product.env["CONSOLIDATOR_HOME"] = str(moved)
    product.ok("check")
    assert Path(product.search("cart")[0]["path"]).is_relative_to(moved)


def test_pages_newer_than_the_backup_are_not_taken_for_hand_edits(product, other):
    for upto in (1, 3):
        product.session(FIXED_TEST[:upto])
    product.lose_database()
    assert len(product.session(FIXED_TEST)["warnings"]) == 1
    other.session(FIXED_TEST)
    assert product.files() == other.files()


def test_a_renamed_project_folder_is_followed(product):
    product.session(FIXED_TEST)
    (product.memory / "projects/shop").rename(product.memory / "projects/webshop")
    product.session(DECIDED_QUEUE, session="s2")
    assert [path.name for path in (product.memory / "projects").iterdir()] == ["webshop"]
    assert product.only("overview").read_text().count("](sessions/") == 2


def test_a_lost_memory_folder_is_drawn_again(product):
    product.session(FIXED_TEST)
    before = product.files()
    shutil.rmtree(product.memory)
    product.ok("run")
    assert product.files() == before
