import shutil
from datetime import date

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, bash, edit, prompt, spool

OLD = [*FIXED_TEST, bash("ls", "a-long-listing"), *DECIDED_QUEUE, prompt("No, always use pnpm here, not npm")]


@pytest.fixture
def pages(product):
    product.session(OLD)
    product.session([prompt("Add a pier"), bash("ls", "a-fresh-listing")], session="new", day=date.today().isoformat())
    before = product.files()
    product.configure("[retention]\nobservation_days = 30")
    assert (product.json("run", "--dry-run")["pruned"], product.holders_of("a-long-listing") != []) == (1, True)
    assert [product.json("run")["pruned"] for _ in range(2)] == [1, 0]
    return before


def test_old_observations_go_and_their_pages_stay_whole(product, pages):
    assert (product.holders_of("a-long-listing"), product.holders_of("a-fresh-listing") != []) == ([], True)
    assert product.session(OLD)["observations"] == {}
    product.sql("UPDATE sessions SET dirty = 1")
    product.ok("run")
    assert (product.files(), product.json("status")["sessions"]) == (pages, 2)
    assert product.search("NATS")[0]["kind"] == "decision"
    product.ok("check")


def test_its_pages_can_be_drawn_again(product, pages):
    shutil.rmtree(product.memory)
    assert product.json("run")["refused"] == []
    assert all(product.files()[name] == text for name, text in pages.items() if "/2026-03" in name)


def test_a_pruned_session_that_is_resumed_only_grows(product, pages):
    product.run(spool([prompt("Now add a tax line", id="n1"), {**edit("tax.py"), "id": "n2"}], day="2026-04-01"))
    text = product.ok("show", "s1").stdout
    assert all(part in text for part in ("cart.py", "tax.py", "NATS", "5 prompts"))
    assert (product.files().keys() >= pages.keys(), product.states()) == (True, ["active"])


def test_a_pruned_session_can_be_forgotten(product, pages):
    product.ok("forget", "--session", "s1")
    assert product.holders_of("at-least-once", history=False) == []
