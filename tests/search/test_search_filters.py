import math

import pytest

from tests.builders import DECIDED_QUEUE, edit, prompt, spool
from tests.product import Product


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("filters").resolve())
    many = [edit(f"src/fares/zone{n}.py") for n in range(30)]
    product.run(
        spool([prompt("Move the timetable to Postgres"), edit("db/Time_table.sql")], "old", "2026-01-10"),
        spool([prompt("Price the timetable by zone"), *many], "new", "2026-03-01"),
        spool(DECIDED_QUEUE, "queue", "2026-02-01"),
    )
    product.remember("Print the timetable in local time.", "--user", "--triggers", "**/*.sql", keywords="timetable")
    return product


def found(product, *arguments, **options):
    notes = product.json("search", "--all-projects", *arguments, **options)
    return [note.get("session", note["kind"]) for note in notes if note["kind"] not in ("topic", "overview")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--kind Feedback", {"feedback"}),
        ("--kind session --kind feedback", {"old", "new", "feedback"}),
        ("--kind session --since 2026-03-01", {"new"}),
        ("--kind feedback --since 2w", {"feedback"}),
        ("--since 9999-01-01", set()),
        ("--entity psql", {"old"}),
        ("--entity postgres --entity NATS", set()),
        ("--entity %", set()),
        ("--file zone29.py", {"new"}),
        ("--file src/fares/", {"new"}),
        ("--file ./src/fares/zone29.py", {"new"}),
        ("--file db/time_table.sql", {"old", "feedback"}),
        ("--file one29.py", set()),
        ("--file zone_.py", set()),
        ("--file *", set()),
    ],
)
def test_filters(stocked, options, expected):
    assert set(found(stocked, "timetable", *options.split())) == expected


def test_a_filter_comes_before_the_limit(stocked):
    assert found(stocked, "timetable", "--entity", "postgres", "--kind", "session", "--limit", "1") == ["old"]


def test_a_file_is_named_from_any_folder_of_the_checkout(stocked):
    folder = stocked.write("shop/src/fares/zone29.py", "").parent
    stocked.git("init", cwd=stocked.root / "shop")
    assert found(stocked, "--file", "../fares/zone29.py", cwd=folder) == ["new"]
    assert found(stocked, "--file", folder / "zone29.py", cwd=stocked.root) == ["new"]
    assert found(stocked, "--file", "./zone29.py", cwd=folder.parent) == []


def test_a_resumed_session_counts_from_its_last_message(product):
    product.session([prompt("Draft the timetable")], day="2026-01-01")
    product.run(spool([prompt("Now print it", id="later")], day="2026-02-01"))
    assert found(product, "timetable", "--since", "2026-02-01") == ["s1"]


def test_filters_alone_list_the_newest_first(stocked):
    assert found(stocked, "--kind", "session") == ["new", "queue", "old"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", "--since", "2026-02-30"], "neither a date"),
        (["x", "--since", "99999999999d"], "neither a date"),
        (["x", "--entity", " "], "empty"),
        (["x", "--file", "."], "whole project"),
        (["--retired"], "Give a QUERY"),
    ],
)
def test_wrong_usage_names_its_cause(stocked, arguments, cause):
    done = stocked.call("search", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_kind_that_no_note_has(stocked):
    assert "The kinds here are decision, feedback" in stocked.ok("search", "x", "--kind", "decisions").stdout


def test_retired_entries_are_found_on_request_and_rank_lower(product):
    old = product.remember("Moor the ferry at the north pier.", "--user")
    new = product.remember("Paint the ferry each spring.", "--user", keywords="paint, hull")
    product.ok("retire", old, "--reason", "The pier is gone.")
    assert [note["path"] for note in product.search("ferry")] == [str(new)]
    assert [note["state"] for note in product.search("paint ferry", "--retired")] == ["active", "retired"]


def test_the_explanation_adds_up_to_the_score(stocked):
    results = stocked.search("why NATS submarine", "--explain")
    for note in results:
        why = note["explain"]
        assert note["score"] == pytest.approx(why["words"] * math.prod(why["weights"].values()), abs=0.001)
    why = results[0]["explain"]
    assert (why["terms"], set(why["ranks"])) == (["NATS"], {"text", "entity"})
    assert why["weights"] == {"decision": 1.6, "why": 2.0}
    assert "explain" not in stocked.search("NATS")[0]
    assert "times 1.6: decision" in stocked.ok("search", "--all-projects", "--explain", "NATS").stdout
