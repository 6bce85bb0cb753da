import os
import random
import shutil

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, claude, prompt, spool
from tests.faults.injected import event, kill_after_the_commit

PAGE = 4096


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def spoil(product, table):
    ((page,),) = product.sql("SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    overwrite(product.home / "consolidator.sqlite3", (page - 1) * PAGE, random.Random(0).randbytes(PAGE))


@pytest.fixture
def database(product):
    """The backup knows one session, and a second is only in the database and its transcript."""
    product.session(FIXED_TEST)
    product.write(".claude/projects/shop/c1.jsonl", claude(DECIDED_QUEUE))
    product.ok("run")
    return product.home / "consolidator.sqlite3"


def state(product):
    return product.files(), product.prompts()


def assert_recovers(product, before):
    product.ok("run")
    assert state(product) == before
    assert product.search("NATS")
    product.ok("check", "--deep")


@pytest.mark.slow
@pytest.mark.parametrize("command", [["run"], ["search", "--all-projects", "cart"]], ids=["run", "search"])
@pytest.mark.parametrize("damage", ["magic", "page-size", "version", "schema", "cut", "ledger"])
def test_a_damaged_database_is_replaced_by_the_command_that_meets_it(product, database, damage, command):
    before = state(product)
    if damage == "cut":
        os.truncate(database, database.stat().st_size // 2)
    elif damage == "ledger":
        spoil(product, "observations")
    else:
        overwrite(database, {"magic": 0, "page-size": 16, "version": 60, "schema": 100}[damage], b"\x7f\x7f\x7f\x7f")
    product.write(".claude/projects/shop/c1.jsonl", claude(DECIDED_QUEUE))
    if damage == "ledger" and command == ["run"]:
        product.write("store/spool/1.jsonl", spool(FIXED_TEST))
    assert "The database was damaged" in product.ok(*command).stderr
    assert database.with_suffix(".damaged").exists()
    assert_recovers(product, before)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["files", "notes", "note_text_data", "said_data"])
def test_damage_to_the_index_costs_no_event_even_without_a_backup(product, database, table):
    before = state(product)
    shutil.rmtree(product.home / "backup")
    spoil(product, table)
    done = product.ok("search", "--all-projects", "cart")
    assert "one cent short" in done.stdout
    assert "ledger was whole" in done.stderr
    assert_recovers(product, before)


def test_a_header_that_forbids_writing_is_damage(product, database):
    before = state(product)
    overwrite(database, 18, b"\x09")
    assert "ledger was whole" in product.ok("run").stderr
    assert_recovers(product, before)


def test_a_landing_that_was_pending_survives_damage_to_the_index(product, other):
    for home in (product, other):
        home.session(FIXED_TEST)
        home.write("store/spool/1.jsonl", spool(DECIDED_QUEUE, "s2"))
    other.ok("run")
    kill_after_the_commit(product, "run")
    spoil(product, "notes")
    assert_recovers(product, state(other))


def test_garbage_inside_a_value_is_found_after_the_error_that_it_causes(product, database):
    before = state(product)
    product.sql("UPDATE notes SET data = substr(data, 9)")
    done = product.call("list", may_log=True)
    assert done.returncode == 1
    assert "next command checks the database" in done.stderr
    (product.home / "error.log").unlink()
    assert_recovers(product, before)


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["header", "middle", "gone"])
def test_a_damaged_log_costs_nothing_that_is_still_in_the_spool(product, other, damage):
    for home in (product, other):
        home.session(FIXED_TEST)
        home.write("store/spool/1.jsonl", spool(DECIDED_QUEUE, "s2"))
    other.ok("run")
    kill_after_the_commit(product, "run")
    log = product.home / "consolidator.sqlite3-wal"
    if damage == "gone":
        log.unlink()
    else:
        overwrite(log, 0 if damage == "header" else log.stat().st_size // 2, b"garbage" * 100)
    assert_recovers(product, state(other))


def test_damage_never_overwrites_the_backup(product, database):
    before = state(product)
    os.utime(product.home / "backup/ledger.sqlite3.zst", (0, 0))
    spoil(product, "llm_spend")  # which a run does not read
    assert "restored from its backup" in product.ok("run").stderr
    assert_recovers(product, before)


@pytest.mark.parametrize(("backup", "said"), [("damaged", "backup of the database is damaged"), ("gone", "no backup")])
def test_with_no_usable_backup_that_is_said_and_the_notes_stay(product, database, backup, said):
    files = product.files()
    overwrite(product.home / "backup/ledger.sqlite3.zst", 500, b"garbage")
    product.lose_database(backup_too=backup == "gone")
    assert said in product.ok("run").stderr
    assert product.files() == files
    assert len(product.prompts()) == 2
    product.ok("check", "--deep")


def test_damage_that_a_hook_meets_is_mended_by_the_next_run(product):
    product.remember("Check the ferry twice.", "--user")
    product.ok("run")
    spoil(product, "sqlite_autoindex_cues_1")
    ask = event(product, "UserPromptSubmit", prompt="Is the ferry in the harbour?")
    assert product.fork_hook(ask).wait().stdout == ""
    assert "The database was damaged" in product.ok("run").stderr
    assert "Check the ferry twice." in product.fork_hook(ask).wait().stdout


def test_forgetting_reaches_the_damaged_copy(product):
    product.session([prompt("Ask about the zeppelin")])
    spoil(product, "files")
    product.ok("run")
    product.ok("forget", "--session", "s1")
    assert product.holders_of("zeppelin", history=False) == []
