"""Pages that two ledgers feed, and projects that two machines have named."""

import shutil

import pytest

from tests.builders import prompt, spool
from tests.sync.machines import SHOP, append, body_of, converge
from tests.team.rules import accept, put, reminded, waiting

pytestmark = pytest.mark.slow

OTHER_SHOP = "example.com/zenith/shop"


def test_a_page_keeps_what_only_the_other_ledger_knows(pair):
    a, b = pair
    a.fix("alpha", day="2026-03-01")
    b.fix("bravo", day="2026-03-02")
    converge(a, b)
    append(b.only("fix"), "Ask the accountant.")
    assert a.fix("charlie", day="2026-03-03")["warnings"] == b.fix("delta", day="2026-03-04")["warnings"] == []
    converge(a, b)
    a.lose_database(backup_too=True)
    a.fix("echo", day="2026-03-05")
    converge(a, b)
    sessions, fix, overview = (
        ("echo", "delta", "charlie", "bravo", "alpha"),
        body_of(b.only("fix")),
        b.only("overview").read_text(),
    )
    assert [fix.count(f"round_{session}(p)") for session in sessions] == [1] * 5 and "Ask the accountant." in fix
    rows = [line for line in overview.split("\n") if "(sessions/" in line]
    assert [session in row for session, row in zip(sessions, rows, strict=True)] == [True] * 5
    assert overview.count("`pytest -q` (last passed") == 1
    b.ok("check", "--deep")


def test_two_sessions_with_one_title_and_day_keep_a_page_each(pair):
    a, b = pair
    a.say("alpha", "Explain the cart")
    b.say("bravo", "Explain the cart")
    converge(a, b)
    b.say("charlie", "Explain the queue")
    converge(a, b)
    pages = a.notes("session")
    assert sorted(page["session"] for page in pages) == ["alpha", "bravo", "charlie"]
    assert [a.only("overview").read_text().count(f"{page['path'].rpartition('/')[2]})") for page in pages] == [1, 1, 1]


def test_a_page_deleted_by_hand_is_not_drawn_again_by_the_machine_that_has_its_session(pair):
    a, b = pair
    a.fix("alpha")
    a.sync()
    b.sync()
    b.only("fix").unlink()
    converge(b, a)
    a.fix("bravo")
    assert a.notes("fix") == [] and "fixes/" not in a.only("overview").read_text()


def test_projects_are_matched_by_url_whatever_their_slugs(pair):
    a, b = pair
    for machine, urls in ((a, (SHOP, OTHER_SHOP)), (b, (OTHER_SHOP, SHOP))):
        for url in urls:
            machine.fix(f"{machine.root.name}_{url.split('/')[1]}", url=url)
    a.save("Use pnpm, not npm.", keywords="pnpm")
    b.save("Use podman, not docker.", keywords="podman", url=OTHER_SHOP)
    converge(a, b)
    b.fix("b_later", url=OTHER_SHOP)
    converge(a, b)
    assert {note["session"]: note["project"] for note in a.notes("session")} == {
        "a_acme": SHOP,
        "b_acme": SHOP,
        "a_zenith": OTHER_SHOP,
        "b_zenith": OTHER_SHOP,
        "b_later": OTHER_SHOP,
    }
    assert len(b.notes("fix")) == len(b.notes("overview")) == 2
    shown = b.context("UserPromptSubmit", prompt="pnpm and podman", cwd=str(b.checkout()))
    assert "pnpm" in shown and "podman" not in shown
    assert str(a.root) not in a.on_remote() and str(a.root) not in "".join(b.files().values())


def test_projects_with_no_url_are_one_only_in_the_same_place(pair):
    a, b = pair
    for machine, blog in ((a, "/home/ann/blog"), (b, "/Users/ann/blog")):
        shop = machine.write("shop/cart.py", "").parent
        for name, folder in (("blog", blog), ("shop", str(shop))):
            machine.run(spool([prompt(f"Explain the {name}")], session=machine.root.name + name, cwd=folder))
    shutil.rmtree(a.root / "shop")  # as `b` would not see it
    a.sync()
    assert "projects merge shop" in b.ok("sync", "--remote", b.remote).stderr
    converge(a, b)
    assert len(a.json("status")["projects"]) == 3


def test_a_yes_to_a_team_rule_travels_and_the_copy_is_merged_with_nothing(pair):
    a, b = pair
    for machine in pair:
        put(machine.checkout())
    accept(a, a.checkout())
    b.say("alpha", "I told you, use pnpm, never npm")
    converge(a, b)
    assert waiting(b, b.checkout()) == [] and "pnpm" in reminded(b, b.checkout())
    assert [len(list(b.memory.rglob(name))) for name in ("team_*.md", "feedback_*.md")] == [1, 1]


def test_an_adopted_folder_stays_on_its_machine(pair):
    a, b = pair
    folder = a.write("claude/memory/feedback_tides.md", "Check the tide table first.\n").parent
    b.save("Use pnpm, not npm.", keywords="pnpm")
    b.sync()
    a.ok("adopt", folder, "--user", "--write")
    a.sync()
    a.ok("promote", "--user", a.path_of("pnpm"))
    assert a.path_of("pnpm").parent == folder
    assert [skipped["reason"] for skipped in a.sync()["skipped"]] == ["here it is in an adopted folder"]
    done = b.ok("sync")
    assert (b.states(), done.stderr) == (["active"], "") and str(folder) not in a.on_remote(history=True)


def test_a_rename_takes_along_what_the_other_machine_added_meanwhile(pair):
    a, b = pair
    a.save("Use pnpm, not npm.", keywords="pnpm")
    a.fix("alpha")
    converge(a, b)
    a.ok("projects", "rename", "shop", "market")
    b.save("Use podman, not docker.", keywords="podman")
    b.fix("bravo", day="2026-03-02")
    converge(b, a)
    b.fix("charlie", day="2026-03-03")
    converge(b, a)
    assert {name.split("/")[1] for name in b.files() if name.startswith("projects/")} == {"market"}
    assert b.files()["projects/market/MEMORY.md"].count("\n") == 2 and body_of(b.only("fix")).count("round_") == 3
    assert "podman" in b.context("UserPromptSubmit", prompt="run podman", cwd=str(b.checkout()))
    assert [project["name"] for project in b.json("projects")] == ["market"]


def test_a_merge_and_a_new_url_travel(pair):
    a, b = pair
    b.save("Use pnpm, not npm.", keywords="pnpm")
    b.fix("bravo", url=OTHER_SHOP)
    converge(b, a)
    a.ok("projects", "merge", OTHER_SHOP, SHOP)
    a.ok("projects", "rename", SHOP, "https://example.org/acme/market.git")
    converge(a, b)
    assert [project["project"] for project in b.json("projects")] == ["example.org/acme/market"]
    assert "pnpm" in b.context("UserPromptSubmit", prompt="run pnpm", cwd=str(b.checkout(OTHER_SHOP)))
    assert len(b.notes("session")) == len(b.notes("fix")) == 1
