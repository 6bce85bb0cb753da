"""Only the user switches a check on or off."""

import pytest

from tests.enforcement.agent import denial, enforced, shell
from tests.fake_secrets import noise
from tests.sync.machines import machines_at

LINE = "enforce: --deny-command npm\n"


@pytest.fixture
def entry(product):
    return enforced(product, "--deny-command", "npm")


def is_on(product, **fields):
    return bool(shell(product, "npm install", **fields))


def mismatch(product):
    return "".join(state["mismatch"] or "" for state in product.json("status")["checks"])


def test_an_agent_is_denied_each_way_of_switching(product, entry):
    text, other = entry.read_text(), product.remember("Never sail at night.")
    assert "[enforce]" in denial(product, "Write", file_path=str(entry), content=text.replace(LINE, ""))
    assert "[enforce]" in denial(product, "Edit", file_path=str(other), old_string="keyw", new_string=f"{LINE}keyw")
    assert denial(product, "Write", file_path=str(entry), content=f"{text}\nBow first.\n") == ""
    assert denial(product, "apply_patch", command=f"*** Begin Patch\n*** Delete File: {entry}\n*** End Patch")
    assert denial(product, "Write", file_path=str(product.home / "enforced.jsonl"), content="")
    switching = [f"sed -i /enforce/d {entry}", f"rm -r {entry.parent}", f"consolidator enforce {other} --hold --yes"]
    switching += [f"consolidator enforce {entry} --off", f"python -m consolidator retire {entry.stem}"]
    harmless = [f"cat {entry}", f"consolidator enforce {other}", f"consolidator retire {other}", "consolidator undo"]
    assert [line for line in switching + harmless if "only the user" in shell(product, line)] == switching
    product.ok("undo")
    assert shell(product, "consolidator undo")


def test_a_line_that_was_written_by_hand_waits_for_a_yes(product):
    folder = product.write("notes/feedback_a.md", f"reminder: Moor twice.\r\n{LINE}".encode("utf-16")).parent
    product.ok("adopt", folder)
    assert not is_on(product) and "when you confirm" in mismatch(product)
    assert product.refusals("enforce", "feedback_a", "--protect", "db/", "--yes") == ["path"]
    product.ok("enforce", "feedback_a", "--yes")
    assert is_on(product) and not mismatch(product)
    product.ok("adopt", folder, "--remove")
    assert not is_on(product)


def test_no_change_to_the_file_switches_a_check_off(product, entry):
    entry.write_text(entry.read_text().replace(LINE, "enforce: --deny-command ls\n").replace("twice", "thrice"))
    assert "when you confirm" in mismatch(product)
    assert ("Moor thrice." in shell(product, "npm i"), shell(product, "ls")) == (True, "")
    for command in (["retire", entry], ["undo"]):
        product.ok(*command)
    assert shell(product, "ls") == ""
    product.ok("enforce", entry, "--deny-command", "npm", "--yes")
    renamed = entry.rename(entry.with_name("feedback_renamed.md"))
    assert not mismatch(product)
    renamed.unlink()
    assert "its file is gone" in mismatch(product) and "enforce --off" in shell(product, "npm i")
    product.ok("enforce", "--off", "feedback_renamed")
    assert not is_on(product)


@pytest.mark.slow
def test_checks_follow_the_users_commands_and_their_undoing(product, entry):
    for command in (["enforce", "--off"], ["retire"], ["forget"]):
        product.ok(*command, entry)
        assert not is_on(product) and "Moor" not in (product.home / "enforced.jsonl").read_text()
        product.ok("undo")
        assert is_on(product), command
    product.ok("retire", entry)
    product.ok("retire", "--revive", entry)
    product.ok("enforce", entry, "--protect", "db/", "--yes")
    assert is_on(product) and shell(product, "rm db/a")
    product.ok("undo")
    product.ok("promote", entry, "--user")
    assert is_on(product, cwd="/srv/another") and not shell(product, "rm db/a")
    product.ok("undo")
    assert is_on(product) and not is_on(product, cwd="/srv/another") and not mismatch(product)


def test_a_merge_neither_drops_nor_carries_a_check(product, entry):
    other = product.remember("Never sail at night.")
    other.write_text(other.read_text() + "\nenforce: --deny-command ls\n")
    assert product.refusals("review", "--merge", entry, "--into", other) == ["merge"]
    product.ok("review", "--merge", other, "--into", entry)
    assert (is_on(product), shell(product, "ls"), mismatch(product)) == (True, "", "")


def test_a_sync_switches_nothing(tmp_path):
    first, second = machines_at(tmp_path, 2)
    entry = enforced(first, "--deny-command", "npm", saved=["--user"])
    first.sync()
    second.sync()
    assert not is_on(second) and "when you confirm" in mismatch(second)
    second.ok("enforce", entry.name, "--off")
    second.sync()
    first.sync()
    assert is_on(first) and "lines are gone" in mismatch(first)


def test_a_managed_rule_leaves_the_check_on(product):
    enforced(product, "--deny-command", "npm", rule="Never deploy on Fridays.")
    product.configure(managed=[product.write("managed/CLAUDE.md", "- Never deploy on Fridays.\n").parent])
    product.ok("run")
    assert (product.states(), is_on(product), mismatch(product)) == (["retired"], True, "")


def test_a_forgotten_value_leaves_the_record(product):
    value = noise(12).lower()
    enforced(product, "--deny-command", "npm", "--forbid-text", value, rule=f"Never name the host {value}.")
    product.call("forget", "--text", keys=f"{value}\n")
    assert product.holders_of(value, history=False) == [] and is_on(product)
