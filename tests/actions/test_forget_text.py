"""`forget --text`: a value that redaction missed leaves the store, and stays out."""

import json
import os
import pty
import re

import pytest

from tests.builders import bash, claude, prompt, reply, spool
from tests.compressed import stored_bytes
from tests.fake_secrets import noise
from tests.store.kill_at import killed_at

VALUE = "Kq4" + noise(10)


def forget(product, value=VALUE, *options, answer=""):
    done = product.ok("forget", "--text", "--json", *options, keys=f"{value}\n{answer}")
    assert value.lower() not in (done.stdout + done.stderr).lower()
    return json.loads(done.stdout)


def holders(product, *pieces):
    """In any letter case, in names too, outside git's history."""
    files = [path for path in product.home.rglob("*") if path.is_file() and ".git" not in path.parts]
    contents = {str(path.relative_to(product.home)): os.fsencode(path) + stored_bytes(path) for path in files}
    return [name for name, data in contents.items() if any(p.lower().encode() in data.lower() for p in pieces)]


def in_git(product, *pieces):
    everything = product.git("cat-file", "--batch-all-objects", "--batch").lower().encode()
    for path in (product.memory / ".git").rglob("*"):
        everything += os.fsencode(path).lower() + (path.read_bytes().lower() if path.is_file() else b"")
    return [piece for piece in pieces if piece.lower().encode() in everything]


def leak(product, value=VALUE):
    """Has the value reach a page's name, a decision, an entry and its line in `MEMORY.md`."""
    events = [
        prompt(f"The harbour office gave me {value} for the gate"),
        bash(f"gatectl open {value}", f"opened with {value}"),
        reply(f"The gate opens with {value} now."),
        prompt(f"From now on always pass {value} to gatectl."),
        prompt(f"Let's go with {value} instead of Redis for the barrier."),
    ]
    transcript = product.write(".claude/projects/shop/c1.jsonl", claude(events))
    product.write(".claude/projects/shop/c2.jsonl", claude([prompt("Paint the funnel blue")], "c2"))
    product.ok("run")
    return transcript


def assert_whole(product):
    found = product.json("check", "--deep")
    assert (found["differences"], found["deep"]["problems"]) == ([], [])
    assert product.git("status", "--porcelain") == ""


def test_a_value_leaves_every_file_and_does_not_come_back(product):
    leak(product)
    product.ok("report")
    product.context("UserPromptSubmit", prompt=f"Is {VALUE} still right?")
    for name in ("hooks/run.log", "rejected/1.json", f"conflicts/{VALUE.lower()}.md"):
        product.write(f"store/{name}", f"first\n{VALUE}\n")
    states = product.states()
    assert any(VALUE.lower() in name for name in product.files())

    erased = forget(product)
    assert holders(product, VALUE) == []
    assert (erased["in_history"], erased["remaining"], product.states()) == (True, [], states)
    assert "--history" in erased["notice"]
    assert_whole(product)

    product.lose_database(backup_too=True)
    product.hook({"hook_event_name": "UserPromptSubmit", "prompt": f"Try gatectl -k{VALUE.upper()} again"})
    product.ok("run")
    assert holders(product, VALUE) == []
    assert "The harbour office gave me [REDACTED] for the gate" in product.prompts()
    assert (product.states(), bool(product.search("funnel"))) == (states, True)


@pytest.mark.parametrize(
    "parts",
    [
        ["Vx" + noise(5), '&"', "Wy" + noise(5, 1), "<b\\*", "Zz" + noise(5, 2), "!"],
        pytest.param(re.split("( )", "ostrich lantern quibble marzipan trombone juniper"), marks=pytest.mark.slow),
        pytest.param(["Kq4", noise(90)], marks=pytest.mark.slow),
        pytest.param(["琥珀錠前", "Kq4", noise(5)], marks=pytest.mark.slow),
    ],
    ids=["punctuation", "passphrase", "cut short", "japanese"],
)
def test_the_forms_that_escaping_and_file_names_give_it(product, parts):
    value, pieces = "".join(parts), [part[:12] for part in parts if len(part) > 3 and part.isalnum()]
    leak(product, value)
    assert holders(product, *pieces)
    forget(product, value, "--history", "--yes")
    assert (holders(product, *pieces), in_git(product, *pieces)) == ([], [])
    assert_whole(product)
    product.lose_database(backup_too=True)
    product.ok("run")
    assert holders(product, *pieces) == []


def test_an_error_signature_keeps_nothing_of_a_value_with_a_number(product):
    word = "quibblewick"
    value = f"{word}-4711"
    failed = bash("gatectl open", f"Error: the gate refused {value}", 1)
    product.session([prompt("Open the gate"), failed, bash("pip install gatekeeper"), bash("gatectl open")])
    assert holders(product, f"{word}-#")
    forget(product, value, "--history", "--yes")
    assert (holders(product, word), in_git(product, word)) == ([], [])


