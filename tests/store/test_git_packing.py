import os

import pytest

from tests.builders import prompt
from tests.fake_secrets import noise

VALUE = "Kq4" + noise(10)


def loose(product):
    return len(list(product.memory.glob(".git/objects/??/*")))


def next_day(product):
    os.utime(product.home / "backup/ledger.sqlite3.zst", (0, 0))
    product.ok("run")


@pytest.fixture(autouse=True)
def many_objects(product):
    """Most are in no commit, like the work that a user has staged and reset."""
    product.session([prompt(f"Ask about {VALUE} at the pier")])
    product.git("hash-object", "-w", *(product.write(f"loose/{number}", str(number)) for number in range(200)))


def test_the_history_is_packed_once_a_day_and_loses_nothing(product):
    before = product.git("cat-file", "--batch-all-objects", "--batch-check")
    product.write("store/memory/.git/index.lock", "")
    next_day(product)
    assert loose(product) > 200
    (product.memory / ".git/index.lock").unlink()
    for _ in range(2):  # some versions of git take objects that are in no commit only once there is a pack
        next_day(product)
    assert (loose(product), product.git("cat-file", "--batch-all-objects", "--batch-check")) == (0, before)


def test_forgetting_reaches_the_pack_and_what_a_killed_packing_left(product):
    next_day(product)
    (pack,) = product.memory.glob(".git/objects/pack/*.pack")
    leftover = product.write("store/memory/.git/objects/pack/.tmp-1-pack-a.pack", pack.read_bytes())
    product.ok("forget", "--text", "--history", "--yes", keys=f"{VALUE}\n")
    assert (product.holders_of(VALUE), leftover.exists()) == ([], False)
