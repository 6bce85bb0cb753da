import json
import shutil

import pytest

from tests.builders import FIXED_TEST, bash, prompt, tool


@pytest.fixture
def repo(product):
    manifest = {"scripts": {"lint": "eslint", "e2e": "playwright"}, "dependencies": {"moment": "2", "zod": "3"}}
    product.write("shop/package.json", json.dumps(manifest))
    product.write("shop/Makefile", "seed: db\n\techo\n")
    product.write("shop/api/pyproject.toml", '[project]\ndependencies = ["Typing_Extensions>=4", "requests"]\n')
    product.write("shop/src/cart.py", "")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        product.git(*command, cwd=product.root / "shop")
    return product.root / "shop"


def stale(product):
    product.ok("run")
    return sorted(item["reason"] for item in product.json("status")["stale"])


def empty_out(product):
    product.write("shop/package.json", "{}")
    product.write("shop/Makefile", "")
    product.write("shop/api/pyproject.toml", "")
    shutil.rmtree(product.root / "shop" / "src")


def test_only_what_the_repository_had_and_a_note_relies_on_is_missed(product, repo):
    for rule in [
        "Keep totals in cart.py.",
        "Run `pnpm run e2e` after a checkout change.",
        "Fill the database with make seed.",
        "Validate forms with zod.",
        "Import Self from typing-extensions.",
        "Format dates with Intl, never moment.",
        "Never commit secrets.json.",
        "Put notes in docs/notes.md.",
        "Keep pull requests small.",
        "Make sure that you are brief.",
    ]:
        product.remember(rule, cwd=repo)
    empty_out(product)  # before any run has looked, so git's history has to tell
    names = ["file cart.py", "package typing-extensions", "package zod", "script e2e", "script make seed"]
    assert stale(product) == [f"the {name} has left the repository" for name in names]
    product.git("checkout", ".", cwd=repo)
    assert stale(product) == []


def test_without_git_it_is_missed_once_it_has_been_seen(product, repo):
    shutil.rmtree(repo / ".git")
    product.remember("Validate src/cart.py with zod.", cwd=repo)
    assert stale(product) == []
    empty_out(product)
    assert len(product.json("review")) == 2


@pytest.mark.parametrize("mishap", ["gone", "conflict"])
def test_a_checkout_that_cannot_be_read_flags_nothing(product, repo, mishap):
    product.remember("Validate forms with zod.", cwd=repo)
    product.ok("run")
    shutil.rmtree(repo) if mishap == "gone" else product.write("shop/package.json", "<<<<<<< HEAD\n{}")
    assert stale(product) == []


def test_a_flagged_note_ranks_lower_leaves_the_brief_and_waits_for_the_user(product, repo):
    old = product.remember("Round totals in src/cart.py.", keywords="round totals", cwd=repo)
    new = product.remember("Show the tax beside round totals.", keywords="tax, totals", cwd=repo)
    edit = tool("Edit", "Updated.", file_path=str(repo / "src/cart.py"), old_string="a", new_string="b")
    product.session([*FIXED_TEST[:3], edit, bash("pytest -q", "3 passed in 0.10s")], cwd=str(repo))

    def seen():
        found = [note["path"] for note in product.search("round totals") if note["kind"] == "feedback"]
        return found, "Round totals" in product.context("SessionStart", cwd=str(repo))

    assert seen() == ([str(old), str(new)], True)
    before = product.files()
    empty_out(product)
    items = {item["kind"]: item["id"] for item in product.json("review")}
    assert (seen(), product.files(), items.keys()) == (([str(new), str(old)], False), before, {"feedback", "fix"})
    assert product.search("src/cart.py", "--explain", "--kind", "feedback")[0]["explain"]["weights"]["stale"] == 0.5
    assert "src/cart.py" in product.json("show", old)["stale"]
    product.ok("review", "--reject", items["feedback"])
    product.ok("review", "--accept", items["fix"])
    product.lose_database()
    assert (len(stale(product)), product.json("review"), seen()[1]) == (1, [], True)
    assert product.notes("fix")[0]["stale"]


def test_accepting_a_stale_entry_retires_it(product, repo):
    product.remember("Validate forms with zod.", cwd=repo)
    empty_out(product)
    product.ok("review", "--accept", product.json("review")[0]["id"])
    assert (product.states(), stale(product)) == (["retired"], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "is_replaced"),
    [
        ("Let's go with Redis for the queue", "Let's go with NATS instead of Redis because it is durable", True),
        ("We decided to use Postgres", "We decided to switch from PostgreSQL to SQLite", True),
        ("Let's go with Jest for tests", "Let's go with Vitest for tests", True),
        ("We decided to use celery for jobs", "We decided to replace celery with dramatiq", True),
        ("キューは Redis に決めました", "Redis ではなく NATS を使うことに決めました", True),
        ("Let's go with Redis for the cache", "Let's go with NATS instead of Redis for the queue", False),
        ("Let's go with NATS instead of Redis", "Let's go with Postgres instead of Redis", False),
        ("We decided to use Postgres for the orders service", "We decided not to use Postgres in unit tests", False),
        ("We decided to use Tailwind", "We decided not to upgrade Tailwind this quarter", False),
        ("We decided to use Redis as the cache", "We decided to drop Redis from the CI image", False),
        ("We decided to use Redis as the cache", "We decided to drop Redis entirely", True),
        ("Let's go with Redis for the queue", "We decided to run Redis in Docker", False),
    ],
)
def test_a_later_decision_replaces_an_earlier_one(product, first, second, is_replaced):
    product.session([prompt(second)], session="later", day="2026-03-05")
    product.session([prompt(first)], session="earlier")
    flagged = {note["date"]: bool(note["stale"]) for note in product.notes("decision")}
    assert flagged == {"2026-03-01": is_replaced, "2026-03-05": False}


def test_another_branch_a_build_and_a_moved_manifest_are_no_loss(product, repo):
    product.git("checkout", "-b", "tax", cwd=repo)
    product.write("shop/src/tax.py", "")
    product.git("add", ".", cwd=repo)
    product.git("commit", "-m", "Add tax", cwd=repo)
    bundle = product.write("shop/out/app.js", "")
    product.remember("Check src/tax.py and out/app.js against typing-extensions.", cwd=repo)
    assert stale(product) == []
    product.git("checkout", "-", cwd=repo)
    bundle.unlink()
    (repo / "api" / "pyproject.toml").unlink()
    product.write("shop/requirements/base.txt", "typing_extensions==4\n")
    assert stale(product) == []