def test_the_history_is_rewritten_only_after_a_yes_and_loses_nothing_else(product):
    product.remember("Moor with two lines.")
    clean_commit = product.git("rev-parse", "HEAD").strip()
    leak(product)
    product.git("tag", "-a", "v1", "-m", f"Before {VALUE}")
    product.git("branch", f"try-{VALUE}")
    for number in (1, 2):
        product.write("store/memory/draft.txt", f"draft {number} {VALUE}\n")
        product.git("stash", "--include-untracked")
    product.git("commit", "--allow-empty", "-m", f"Dropped {VALUE}")
    product.git("reset", "HEAD~1")
    product.git("remote", "add", "origin", product.root / "elsewhere.git")
    before, count = product.files(), int(product.git("rev-list", "--count", "HEAD"))

    for answer in ("", "n\n"):
        refused = product.call("forget", "--text", "--history", keys=f"{VALUE}\n{answer}")
        assert (refused.returncode, "--yes" in refused.stderr, product.files()) == (1, True, before)
    erased = forget(product, VALUE, "--history", answer="y\n")
    assert (in_git(product, VALUE), erased["in_history"]) == ([], False)
    assert "git push --force origin" in erased["notice"]
    commits = product.git("rev-list", "HEAD").split()
    assert (len(commits), clean_commit in commits) == (count + 1, True)
    assert product.git("stash", "list").count("\n") == 2
    assert product.git("show", "stash@{1}^3:draft.txt") == "draft 1 [REDACTED]\n"
    assert "Before [REDACTED]" in product.git("tag", "-n")
    assert_whole(product)


def test_notes_written_by_hand_are_renamed_and_a_read_only_folder_is_reported(product):
    ours = product.write(f"store/memory/user/gate {VALUE}.md", f"The gate takes {VALUE}.\r\nMine.\r\n")
    product.write("store/memory/user/MEMORY.md", f"- [Gate](gate%20{VALUE}.md) — how to get in\n")
    theirs = product.write("notes/gate.md", f"The barrier takes {VALUE}.\n")
    product.ok("adopt", theirs.parent, "--user")
    erased = forget(product)
    assert ours.with_name("gate redacted.md").read_bytes() == b"The gate takes [REDACTED].\r\nMine.\r\n"
    assert "(gate%20redacted.md) — how to get in" in product.files()["user/MEMORY.md"]
    assert [(place["path"], "reading only" in place["reason"]) for place in erased["remaining"]] == [
        (str(theirs), True)
    ]
    assert (VALUE in theirs.read_text(), holders(product, VALUE), bool(product.search("barrier"))) == (True, [], True)


def test_a_prompt_from_the_hook_and_its_transcript_stay_one(product):
    events = [prompt(f"Open it with {VALUE}")]
    product.session(events, session="c1")
    forget(product)
    product.run(claude(events))
    assert product.prompts() == ["Open it with [REDACTED]"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "No value"),
        ("a-b-c", "too short"),
        ("session", "too common"),
        ("run the tests", "too common"),
        ("projects.jsonl", "too common"),
        ("12345678", "too common"),
        ("2026-03-01", "too common"),
        ("lighthouse", "path of a project"),
        (f"{VALUE}\nsecond line", "one line"),
    ],
)
def test_what_cannot_be_a_secret_is_refused(product, typed, cause):
    if "project" in cause:
        product.session([prompt("Trim the wick")], cwd="/home/dev/lighthouse")
    done = product.call("forget", "--text", keys=typed)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert not (product.home / "forgotten-values.jsonl").exists()


def test_a_value_on_the_command_line_is_refused_and_not_repeated(product):
    done = product.call("forget", "--text", VALUE)
    assert (done.returncode, VALUE in done.stderr) == (2, False)


def test_nothing_changes_on_a_detached_head(product):
    product.session([prompt(f"Open it with {VALUE}")])
    product.git("checkout", "--detach")
    before = product.files()
    assert product.call("forget", "--text", "--history", "--yes", keys=VALUE).returncode == 1
    assert product.files() == before


@pytest.mark.slow
def test_a_terminal_does_not_echo_it(product):
    product.session([prompt(f"Open it with {VALUE}")])
    ours, theirs = pty.openpty()
    command = ["-c", "import os, runpy; os.setsid(); os.dup2(os.open(os.environ['TERMINAL'], os.O_RDWR), 0);"]
    command[1] += "os.dup2(0, 1); os.dup2(0, 2); runpy.run_module('consolidator', run_name='__main__')"
    process = product.start("forget", "--text", "--history", launcher=command, TERMINAL=os.ttyname(theirs))
    shown = b""
    for question, answer in ((b"not shown", VALUE), (b"y/N", "y"), (b"revoke", "")):
        while question not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, f"{answer}\n".encode())
    process.communicate()
    os.close(ours)
    os.close(theirs)
    assert (process.returncode, VALUE.encode() in shown, in_git(product, VALUE)) == (0, False, [])


@pytest.mark.slow
def test_a_kill_at_any_step_loses_nothing_and_a_second_try_finishes(product, tmp_path):
    product.run(spool([prompt(f"From now on always pass {VALUE} to gatectl.")]), spool([prompt("Paint it")], "s2"))
    kinds = sorted(note["kind"] for note in product.notes())
    for step in range(1, 1000, 3):
        trial = product.copy_to(tmp_path / f"trial{step}")
        done = trial.call("forget", "--text", "--history", "--yes", keys=VALUE, fault=killed_at(step))
        assert re.search("error|missing|broken", trial.git("fsck", "--full")) is None
        forget(trial, VALUE, "--history", "--yes")
        assert (holders(trial, VALUE), in_git(trial, VALUE)) == ([], []), step
        assert sorted(note["kind"] for note in trial.notes()) == kinds, step
        assert_whole(trial)
        if done.returncode == 0:
            break
    assert step > 20
