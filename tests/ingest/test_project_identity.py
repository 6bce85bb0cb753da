"""A project is known again after a move or a new URL, and strangers are not taken for it."""

import json
import shutil

import pytest

from tests.builders import claude, codex, prompt
from tests.checkouts import RULE, brief, checkout, visit, with_rule


def listed(product):
    return {project["slug"]: project for project in product.json("projects")}


def offers(product):
    return {doubt["command"] for project in product.json("projects") for doubt in project["may_be"]}


def test_a_moved_folder_is_known_to_hooks_at_once_and_its_old_path_is_free(product):
    old = with_rule(product, checkout(product, "tool", url=""))
    new = old.rename(old.with_name("tool2"))
    assert RULE in brief(product, new)
    visit(product, new)
    assert [project["project"] for project in listed(product).values()] == [str(new)]
    stranger = checkout(product, "tool", url="", first="Something else")
    assert RULE not in brief(product, stranger)
    visit(product, stranger)
    assert RULE not in brief(product, stranger) and RULE in brief(product, new)
    assert len(listed(product)) == 2 and not offers(product)
    assert product.git("status", "--porcelain", cwd=new) == ""
    product.ok("check")


def test_a_changed_remote_is_followed_and_a_new_clone_of_the_old_one_is_only_offered(product):
    ferry = with_rule(product, checkout(product, "ferry"))
    product.git("remote", "set-url", "origin", "https://example.com/new/boat.git", cwd=ferry)
    assert RULE in brief(product, ferry)
    visit(product, ferry)
    product.run(codex([prompt("An old session")], "x1", cwd="/home/dev/gone", url="https://example.com/acme/ferry"))
    (project,) = listed(product).values()
    assert (project["url"], project["former_urls"]) == ("example.com/new/boat", ["example.com/acme/ferry"])
    assert project["sessions"] == 3
    again = clone(product, ferry, "again", "https://example.com/acme/ferry")
    assert RULE not in brief(product, again)
    assert "may be one project" in visit(product, again)["warnings"][0]


def clone(product, source, name, url):
    folder = product.root / "work" / name
    product.git("clone", "-q", source, folder, cwd=product.root)
    product.git("remote", "set-url", "origin", url, cwd=folder)
    return folder


def test_a_fork_beside_its_upstream_is_another_project(product):
    ferry = with_rule(product, checkout(product, "ferry"))
    fork = clone(product, ferry, "fork", "https://example.com/me/ferry")
    visit(product, fork)
    assert RULE not in brief(product, fork)
    assert len(listed(product)) == 2 and not offers(product)
    shutil.rmtree(ferry)
    assert len(offers(product)) == 1
    assert "consolidator projects merge ferry ferry-" in brief(product, fork)
    product.ok("projects", "keep-apart", *listed(product))
    assert not offers(product) and "projects merge" not in brief(product, fork)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["clone", "copy", "copy with no remote", "new history"])
def test_a_project_made_from_a_template_does_not_get_its_rules(product, how):
    url = "" if "no remote" in how else None
    starter = with_rule(product, checkout(product, "starter", url))
    app = starter.with_name("app")
    if how == "clone":
        visit(product, clone(product, starter, "app", "https://example.com/acme/starter"))
    elif how == "new history":
        app = starter
        product.git("commit", "-q", "--amend", "-m", "A new start", cwd=app)
    else:
        shutil.copytree(starter, app)
    if url is None:
        product.git("remote", "set-url", "origin", "https://example.com/acme/app", cwd=app)
    visit(product, app)
    assert RULE not in brief(product, app)
    assert set(listed(product)) == {"starter", "app"}
    assert app == starter or RULE in brief(product, starter)


@pytest.mark.slow
@pytest.mark.parametrize(
    "urls", [("", ""), (None, ""), ("", "https://example.com/b/c"), (None, "https://example.com/b/c")]
)
def test_a_stranger_in_the_same_folder_is_another_project(product, urls):
    shutil.rmtree(with_rule(product, checkout(product, "app", urls[0])))
    stranger = checkout(product, "app", urls[1], first="Something else")
    assert RULE not in brief(product, stranger)
    visit(product, stranger)
    assert RULE not in brief(product, stranger)
    assert len({project["project"] for project in listed(product).values()}) == 2


def test_a_checkout_restored_to_its_folder_is_known_by_its_history(product):
    tool = with_rule(product, checkout(product, "tool", url=""))
    product.git("clone", "-q", "--bare", tool, "backup", cwd=product.root)
    shutil.rmtree(tool)
    product.git("clone", "-q", "backup", tool, cwd=product.root)
    visit(product, tool)
    assert RULE in brief(product, tool) and len(listed(product)) == 1


def test_a_project_of_an_earlier_release_is_marked_by_the_next_run_and_not_by_a_dry_run(product):
    tool = checkout(product, "tool", url="")
    product.write("store/memory/.consolidator/projects.jsonl", json.dumps({"slug": "tool", "folders": [str(tool)]}))
    product.write(".claude/projects/a/c1.jsonl", claude([prompt("Hello")], cwd=str(tool)))
    product.ok("run", "--dry-run")
    assert not list(tool.glob(".git/consolidator*"))
    shutil.rmtree(product.root / ".claude")
    product.ok("run")
    assert product.json("projects", cwd=tool.rename(tool.with_name("moved")))[0]["here"]


GONE = [
    "conductor/workspaces/ferry/oslo",
    "conductor/workspaces/ferry/lima/api",
    ".codex/worktrees/a1b2/ferry",
    ".cursor/worktrees/ferry/xyz",
    "work/ferry.worktrees/fix",
]


def in_gone_folders(product, folders):
    product.run(*(claude([prompt(f"Task {n}")], f"g{n}", cwd=str(product.root / f)) for n, f in enumerate(folders)))


def test_workspaces_that_are_gone_join_their_repository_whichever_is_seen_first(product):
    in_gone_folders(product, GONE[:2])
    ferry = checkout(product, "ferry")
    visit(product, ferry)
    product.git("worktree", "add", "-q", "../hotfix", cwd=ferry)
    shutil.rmtree(ferry.with_name("hotfix"))
    in_gone_folders(product, [*GONE, "work/hotfix"])
    assert [(project["project"], project["sessions"]) for project in listed(product).values()] == [
        ("example.com/acme/ferry", 7)
    ]


def test_a_workspace_that_two_repositories_could_own_is_offered_to_both(product):
    visit(product, checkout(product, "ferry"))
    visit(product, checkout(product, "other/ferry", "https://example.com/other/ferry", first="Another"))
    in_gone_folders(product, GONE[:2])
    assert len(listed(product)) == 3 and len(offers(product)) == 2


def test_namesakes_that_only_transcripts_tell_of_are_listed_and_not_raised(product):
    folders = {"a": "/home/dev/src/tide-table", "b": "/Users/dev/tidetable", "c": "/home/dev/blog"}
    assert product.run(*(claude([prompt(f"Task {n}")], n, cwd=cwd) for n, cwd in folders.items()))["warnings"] == []
    assert len(offers(product)) == 1 and "1 pair of them may be one project" in product.ok("status").stdout
