import json
import shutil
from pathlib import Path

import pytest

from tests.builders import claude, prompt, tool
from tests.product import FIXTURES

EXPECTED = json.loads((FIXTURES / "memory-folder/expected.json").read_text("utf-8"))


@pytest.fixture
def folder(product):
    return Path(shutil.copytree(FIXTURES / "memory-folder/memory", product.root / "notes"))


def content(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def by_name(product, folder):
    paths = ((Path(note["path"]), note) for note in product.notes())
    return {path.relative_to(folder).as_posix(): note for path, note in paths if path.is_relative_to(folder)}


@pytest.mark.slow
def test_every_shape_reads_as_expected_and_no_byte_changes(product, folder):
    before = content(folder)
    product.ok("adopt", folder)
    for command in ("run", "check", "rebuild"):
        product.ok(command)
    notes = by_name(product, folder)
    assert notes.keys() == EXPECTED.keys()
    for name, expected in EXPECTED.items():
        note = notes[name]
        assert (note["name"], note["description"]) == (expected["name"], expected["description"]), name
        assert (note["kind"], note["state"] == "retired") == (expected["type"] or "note", "retired" in expected), name
        assert note["reminder"] == expected.get("reminder", note["reminder"])
    assert notes["feedback_utc_storage.md"]["reminder"] == EXPECTED["feedback_utc_storage.md"]["description"]
    assert len(notes["feedback_keep-cancelled-sailings.md"]["reminder"]) <= 150
    assert notes["feedback_wind_units.md"]["keywords"] == ["wind_limit", "knots", "風速上限"]
    assert notes["feedback_vehicle_deck_limit.md"]["keywords"] == [
        "車両甲板",
        "積載上限",
        "lane_metres",
        "vehicle deck",
    ]
    assert product.json("search", "knots")[0]["name"] == "wind-units"
    assert "sort-sailings" not in [note["name"] for note in product.search("sort sailings")]
    assert content(folder) == before


def test_later_changes_and_old_memory_are_picked_up_and_outlive_the_database(product, folder):
    product.ok("adopt", folder, "--user")
    (folder / "user_profile.md").unlink()
    product.write("notes/feedback_new.md", "Moor twice.\n")
    (folder / "OLD-MEMORY.md").write_text("- [Wind](feedback_wind_units.md) 2026-07-01 retired (user: moved)\n")
    (folder / "MEMORY.md").write_text("- [Sort](feedback_sort_sailings.md)\n")
    notes = by_name(product, folder)
    assert "user_profile.md" not in notes
    assert [notes[f"feedback_{name}.md"]["state"] for name in ("new", "wind_units", "sort_sailings")] == [
        "active",
        "retired",
        "active",
    ]
    product.lose_database(backup_too=True)
    assert by_name(product, folder) == notes


def test_a_read_only_folder_refuses_changes_and_a_repeat_waits(product, folder):
    product.ok("adopt", folder, "--user")
    before, entry = content(folder), folder / "feedback_wind_units.md"
    assert product.refusals("retire", entry) == product.refusals("forget", entry) == ["path"]
    product.session([prompt("I told you to convert wind to knots before comparing it with the cancellation limit")])
    (item,) = product.json("review")
    assert (item["type"], item["path"]) == ("repeat", str(entry))
    assert product.refusals("review", "--accept", item["id"]) == ["path"]
    assert content(folder) == before

    product.ok("adopt", folder, "--write")
    product.ok("run")
    assert entry.read_bytes().startswith(before[entry.name])
    assert len(by_name(product, folder)[entry.name]["evidence"]) == 1


def test_with_write_new_entries_land_there_by_line_edits_and_undo_covers_it(product, folder):
    product.ok("adopt", folder, "--user", "--write")
    before = content(folder)
    path = product.remember("Moor twice.", "--user")
    assert path.parent == folder
    index = (folder / "MEMORY.md").read_text()
    assert "the forecast does not\n- [Moor twice](feedback_moor-twice.md) — Moor twice.\n\n### Project" in index
    for name in (
        "feedback_wind_units.md",
        "feedback_pier_display_text.md",
        "agents/schedule-checker/clock_change_cases.md",
    ):
        product.ok("retire", folder / name)
        assert (folder / name).read_bytes().startswith(before[name])
    assert "forecast" not in (folder / "MEMORY.md").read_text()
    assert "clock_change_cases.md" in (folder / "agents/schedule-checker/OLD-MEMORY.md").read_text()
    for _ in range(4):
        product.ok("undo")
    assert content(folder) == before


def test_lenient_frontmatter_is_only_appended_to_and_two_blocks_are_reported(product):
    text = "---\nname: fares\ndescription: Fares: never round up\ntype: feedback\n---\nBody"
    entry = product.write("notes/fares.md", text)
    product.write("notes/double.md", "---\nname: a\n---\n---\nname: b\n---\nBody\n")
    assert "double.md: The file has two frontmatter blocks" in product.ok("adopt", entry.parent, "--write").stderr
    product.ok("retire", entry)
    assert entry.read_text().startswith(text + "\n")
    assert product.notes("feedback")[0]["description"] == "Fares: never round up"


def test_an_entry_that_the_client_rewrote_is_the_same_entry(product):
    entry = product.write(
        "notes/a.md",
        '---\nname: A\ntype: feedback\nentities: [Redis]\ndescription: "Fixed in PR #12 by caching"\n---\n',
    )
    product.ok("adopt", entry.parent)
    (before,) = product.notes()
    entry.write_text(
        "---\nname: b\ndescription: Fixed in PR #12 by caching\n"
        "metadata:\n  type: feedback\n  entities:\n    - Redis\n---\n"
    )
    assert product.notes() == [{**before, "name": "b", "title": "b"}]


def test_claude_codes_folders_are_offered_with_their_projects(product):
    sessions = {"-home-dev-shop": ["/home/dev/shop"], "-home-dev-a-b": ["/home/dev/a.b", "/home/dev/a-b"]}
    for name, directories in sessions.items():
        product.write(f".claude/projects/{name}/memory/note.md", "A note\n")
        for number, cwd in enumerate(directories):
            product.write(
                f".claude/projects/{name}/{number}.jsonl", claude([prompt("Hello")], f"{name}{number}", cwd=cwd)
            )
    product.write(".claude/memory/note.md", "A note\n")
    offered = [(offer["project"], offer["ambiguous"]) for offer in product.json("adopt")]
    assert offered == [(None, False), (None, True), ("/home/dev/shop", False)]
    assert product.notes() == []

    product.ok("adopt", "--all")
    ambiguous = product.root / ".claude/projects/-home-dev-a-b/memory"
    assert "ambiguous" in product.call("adopt", ambiguous).stderr
    product.ok("adopt", ambiguous, "--project", "/home/dev/a.b")
    assert {note["project"] for note in product.notes()} == {None, "/home/dev/shop", "/home/dev/a.b"}


def test_an_adopted_folder_is_never_captured(product, folder):
    product.ok("adopt", folder)
    product.session([tool("Read", "zanzibar", file_path=str(folder / "user_profile.md"))])
    assert product.holders_of("zanzibar") == []


def test_a_folder_that_vanishes_is_reported_and_nothing_is_taken_for_deleted(product, folder):
    product.ok("adopt", folder, "--user", "--write")
    product.remember("Moor twice.", "--user")
    notes, away = product.notes(), folder.rename(product.root / "away")
    assert "is missing" in product.ok("run").stderr
    away.rename(folder)
    assert product.notes() == notes
    assert ".consolidator/forgotten.jsonl" not in product.files()
    product.ok("adopt", "--remove", folder)
    assert product.notes() == []


@pytest.mark.parametrize(("name", "message"), [("absent", "is missing"), ("store", "overlaps"), (".", "overlaps")])
def test_what_cannot_be_adopted(product, name, message):
    done = product.call("adopt", name)
    assert (done.returncode, message in done.stderr) == (1, True)


def test_unusual_index_lines_and_line_ends_survive(product):
    index = (
        "## Feedback\r\n- **Git**: [D](d.md) — mine\n- [A](a.md), [B](b.md) — tooling\r\n```sh\r\n# build\r\n```\r\n"
    )
    path = product.write("notes/MEMORY.md", index)
    for name in "abd":
        product.write(f"notes/{name}.md", f"---\ntype: feedback\ndescription: Inspect {name}-deck.\n---\n")
    product.ok("adopt", path.parent, "--user", "--write")
    for command in (["retire", "d"], ["retire", "a"], ["remember", "Moor twice.", "--keywords", "ferry", "--user"]):
        product.ok(*command)
    assert path.read_text() == (
        "## Feedback\n- [B](b.md) — tooling\n```sh\n# build\n```\n"
        "- [Moor twice](feedback_moor-twice.md) — Moor twice.\n"
    )
    product.ok("retire", "--revive", "d")
    assert "- **Git**: [D](d.md) — mine" in path.read_text()
    for _ in range(4):
        product.ok("undo")
    assert path.read_bytes() == index.encode()
