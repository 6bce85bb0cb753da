"""Tool calls are kept compressed. Nothing may be lost by that, and nothing that was forgotten may stay."""

import json
import os
import shutil
from contextlib import closing

import apsw
import pytest

from consolidator.actions.erase_session import erase_session
from consolidator.store.ledger.observations import as_observation
from tests.builders import bash, claude, prompt, reply, spool, tool
from tests.fake_secrets import noise
from tests.faults.test_deep_check import deep
from tests.product import in_process

VALUE = "Kq4" + noise(10)
BACKUP = "backup/ledger.sqlite3.zst"


def events(word, calls=30):
    listing = [bash(f"ls pier{number}", f"{word} {number} " + "bollard " * 30) for number in range(calls)]
    return [prompt("Survey the piers"), *listing, reply("They are sound.")]


def outputs(product, session):
    with in_process(product) as store:
        calls = [seen for seen in map(as_observation, store.ledger.rows_of(session)) if seen.tool]
    assert {seen.cwd for seen in calls} <= {"/home/dev/shop"}
    return [seen.tool.output.split()[:2] for seen in calls]


def expected(word, calls=30):
    return [[word, str(number)] for number in range(calls)]


def packed(product):
    return dict(product.sql("SELECT session, count(*) FROM observations WHERE pack AND NOT hidden GROUP BY 1"))


def next_day(product):
    os.utime(product.home / BACKUP, (0, 0))
    product.ok("run")


@pytest.fixture
def stored(product):
    """One session is packed as it is read, and one from hooks before the backup."""
    product.write(".claude/projects/shop/c1.jsonl", claude(events("zeppelin")))
    product.write("store/spool/1.jsonl", spool(events(VALUE), "s1"))
    product.ok("run")
    assert packed(product) == {"c1": 30, "s1": 30}
    return product


def test_calls_come_back_whole_also_from_the_backup(stored):
    shutil.rmtree(stored.root / ".claude")
    for _ in range(2):
        assert (outputs(stored, "c1"), outputs(stored, "s1")) == (expected("zeppelin"), expected(VALUE))
        assert stored.json("status")["observations"] == {"prompt": 2, "reply": 2, "tool": 60}
        stored.lose_database()


def test_calls_that_arrive_later_are_packed_on_the_next_day(stored):
    stored.write("store/spool/2.jsonl", spool(events("gannet"), "s2"))
    stored.ok("run")
    assert "s2" not in packed(stored)
    next_day(stored)
    assert (packed(stored)["s2"], outputs(stored, "s2")) == (30, expected("gannet"))


def test_a_forgotten_session_leaves_no_pack_even_when_it_is_read_again(stored):
    assert {"consolidator.sqlite3", "ledger.sqlite3.zst"} == set(stored.holders_of("zeppelin"))
    stored.ok("forget", "--session", "c1")
    assert stored.holders_of("zeppelin") == []
    data = (stored.home / "consolidator.sqlite3").read_bytes()
    assert data.count(b"\x28\xb5\x2f\xfd") == 1  # the other session's pack, and none in a free page
    stored.write(".claude/projects/shop/again.jsonl", claude(events("zeppelin")))
    stored.ok("run")
    assert (stored.holders_of("zeppelin"), outputs(stored, "s1")) == ([], expected(VALUE))
    assert stored.json("status")["observations"] == {"prompt": 1, "reply": 1, "tool": 30}


def test_a_forgotten_value_leaves_the_rest_of_its_pack(stored):
    assert stored.holders_of(VALUE)
    assert json.loads(stored.ok("forget", "--text", "--json", keys=f"{VALUE}\n").stdout)["observations"] == 30
    assert stored.holders_of(VALUE) == []
    assert len(outputs(stored, "s1")) == 30
    assert outputs(stored, "c1") == expected("zeppelin")


def test_pruning_takes_the_packs_along(stored):
    with (stored.home / "config.toml").open("a") as config:
        config.write("\n[retention]\nobservation_days = 1\n")
    stored.ok("run")
    assert (stored.holders_of("zeppelin"), stored.sql("SELECT id FROM packs")) == ([], [])
    assert stored.json("status")["sessions"] == 2


