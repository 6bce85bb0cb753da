import shutil

import pytest

from consolidator.checkout import normalize_url
from tests.builders import claude, codex, prompt, spool


def projects(product):
    return {note["session"]: note["project"] for note in product.notes("session")}


def repository(product, name):
    path = product.root / name
    (path / "api").mkdir(parents=True)
    product.git("init", "-q", cwd=path)
    product.git("commit", "-q", "--allow-empty", "-m", "start", cwd=path)
    return path


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "https://user:pw@Example.com/acme/shop/",
        "ssh://git@example.com:2222/acme/shop.git",
        "example.com/acme/shop",
    ],
)
def test_spellings_of_one_url(url):
    assert normalize_url(url) == "example.com/acme/shop"


def test_worktrees_and_subfolders_are_one_project_and_a_namesake_is_another(product):
    ferry, namesake = repository(product, "x/ferry"), repository(product, "y/ferry")
    product.git("worktree", "add", "-q", "../ferry-fix", cwd=ferry)
    folders = {"main": ferry, "tree": ferry.with_name("ferry-fix"), "sub": ferry / "api", "other": namesake}
    product.run(*(spool([prompt("Check the tides")], name, cwd=str(cwd)) for name, cwd in folders.items()))
    assert projects(product) == {"main": str(ferry), "tree": str(ferry), "sub": str(ferry), "other": str(namesake)}
    found = product.json("search", "tides", cwd=folders["tree"])
    assert {note["session"] for note in found if note["kind"] == "session"} == {"main", "tree", "sub"}


def test_a_project_resolved_at_capture_outlives_its_worktree(product):
    product.session([prompt("Check the tides")], cwd="/home/dev/gone-tree", project="/home/dev/ferry")
    assert projects(product) == {"s1": "/home/dev/ferry"}


def test_the_clients_lossy_folder_name_is_never_decoded(product):
    for session, cwd in (("a", "/home/dev/my.app"), ("b", "/home/dev/my-app")):
        product.write(f".claude/projects/-home-dev-my-app/{session}.jsonl", claude([prompt("Hello")], session, cwd=cwd))
    product.ok("run")
    assert projects(product) == {"a": "/home/dev/my.app", "b": "/home/dev/my-app"}


def test_gaining_a_remote_keeps_the_memory(product):
    ferry = repository(product, "ferry")
    product.session([prompt("Check the tides")], cwd=str(ferry))
    page = product.only("session")
    product.git("remote", "add", "origin", "https://name:hunter22@example.com/acme/boat.git", cwd=ferry)
    assert product.json("search", "tides", cwd=ferry)
    product.session([prompt("Paint the hull")], session="s2", cwd=str(ferry))
    shutil.rmtree(ferry)
    product.session([prompt("Oil the winch")], session="s3", cwd=str(ferry / "api"))
    assert set(projects(product).values()) == {"example.com/acme/boat"}
    assert page.exists()
    assert product.holders_of("hunter22") == []


def test_two_projects_that_turn_out_to_be_one_are_merged(product):
    url = "git@example.com:acme/shop.git"
    product.run(claude([prompt("Tune Postgres for the nightly fare import.")], cwd="/home/dev/old-clone"))
    product.run(codex([prompt("Upgrade Postgres before the winter timetable.")], "x1", url=url))
    product.run(codex([prompt("Tidy up")], "x2", cwd="/home/dev/old-clone", url=url))
    assert projects(product) == dict.fromkeys(["c1", "x1", "x2"], "example.com/acme/shop")
    assert "Tune Postgres" in product.only("overview").read_text()
    assert product.only("topic").name == "postgresql.md"
    product.ok("check")
