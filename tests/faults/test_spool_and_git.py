import json
import os
import random
import shutil

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, jsonl, prompt, spool

RECORD = json.dumps(spool([prompt("Lost in the fog")], "s9")[0]).encode()
DAMAGE = {
    "zeros": bytes(4096),
    "noise": random.Random(0).randbytes(4096),
    "cut": RECORD[:-9],
    "zeros after a cut": RECORD[:60] + bytes(500),
    "deep": b"[" * 100_000,
    "database": b"SQLite format 3\0" + bytes(100),
    "wrong types": b'{"v": 1, "session": [], "agent": 3, "kind": null}\n',
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_corrupt_spool_file_is_named_and_set_aside_and_the_rest_lands(product, damage):
    product.write("store/spool/1.json", DAMAGE[damage])
    product.write("store/spool/2.jsonl", spool([prompt("Moor the boat")]))
    said = product.ok("run").stderr
    assert "1.json" in said
    assert "set aside" in said
    assert product.prompts() == ["Moor the boat"]
    assert list(product.home.glob("spool/*")) == []
    assert (product.home / "rejected/1.json").stat().st_size > 0
    assert product.ok("run").stderr == ""
    product.ok("check")


def test_the_records_around_a_hole_land(product):
    first, second = (jsonl([record]).encode() for record in spool([prompt("before"), prompt("after")]))
    product.write("store/spool/1.jsonl", first + bytes(300) + b"\n" + second)
    assert (product.json("run")["bad_line_count"], product.prompts()) == (1, ["before", "after"])


def test_what_is_no_file_is_passed_over_and_what_a_killed_hook_left_is_cleared(product):
    scrap = product.write("store/spool/.1-ab.json.77.tmp", RECORD[:20])
    os.utime(scrap, (0, 0))
    os.mkfifo(product.home / "spool/pipe.json")
    (product.home / "spool/link.json").symlink_to("nowhere")
    product.write("store/spool/2.jsonl", spool([prompt("Moor the boat")]))
    product.ok("run")
    assert product.prompts() == ["Moor the boat"]
    assert not scrap.exists()


def test_every_ruling_works_without_git_and_the_history_catches_up(product):
    path, product.env["PATH"] = product.env["PATH"], ""
    assert "git is not installed" in product.session(FIXED_TEST)["warnings"][0]
    product.ok("retire", product.remember("Moor twice.", "--user"))
    product.ok("undo")
    assert product.states() == ["active"]
    assert product.search("cart") != []
    product.ok("check", "--deep")
    product.env["PATH"] = path
    assert product.json("run")["warnings"] == []
    assert product.git("ls-files").split() == sorted(product.files())


@pytest.mark.parametrize("damage", ["no index", "garbled index", "no repository"])
def test_a_history_that_lost_its_index_or_everything_goes_on_with_every_file(product, damage):
    product.run(spool(FIXED_TEST), spool(DECIDED_QUEUE, "s2"))
    if damage == "no repository":
        shutil.rmtree(product.memory / ".git")
    elif damage == "no index":
        (product.memory / ".git/index").unlink()
    else:
        product.write("store/memory/.git/index", "garbage" * 20)
    assert product.ok("remember", "Moor twice.", "--keywords", "ferry", "--user").stderr == ""
    assert product.git("ls-tree", "-r", "--name-only", "HEAD").split() == sorted(product.files())
    assert product.git("status", "--porcelain") == ""
