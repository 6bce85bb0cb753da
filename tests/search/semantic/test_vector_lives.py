"""Vectors are cached by content and model, and never outlive their note."""

import shutil

import pytest

from consolidator.text.prose import digest
from tests.builders import prompt, reply, spool
from tests.search.semantic.setting import MIGRATIONS, PARAPHRASE, WITHOUT_EXTRA, stock, turn_on, vectors
from tests.search.semantic.toy_model import write_toy_model

SAID = "The harbour master keeps the spare key under the third bollard, beside the old customs house"


@pytest.mark.slow
@pytest.mark.parametrize("launcher", [None, WITHOUT_EXTRA], ids=["with the extra", "without"])
@pytest.mark.parametrize("how", ["forget", "list", "rebuild", "check --repair"])
def test_vectors_go_with_their_note(product, how, launcher):
    entry = stock(product)[0]
    product.ok("run")
    before = vectors(product)
    assert digest(MIGRATIONS) in before
    if how == "forget":
        product.ok("forget", entry, launcher=launcher)
    else:
        entry.unlink()
        product.ok(*how.split(), launcher=launcher)
    assert set() < vectors(product) <= before - {digest(MIGRATIONS)}
    assert product.json("check", launcher=launcher)["ok"]


def test_a_forgotten_session_leaves_no_vector_in_any_file_even_with_the_feature_off(product):
    chatter = [prompt(f"Tidy module number {n} as well") for n in range(20)]
    product.run(spool([*chatter[:10], prompt(SAID), *chatter[10:]], "secret"), spool(chatter[:1], "kept"))
    ((vector,),) = product.sql("SELECT vector FROM vectors WHERE digest = ?", digest(SAID))
    product.configure()
    product.ok("forget", "--session", "secret", launcher=WITHOUT_EXTRA)
    files = [path for path in product.home.rglob("*") if path.is_file()]
    assert [path for path in files if vector[:64] in path.read_bytes()] == []
    assert product.holders_of(digest(SAID)) == []
    assert digest(chatter[0]["text"]) in vectors(product)


def test_a_message_that_leaves_the_ledger_takes_its_vector_along(product):
    product.session([prompt("Lock up"), reply(SAID), reply("Done.")])
    assert digest(SAID) in vectors(product)
    assert SAID not in product.only("session").read_text()
    product.sql("UPDATE observations SET text = '' WHERE text = ?", SAID)
    product.ok("list")
    assert digest(SAID) not in vectors(product)


def test_what_is_embedded_is_not_embedded_again(product, small):
    entry = stock(product)[0]
    product.ok("run")
    mark = b"\1" * 384
    product.sql("UPDATE vectors SET vector = ?", mark)
    entry.rename(entry.with_name("feedback_renamed.md"))
    product.ok("rebuild")
    turn_on(product, shutil.copytree(small, product.root / "moved"))
    product.ok("run")
    assert product.sql("SELECT DISTINCT vector FROM vectors") == [(mark,)]


def test_each_model_has_its_own_vectors(product, tmp_path):
    entry = stock(product)[0]
    product.ok("run")
    turn_on(product, write_toy_model(tmp_path, seed=1))
    assert product.search(PARAPHRASE)[0]["path"] == str(entry)
    assert product.sql("SELECT count(*) FROM vectors WHERE digest = ?", digest(MIGRATIONS)) == [(2,)]
    product.ok("forget", entry)
    assert digest(MIGRATIONS) not in vectors(product)


def test_a_lost_database_gets_its_vectors_back(product):
    stock(product)
    product.ok("run")
    before = vectors(product)
    product.lose_database(backup_too=True)
    product.ok("run")
    assert vectors(product) == before != set()


def test_passages_that_another_release_cut_are_cut_again(product):
    stock(product)
    product.ok("run")
    before = vectors(product)
    product.sql("UPDATE passages SET digest = 'old' || digest")
    product.sql("DELETE FROM vectors")
    product.ok("run")
    assert vectors(product) == before


def test_a_dry_run_embeds_nothing(product):
    stock(product)
    product.ok("run", "--dry-run")
    assert vectors(product) == set()
