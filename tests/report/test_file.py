import fcntl
import os
import stat

import pytest

from tests.builders import FIXED_TEST, bash, prompt
from tests.fake_secrets import fake_secrets
from tests.faults.injected import size_limit


def html(product):
    product.ok("report")
    return (product.home / "report.html").read_text("utf-8")


def test_it_goes_to_the_store_for_its_owner_alone_and_changes_no_note(product):
    product.session(FIXED_TEST)
    path, before, work = product.home / "report.html", product.files(), product.root / "checkout"
    work.mkdir()
    assert product.ok("report", cwd=work).stdout == f"{path}\n"
    assert (stat.S_IMODE(path.stat().st_mode), os.listdir(work), product.files()) == (0o600, [], before)
    told = product.json("report")
    assert (told["bytes"], told["projects"], told["sessions"], told["fixes"]) == (path.stat().st_size, 1, 1, 1)


def test_a_home_that_does_not_exist_gets_only_the_report(product):
    home = product.root / "new"
    assert product.json("report", CONSOLIDATOR_HOME=str(home))["sessions"] == 0
    assert (os.listdir(home), stat.S_IMODE(home.stat().st_mode)) == (["report.html"], 0o700)


def test_out_replaces_a_file_in_one_step_and_keeps_a_link(product):
    target = product.write("out/報告.html", "old")
    target.chmod(0o644)
    (product.root / "link.html").symlink_to(target)
    with target.open() as reader:
        assert product.json("report", "--out", "link.html")["path"] == str(target)
        assert reader.read() == "old"
    assert (product.root / "link.html").read_text().endswith("</html>")
    assert (stat.S_IMODE(target.stat().st_mode), os.listdir(target.parent)) == (0o600, [target.name])


def test_a_write_that_fails_leaves_the_old_report(product):
    target = product.write("out/report.html", "old")
    done = product.call("report", "--out", target, fault=size_limit(4000))
    assert (done.returncode, done.stderr) == (1, f"Error: {target} cannot be written: File too large.\n")
    assert (target.read_text(), os.listdir(target.parent)) == ("old", [target.name])


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        (".", "is a folder"),
        ("missing/report.html", "There is no folder"),
        ("pipe", "is not a regular file"),
        ("store/memory/report.html", "is in a memory folder"),
        ("store/consolidator.sqlite3", "the store's own files"),
    ],
)
def test_a_bad_place_is_named(product, out, cause):
    product.remember("Moor twice.")
    os.mkfifo(product.root / "pipe")
    done = product.call("report", "--out", out)
    assert done.returncode == 1
    assert cause in done.stderr
    product.ok("check")


def test_it_does_not_wait_for_a_run(product):
    product.session(FIXED_TEST)
    with (product.home / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert product.json("report")["sessions"] == 1


def test_no_secret_gets_in_from_sessions_hand_edits_or_adopted_notes(product):
    secrets = fake_secrets()
    product.session([step for text, _ in secrets for step in (prompt(text), bash(text))])
    for number, (text, _) in enumerate(secrets):
        product.write(f"store/memory/user/feedback_{number}.md", f"reminder: {text}\n\nOn 2026-03-01:\n> {text}\n")
        product.write(f"notes/{number}.md", f"{text}\n")
    product.write(f"notes/{secrets[4][0]}.md", "A name can hold one too.\n")
    product.ok("adopt", "notes", "--user")
    shown = html(product)
    assert "[REDACTED]" in shown
    assert "A name can hold one too." not in shown
    assert [secret for _, secret in secrets if secret in shown] == []


PRIVATE_NOTES = [
    "Open words <private>hush</private> and more.\n",
    "<PRIVATE>\nreminder: Always hush.\nkeywords: hush\n</PRIVATE>\nOpen words\n",
    "Open words on 2026-03-01\n<private>\n> hush\n<!-- session: s1 -->\n",
    "---\nnote: <private>\ntitle: hush\nentities: [hush]\nend: </private>\n---\nOpen words\n",
    f"<private>{'hush ' * 80}</private>\nOpen words\n",
    "Open words\n```\n<private>\nhush\n</private>\n```\n",
]


def test_no_private_span_gets_in_even_one_around_whole_fields(product):
    product.session([prompt("Mend the pier <private>hush</private>")])
    page = product.only("session")
    page.write_text(page.read_text() + "\nMy remark <private>\nhush\n</private>\n")
    for number, text in enumerate(PRIVATE_NOTES):
        product.write(f"store/memory/user/feedback_{number}.md", text)
        product.write(f"notes/{number}.md", text.encode("utf-16"))
    product.ok("adopt", "notes", "--user")
    shown = html(product)
    assert "hush" not in shown
    assert "My remark" in shown
    assert shown.partition('<article id="user"')[2].count('<div class="text"><p>Open words') == 2 * len(PRIVATE_NOTES)


def test_advice_does_not_give_away_a_private_keyword(product):
    text = "reminder: Moor twice.\n<private>\nkeywords: zanzibar\n</private>\n"
    product.write("store/memory/user/feedback_moor.md", text)
    product.session([prompt("List the piers")] * 5 + [prompt(f"Sail to zanzibar {n}") for n in range(12)])
    assert "zanzibar" in product.json("status")["advice"][0]["message"]
    assert "Advice:" in html(product)
    assert "keywords: zanzibar" not in html(product)


def test_forgetting_a_session_takes_the_stores_report_with_it(product):
    product.session([prompt("Plan the zanzibar crossing")])
    assert "zanzibar" in html(product)
    product.ok("forget", "--session", "s1")
    assert product.holders_of("zanzibar", history=False) == []
