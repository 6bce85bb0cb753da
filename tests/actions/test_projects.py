"""`projects merge`, `projects rename` and `capture`."""

from datetime import UTC, datetime

import pytest

from tests.builders import claude, prompt
from tests.checkouts import RULE, brief, checkout, visit, with_rule

OTHER_RULE = "Sort sailings by departure."


@pytest.fixture
def two(product):
    ferry = with_rule(product, checkout(product, "ferry"))
    return ferry, with_rule(product, checkout(product, "boat", url=""), OTHER_RULE, "sailings")


def notes(product):
    return {name: text for name, text in product.files().items() if name.endswith(".md")}


def sessions(product):
    return {project["slug"]: project["sessions"] for project in product.json("projects")}


@pytest.mark.slow
@pytest.mark.parametrize(("source", "target"), [("ferry", "boat"), ("boat", "ferry")])
def test_a_merge_holds_at_once_and_is_undone_whole(product, two, source, target):
    before = notes(product)
    assert product.json("projects", "merge", source, target)["sessions"] == 2
    for folder in two:
        assert RULE in brief(product, folder) and OTHER_RULE in brief(product, folder)
    assert len(list(product.memory.glob(f"projects/{target}/sessions/*"))) == 2
    product.ok("undo")
    assert notes(product) == before
    assert OTHER_RULE not in brief(product, two[0]) and RULE not in brief(product, two[1])
    product.ok("check")


def test_a_merge_outlasts_new_sessions_and_the_database(product, two):
    product.ok("projects", "merge", "example.com/acme/ferry", two[1])
    for folder in two:
        visit(product, folder)
    product.lose_database()
    product.ok("run")
    assert sessions(product) == {"boat": 4}
    assert product.json("search", "makefile", "--project", "ferry")
    assert "one project already" in product.call("projects", "merge", "ferry", "boat").stderr


def test_a_merge_names_the_rules_that_now_oppose_each_other(product, two):
    product.remember("Use pnpm, never npm.", keywords="pnpm", cwd=two[0])
    product.remember("Use npm, never pnpm.", keywords="pnpm", cwd=two[1])
    assert "opposes" in product.ok("projects", "merge", "ferry", "boat").stderr


@pytest.mark.slow
def test_a_rename_moves_the_folder_and_is_undone_whole(product, two):
    retired = product.remember("Never deploy on Fridays.", keywords="deploy", cwd=two[0])
    product.ok("retire", retired)
    before = notes(product)
    assert product.json("projects", "rename", "ferry", "Night Boat")["slug"] == "night-boat"
    assert not (product.memory / "projects/ferry").exists()
    assert RULE in brief(product, two[0]) and "Fridays" not in brief(product, two[0])
    assert product.json("search", "makefile", "--project", "night boat")
    product.ok("check")
    product.ok("undo")
    assert notes(product) == before and RULE in brief(product, two[0])
    for name in ("night-boat", "ferry", "harbour"):
        product.ok("projects", "rename", two[0], name)
        visit(product, two[0])
    assert sessions(product) == {"boat": 1, "harbour": 4}
    product.ok("retire", "--revive", retired.name)
    assert "Fridays" in brief(product, two[0])
    product.ok("check")


def test_a_rename_to_a_url_is_for_clones_of_that_url(product, two):
    product.ok("projects", "rename", "ferry", "git@example.com:new/ferry.git")
    visit(product, two[0])
    assert product.json("projects")[1]["url"] == "example.com/new/ferry"
    assert RULE in brief(product, checkout(product, "new", "https://example.com/new/ferry"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"), [("boat", "projects merge"), ("../up", "no slash"), ("archive", "archived")]
)
def test_a_name_that_cannot_be_had_changes_nothing(product, two, name, cause):
    before, done = product.files(), product.call("projects", "rename", "ferry", name)
    assert done.returncode == 1 and cause in done.stderr
    assert product.files() == before


def say_now(product, folder, text):
    """Through the hook and in a transcript, as a client does."""
    product.context("UserPromptSubmit", cwd=str(folder), prompt=text, session_id=text)
    now = datetime.now(UTC).isoformat()
    records = [record | {"timestamp": now} for record in claude([prompt(text)], text, cwd=str(folder))]
    product.write(f".claude/projects/any/{text}.jsonl", records)
    product.ok("run")


def test_nothing_from_while_capture_was_off_is_ever_stored(product, two):
    ferry, boat = two
    say_now(product, boat, "Earlier")
    assert product.json("capture", "off", cwd=boat)["capture"] is False
    say_now(product, boat, "Zanzibar")
    boat = boat.rename(boat.with_name("moved"))
    say_now(product, boat, "Timbuktu")
    say_now(product, ferry, "Elsewhere")
    assert OTHER_RULE in brief(product, boat)
    assert [project["capture"] for project in product.json("projects")] == [False, True]
    assert product.json("capture", "on", cwd=boat)["capture"] is True
    say_now(product, boat, "Later")
    assert product.prompts()[-3:] == ["Earlier", "Elsewhere", "Later"]
    assert not [note for note in product.notes("session") if note["session"] in ("Zanzibar", "Timbuktu")]
    assert sessions(product) == {"boat": 3, "ferry": 2}


@pytest.mark.parametrize("switched", ["moved", "newcomer"])
def test_capture_off_does_not_pass_between_a_moved_checkout_and_the_one_that_took_its_folder(product, switched):
    first = checkout(product, "ferry")
    visit(product, first)
    folders = {"moved": first.rename(first.with_name("moved"))}
    visit(product, folders["moved"])
    folders["newcomer"] = checkout(product, "ferry", "https://example.com/acme/other.git", "Start another")
    product.ok("capture", "off", cwd=folders[switched])
    for name, folder in folders.items():
        say_now(product, folder, name)
    assert set(product.prompts()) & set(folders) == set(folders) - {switched}
    assert product.json("projects")[0]["capture"] is (switched != "moved")


def test_capture_on_in_the_folder_that_a_checkout_has_left_does_not_resume_that_checkout(product):
    first = checkout(product, "ferry")
    product.ok("capture", "off", cwd=first)
    moved = first.rename(first.with_name("moved"))
    newcomer = checkout(product, "ferry", "https://example.com/acme/other.git", "Start another")
    assert product.json("capture", "on", cwd=newcomer)["capture"] is True
    assert product.json("capture", cwd=moved)["capture"] is False
    assert product.json("capture", "on", cwd=moved)["capture"] is True


def test_capture_says_what_it_cannot_switch(product, two):
    assert "many projects" in product.call("capture", "off").stderr
    product.configure('exclude_projects = ["ferry"]')
    assert "exclude_projects" in product.ok("capture", cwd=two[0]).stdout
    assert product.call("capture", "on", cwd=two[0]).returncode == 1