def test_a_result_that_comes_later_replaces_the_packed_call(product):
    lines = claude(events("zeppelin"))
    product.write(".claude/projects/shop/c1.jsonl", lines[:-2])
    product.ok("run")
    product.write(".claude/projects/shop/c1.jsonl", lines)
    product.ok("run")
    next_day(product)
    assert (packed(product), outputs(product, "c1")) == ({"c1": 30}, expected("zeppelin"))
    assert product.json("status")["observations"]["tool"] == 30


def test_the_deep_check_looks_into_packs(stored):
    with in_process(stored) as store, store.transaction():
        packs = store.ledger.packs
        packs.unpack_where(lambda text: "zeppelin" in text)
        sql = "UPDATE observations SET tool = json_set(tool, '$.output', ?) WHERE session = 'c1' AND tool NOT NULL"
        store.db.execute(sql, (f"token ghp_{noise(36)}",))
        packs.pack("c1")
    problems = deep(stored)["problems"]
    assert problems
    assert all("`consolidator forget --session c1`" in fault["mend"] for fault in problems)


def test_a_garbled_pack_never_reaches_the_backup(stored):
    stored.sql("UPDATE packs SET data = substr(data, 1, 100)")
    os.utime(stored.home / BACKUP, (0, 0))
    assert "restored from its backup" in stored.ok("run").stderr
    assert outputs(stored, "s1") == expected(VALUE)


def test_a_session_that_was_forgotten_in_a_damaged_database_does_not_come_back_with_the_backup(stored):
    stored.sql("UPDATE packs SET data = x'00' WHERE id IN (SELECT pack FROM observations WHERE session = 's1')")
    assert "The database is damaged" in stored.call("forget", "--session", "c1").stderr
    assert "The backup still held session c1" in stored.ok("list").stderr
    assert (stored.holders_of("zeppelin"), outputs(stored, "s1")) == ([], expected(VALUE))


def test_the_next_run_clears_the_log_that_a_reader_held_during_a_forgetting(stored):
    log = stored.home / "consolidator.sqlite3-wal"
    with closing(apsw.Connection(str(stored.home / "consolidator.sqlite3"))) as reader:
        reader.execute("BEGIN; SELECT count(*) FROM notes").fetchall()
        stored.session([prompt("Paint the albatross green")], session="s2")
        with in_process(stored) as store:
            store.db.set_busy_timeout(10)
            erase_session(store, "s2")
        assert "Another program is reading the database" in store.notices[-1]
        assert b"albatross" in log.read_bytes()
        reader.execute("ROLLBACK")
        assert stored.ok("run").stderr == ""
        assert b"albatross" not in log.read_bytes()


def test_pruning_takes_a_call_that_never_got_its_result_and_the_session_can_go_on(product):
    product.configure("[retention]\nobservation_days = 1")
    lines = claude([prompt("Survey the piers"), tool("Grep", pattern="albatross"), prompt("Now paint the bollards")])
    transcript = product.write(".claude/projects/shop/c1.jsonl", lines[:2])
    for _ in range(2):
        assert product.json("run")["files_read"] == 1
        assert (product.json("run")["files_read"], product.holders_of("albatross")) == (0, [])
        os.utime(transcript, (0, 0))  # so that it is read again
    product.write(".claude/projects/shop/c1.jsonl", lines)
    assert product.json("run")["observations"] == {"prompt": 1}
    assert "bollards" in product.only("session").read_text()


@pytest.mark.parametrize("how", ["forgotten", "pruned"])
def test_the_folder_goes_from_a_hooks_record_that_the_transcript_replaced(product, how):
    talk = [prompt("Survey the piers"), reply("They are sound.")]
    for records in (spool(talk, "c1"), claude(talk)):
        records[1]["cwd"] += "/gannet"
        product.run(records)
    assert product.holders_of("gannet")
    if how == "forgotten":
        product.ok("forget", "--session", "c1")
    else:
        product.configure("[retention]\nobservation_days = 1")
        product.ok("run")
    assert product.holders_of("gannet") == []
