import json
import shutil

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt, spool
from tests.fake_secrets import fake_secrets, noise
from tests.product import FIXTURES, NEW_INTERPRETER

SECRET = noise(24)
LINE = f"DB_PASSWORD={SECRET}"


@pytest.fixture(autouse=True)
def stocked(product):
    product.run(spool(FIXED_TEST), spool([*DECIDED_QUEUE, prompt("From now on, use pnpm instead of npm")], "s2"))


def deep(product, *options, launcher=None):
    done = product.call("check", "--deep", "--json", *options, launcher=launcher)
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["ok"] else 1)
    assert SECRET not in done.stdout + done.stderr
    return result["deep"]


def problems(product, *options):
    return [(fault["check"], fault["path"].rpartition("/")[2]) for fault in deep(product, *options)["problems"]]


def test_what_the_product_wrote_is_clean_and_what_was_skipped_is_said(product):
    product.run(FIXTURES / "clients", spool([prompt(text) for text, _ in fake_secrets()], "s3"))
    assert (problems(product), deep(product)["scanners"]) == ([], ["consolidator"])
    said = product.ok("check", "--deep", PATH="").stdout
    assert all(part in said for part in ("Kingfisher is not installed", "history was not checked", "no problem"))


def test_an_unused_home_is_left_so(other):
    other.ok("check", "--deep")
    assert [path.name for path in other.home.iterdir()] == ["config.toml"]


def test_a_text_index_that_disagrees_with_its_text_is_remade(product):
    product.sql("DELETE FROM note_text_docsize")
    product.ok("check")
    assert "The database was damaged" in deep(product)["notices"][0]
    assert deep(product)["notices"] == []


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_bad_backup_is_found_and_replaced(product, is_gone):
    backup = product.write("store/backup/ledger.sqlite3.zst", "garbage" * 1000)
    if is_gone:
        backup.unlink()
    assert problems(product) == [("backup", "ledger.sqlite3.zst")]
    assert [fault["check"] for fault in deep(product, "--repair")["repaired"]] == ["backup"]
    assert problems(product) == []


def test_a_lost_git_object(product):
    name = product.git("rev-parse", "HEAD:projects/shop/README.md").strip()
    (product.memory / ".git/objects" / name[:2] / name[2:]).unlink()
    assert problems(product) == [("git", ".git")]


def test_a_changed_quote_is_found_while_the_ledger_has_its_session(product):
    entry = product.only("feedback")
    entry.write_text(entry.read_text().replace("> From now on", "> From next year"))
    product.ok("run")
    assert problems(product) == [("quote", entry.name)]
    product.lose_database(backup_too=True)
    product.ok("run")
    assert problems(product) == []


def test_a_broken_link_but_not_one_in_code_or_to_the_outside(product):
    links = "[a](gone.md) [b](../projects/shop/README.md#top) `[c](code.md)` [d](https://example.com/e.md) [f](/g.md)"
    product.write("store/memory/user/tips.md", f"{links}\n```\n[h](fenced.md)\n```\n")
    product.ok("run")
    assert [fault["problem"] for fault in deep(product)["problems"]] == ["links to user/gone.md, which is gone"]


def test_a_secret_in_a_note_is_found_everywhere_it_spread_and_the_advice_removes_it(product):
    page = product.only("overview")
    page.write_text(f"{page.read_text()}\n{LINE}\n")
    product.session([prompt("Paint the pier")], session="s3")
    assert problems(product) == [("secret", "consolidator.sqlite3"), ("secret", "README.md"), ("secret", ".git")]
    said = product.call("check", "--deep").stdout
    assert f"on line {page.read_text().splitlines().index(LINE) + 1}." in said
    assert SECRET not in said
    page.write_text(page.read_text().replace(LINE, ""))
    shutil.rmtree(product.memory / ".git")
    product.ok("run")
    assert (problems(product, "--repair"), product.holders_of(SECRET)) == ([], [])


@pytest.mark.parametrize("change", ["text = text || ' ' || ?", "tool = json_set(tool, '$.output', ?)"])
def test_a_secret_in_the_ledger_names_the_session_to_forget(product, change):
    product.sql(f"UPDATE observations SET {change} WHERE session = 's1'", LINE)
    (fault,) = deep(product)["problems"]
    assert "`consolidator forget --session s1`" in fault["mend"]
    product.ok("forget", "--session", "s1")
    assert (problems(product), product.holders_of(SECRET)) == ([], [])


@pytest.mark.parametrize("name", ["hooks/errors.log", "hooks/run.log", "rejected/1.json", "conflicts/a.md"])
def test_a_secret_in_a_log_or_a_file_that_was_set_aside(product, name):
    product.write(f"store/{name}", f"first\n{LINE}\n")
    assert problems(product) == [("secret", name.rpartition("/")[2])]


def test_a_secret_in_a_files_name_is_not_repeated(product):
    product.write(f"store/rejected/{LINE}", "")
    assert [fault["problem"] for fault in deep(product)["problems"]] == [
        "holds what looks like a credential in its name"
    ]


@pytest.mark.slow
def test_kingfisher_finds_what_our_rules_miss(product):
    product.session([prompt(text) for text, _ in fake_secrets()], session="s3")  # redacted, so no finding
    token = "pu" + "l-" + noise(40, alphabet="0123456789abcdef")
    product.write("store/hooks/run.log", f"first\nthen {token}\n")
    assert problems(product) == []
    found = deep(product, launcher=NEW_INTERPRETER)  # forks are kept from loading Kingfisher
    assert (found["scanners"], found["skipped"]) == (["consolidator", "kingfisher"], [])
    assert [fault["problem"][-9:] for fault in found["problems"]] == ["on line 2"]
    assert token not in str(found)
