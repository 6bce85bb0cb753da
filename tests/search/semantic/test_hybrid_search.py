import math
from contextlib import closing

import pytest

from consolidator.search.ranking import search
from consolidator.search.semantic.backlog import embed_backlog
from consolidator.search.semantic.encoder import Encoder
from consolidator.store.db.lock import Lock
from tests.builders import prompt, reply, spool
from tests.search.semantic.setting import MIGRATIONS, PARAPHRASE, once, reading, stock, turn_on, vectors


def test_a_paraphrase_finds_a_note_that_was_just_written(product):
    entry = stock(product)[0]
    best = product.search(PARAPHRASE, "--explain")[0]
    why = best["explain"]
    assert (best["path"], best["snippet"], why["passage"]) == (str(entry), MIGRATIONS, MIGRATIONS)
    assert (why["ranks"], why["words"]) == ({"meaning": 1}, 0)
    assert best["score"] == pytest.approx(why["meaning"] * math.prod(why["weights"].values()), abs=0.001)
    assert f"similarity {why['similarity']}" in product.ok("search", PARAPHRASE, "--explain").stdout
    assert product.search("banana bread recipe") == []
    product.configure()
    assert product.search(PARAPHRASE) == []


def test_a_hand_edit_is_found_by_its_new_meaning_only(product):
    entry = stock(product)[0]
    assert product.search(PARAPHRASE)
    text = entry.read_text().replace(MIGRATIONS, "Water the plants every morning.")
    entry.write_text(text.replace(MIGRATIONS.rstrip("."), "Water the plants"))
    assert product.search("irrigate flowers daily")[0]["path"] == str(entry)
    assert product.search(PARAPHRASE) == []


def test_the_exact_name_stays_ahead_of_its_neighbours_in_meaning(product):
    product.run(
        spool([prompt("Make parse_invoice reject negative totals")], "exact"),
        *(spool([prompt(f"Parse the invoices of customer {n} and their bills")], f"near{n}") for n in range(6)),
    )
    assert product.search("parse_invoice", "--kind", "session")[0]["session"] == "exact"


def test_scope_state_and_filters_bind_meaning_too(product):
    product.session([prompt("Take a snapshot of the database and then change the columns")], day="2020-01-01")
    entry = stock(product)[0]

    def kinds(*options):
        return {note["kind"] for note in product.json("search", PARAPHRASE, *options)}

    assert kinds("--all-projects") == {"feedback", "session"}
    assert kinds() == kinds("--all-projects", "--since", "2021-01-01") == {"feedback"}
    assert kinds("--all-projects", "--kind", "session") == {"session"}
    product.ok("retire", entry, "--reason", "The tool does it now.")
    assert (kinds(), kinds("--retired")) == (set(), {"feedback"})


@once
def test_the_default_model_crosses_languages(product, multilingual):
    turn_on(product, multilingual)
    chatter = [event for n in range(20) for event in (prompt(f"Tidy module number {n}"), reply("Tidied."))]
    product.run(
        spool([prompt("ログイン画面の文字が小さすぎて読めないので大きくして")], "font"),
        spool([*chatter[:20], prompt("The payment is charged twice when the customer retries"), *chatter[20:]], "pay"),
        spool([prompt("毎晩データベースのバックアップを取るようにして")], "backup"),
    )
    for query, session in [
        ("enlarge the font on the sign-in page", "font"),
        ("料金が二重に請求される", "pay"),
        ("夜ごとに複製を保存する", "backup"),
    ]:
        assert product.search(query, "--kind", "session")[0]["session"] == session, query


@pytest.mark.slow
@pytest.mark.parametrize("query", ["", "*", "a AND (", "'; DROP TABLE vectors", "caf\udce9", "[CLS] <s>", "長" * 9000])
def test_any_text_is_a_query(product, query):
    product.session([prompt("Fix the fare table for the night ferry")])
    before = vectors(product)
    done = product.ok("search", "--all-projects", "--json", "--", query)
    assert (done.stderr, vectors(product)) == ("", before)


def test_search_does_not_wait_for_a_writer(product):
    entry = stock(product)[0]
    product.ok("run")
    writer = Lock(product.home / "lock")
    writer.acquire()
    assert product.search(PARAPHRASE)[0]["path"] == str(entry)
    writer.close()


def test_search_in_an_unused_home_writes_nothing(product):
    assert product.search(PARAPHRASE) == []
    assert [path.name for path in product.home.iterdir()] == ["config.toml"]


def test_the_store_is_free_whenever_the_model_runs(product, monkeypatch):
    entry, free, encode = stock(product)[0], [], Encoder._encode

    def watched(self, texts):
        with closing(Lock(product.home / "lock")) as lock:
            free.append(lock.try_acquire())
        return encode(self, texts)

    monkeypatch.setattr(Encoder, "_encode", watched)
    with reading(product) as store:
        assert search(store, PARAPHRASE, None, 1)[0].note.path == entry
    searched = len(free)
    product.remember("Pin every dependency.", "--user", keywords="dependency, pin")
    embed_backlog(store.home, store.config, pytest.fail, may_download=False)
    assert all(free)
    assert 0 < searched < len(free)


def test_a_search_embeds_only_a_little_and_says_so(product, small):
    product.configure()
    product.session([prompt(f"Route number {n} needs a later sailing on Sundays") for n in range(400)])
    turn_on(product, small)
    assert "`consolidator run` embeds them" in product.ok("search", "--all-projects", "weekend boat").stderr
    assert 0 < len(vectors(product)) < 100
    product.ok("run")
    assert len(vectors(product)) >= 400
    assert product.ok("search", "--all-projects", "weekend boat").stderr == ""
