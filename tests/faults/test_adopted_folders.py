import pytest

from tests.builders import prompt, spool
from tests.faults.injected import kill_after_the_commit, read_only

RULE = "From now on, use pnpm instead of npm"


@pytest.fixture
def folder(product):
    """Adopted for writing, and holding one mined entry."""
    folder = product.write("notes/MEMORY.md", "# Mine\n").parent
    product.session([prompt("Hello")], session="s0")
    product.ok("adopt", folder, "--project", "/home/dev/shop", "--write")
    product.session([prompt(RULE)])
    assert product.only("feedback").parent == folder
    return folder


def test_a_read_only_folder_holds_up_nothing_else(product, folder):
    entry = product.only("feedback")
    product.fault = read_only(folder)
    report = product.session([prompt(RULE), prompt("From now on, never round fares up")], session="s2")
    assert "is read-only" in report["warnings"][0]
    assert (len(product.notes("session")), product.states()) == (3, ["active", "active"])
    assert "repeat" in [item["type"] for item in product.json("review")]
    assert "Mend its permissions" in product.call("retire", entry).stderr
    product.ok("check")
    product.fault = None
    product.ok("run")
    assert "session: s2" in entry.read_text()
    product.ok("check")


def go_away(product, folder, how):
    """Returns the call that brings the folder back."""
    if how == "read-only":
        product.fault = read_only(folder)
        return lambda: setattr(product, "fault", None)
    away = folder.rename(product.root / "away")
    if how == "unmounted":
        folder.mkdir()
    return lambda: away.rename(folder)


@pytest.mark.parametrize("how", ["missing", "unmounted"])
def test_entries_that_are_out_of_sight_are_not_taken_for_deleted(product, folder, how):
    notes, bring_back = product.notes(), go_away(product, folder, how)
    assert f"The adopted folder {folder} is" in product.ok("run").stderr
    product.ok("check")
    bring_back()
    assert product.notes() == notes
    assert ".consolidator/forgotten.jsonl" not in product.files()


def test_nothing_is_written_under_a_mount_point_whose_disk_is_away(product, folder):
    go_away(product, folder, "unmounted")
    product.session([prompt("From now on, never round fares up")], session="s2")
    assert (list(folder.iterdir()), product.states()) == ([], ["active"])


@pytest.mark.slow
@pytest.mark.parametrize("how", ["missing", "unmounted", "read-only"])
def test_a_landing_waits_for_a_folder_that_goes_away_in_the_middle(product, folder, how):
    product.write("store/spool/1.jsonl", spool([prompt("From now on, never round fares up")], "s2"))
    kill_after_the_commit(product, "run")
    bring_back = go_away(product, folder, how)
    assert "wait until it can be written again" in product.ok("run").stderr
    product.ok("check")
    bring_back()
    assert product.json("run")["warnings"] == []
    assert product.states() == ["active", "active"]
    assert "round fares" in (folder / "MEMORY.md").read_text()
    assert list(folder.glob(".*")) == []
    assert ".consolidator/forgotten.jsonl" not in product.files()
    product.ok("check")
