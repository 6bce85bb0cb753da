"""The first push, the remote's faults, kills, and syncing by itself."""

import json
import shutil
import signal
import sys
import tarfile
from pathlib import Path

import pytest

from tests.fake_secrets import noise
from tests.releases.make_store import PLACE
from tests.store.kill_at import killed_at
from tests.sync.machines import Machine, append, converge

PNPM = "Use pnpm, not npm."
TOKEN = "gh" + "p_" + noise(36)


def push_by_hand(machine, files, links=(), emptied=False):
    clone = machine.root / "clone"
    shutil.rmtree(clone, ignore_errors=True)
    machine.git("clone", "--quiet", machine.remote, clone, cwd=machine.root)
    has_main = machine.git("branch", "--remotes", cwd=clone)
    machine.git("checkout", "--quiet", "-B", "main", *(["origin/main"] if has_main else []), cwd=clone)
    if emptied:
        machine.git("rm", "--quiet", "-r", ".", cwd=clone)
    for name, content in files.items():
        machine.write(f"clone/{name}", content)
    for name, target in links:
        (clone / name).unlink(missing_ok=True)
        (clone / name).symlink_to(target)
    machine.git("add", "--all", cwd=clone)
    machine.git("commit", "--quiet", "-m", "By hand", cwd=clone)
    machine.git("push", "--quiet", "origin", "main", cwd=clone)


def program(machine, name, script):
    path = machine.write(name, f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def doctor(machine):
    checks = json.loads(machine.call("doctor", "--json").stdout)["checks"]
    return next((check["status"], check["message"]) for check in checks if check["check"] == "sync")


def test_the_first_push_says_what_leaves_and_a_secret_stops_every_push(pair):
    a, _ = pair
    path = a.save(PNPM)
    clean = path.read_text()
    append(path, f"Log in with {TOKEN}")
    done = a.call("sync", "--remote", a.remote)
    assert done.returncode == 1 and path.name in done.stderr and TOKEN not in done.stderr
    assert a.on_remote(history=True) == "" and doctor(a)[0] == "problem"
    path.write_text(clean)
    said = a.ok("sync").stdout
    assert "first push" in said and "1 feedback" in said and "deep check" in said
    assert TOKEN not in a.on_remote(history=True) and doctor(a)[0] == "ok"
    append(path, f"Log in with {TOKEN}")
    assert a.refusals("sync") == ["secret"]


@pytest.mark.parametrize("url", ["", "--upload-pack=x", "https://ann:" + "pw12345@example.com/m.git", "store/memory"])
def test_an_address_that_must_not_be_used_is_refused(product, url):
    assert product.call("sync", f"--remote={url}").returncode == 1
    assert "No remote is set" in product.call("sync").stderr


@pytest.mark.slow
def test_a_mistyped_remote_does_not_replace_the_one_that_works(pair):
    a, _ = pair
    a.sync()
    assert a.call("sync", "--remote", a.root / "nowhere.git").returncode == 1
    assert a.json("sync")["remote"] == a.json("status")["sync"]["remote"] == str(a.remote)


@pytest.mark.slow
def test_a_repository_of_code_or_of_a_newer_release_is_left_alone(pair):
    a, _ = pair
    a.save(PNPM)
    before = a.files()
    push_by_hand(a, {"main.py": "print()\n", "docs/guide.md": "A guide\n"})
    assert "something other than a memory" in a.call("sync", "--remote", a.remote).stderr
    push_by_hand(a, {".consolidator/format.json": '{"format": 2}'})
    assert "Upgrade consolidator" in a.call("sync").stderr
    assert a.files() == before and "pnpm" not in a.on_remote(history=True)


@pytest.mark.slow
def test_links_odd_names_and_secrets_on_the_remote_do_no_harm(pair):
    a, b = pair
    path = a.save(PNPM)
    a.sync()
    outside, key = a.write("outside/notes.md", "Mine\n"), path.relative_to(a.memory).as_posix()
    files = {
        "user/leak.md": f"Log in with {TOKEN}\n",
        "user/Pier.md": "One pier\n",
        "User/pier.md": "Another pier\n",
        "user/memory.md": "No index\n",
        "user/.hidden/a.md": "Hidden\n",
        "user/back\\slash.md": "Odd\n",
        "user/wide.md": "Saved by Notepad\r\n".encode("utf-16"),
        "user/photo.png": b"\x89PNG",
        ".consolidator/adopted.jsonl": json.dumps({"path": str(outside.parent), "scope": "", "write": True}),
    }
    push_by_hand(a, files, [(key, outside), ("projects/linked", outside.parent)])
    assert len(a.sync()["skipped"]) == 4
    arrived = a.files()
    assert [name for name in arrived if a.memory.joinpath(name).is_symlink() or "adopted" in name] == []
    assert PNPM in path.read_text() and outside.read_text() == "Mine\n" and a.holders_of(TOKEN) == []
    texts = sorted(text for name, text in arrived.items() if name.lower().startswith("user/"))
    assert texts == ["Another pier\n", "Log in with [REDACTED]\n", "One pier\n", "Saved by Notepad\n"]
    assert len({name.lower() for name in arrived}) == len(arrived)
    assert "photo.png" in a.git("ls-tree", "-r", "main", cwd=a.remote) and a.sync()["sent"] == []
    push_by_hand(a, {".consolidator/forgotten.jsonl": "{half a record\n"})
    assert "Line 1 of .consolidator/forgotten.jsonl on the remote" in b.call("sync", "--remote", b.remote).stderr


@pytest.mark.slow
def test_a_lost_or_restored_memory_or_an_emptied_remote_deletes_nothing(pair):
    a, b = pair
    a.save(PNPM)
    converge(a, b)
    shutil.copytree(b.home, b.root / "backup")
    a.save("Use podman, not docker.")
    converge(a, b)
    shutil.rmtree(a.memory)
    shutil.rmtree(b.home)
    (b.root / "backup").rename(b.home)
    converge(a, b)
    assert a.states() == ["active", "active"]
    push_by_hand(a, {"README.md": "Starting over\n"}, emptied=True)
    converge(a, b)
    assert b.states() == ["active", "active"]


@pytest.mark.slow
def test_a_push_that_is_overtaken_merges_again_and_no_lock_is_held_meanwhile(pair):
    a, b = pair
    converge(a, b)
    a.save(PNPM)
    b.save("Use podman, not docker.")
    command = Path(sys.executable).with_name("consolidator")
    # In place of ssh, a program that runs git's server here. The first push finds that the others were quicker.
    script = f"""for last; do :; done
case "$last" in git-receive-pack*) if mkdir {a.root}/once 2>/dev/null; then
  env -i PATH="$PATH" HOME={b.root} CONSOLIDATOR_HOME={b.home} {command} sync >&2
  env -i PATH="$PATH" HOME={a.root} CONSOLIDATOR_HOME={a.home} {command} remember "Use ruff." --keywords ruff --user >&2
fi;; esac
echo "$GIT_TERMINAL_PROMPT" > {a.root}/may-ask
exec sh -c "$last"
"""
    a.env |= {"GIT_SSH_COMMAND": str(program(a, "ssh", script)), "GIT_SSH_VARIANT": "simple"}
    a.ok("sync", "--remote", f"stand-in:{a.remote}")
    b.sync()
    assert b.states() == ["active"] * 3 and (a.root / "may-ask").read_text() == "0\n"


@pytest.mark.slow
def test_nothing_is_merged_while_the_users_git_is_at_work(pair):
    a, b = pair
    a.save(PNPM)
    a.sync()
    b.save("Use podman, not docker.")
    b.git("checkout", "--quiet", "--detach")
    before = b.files()
    assert b.refusals("sync", "--remote", b.remote) == ["git"] and b.files() == before


@pytest.mark.slow
def test_a_run_syncs_by_itself_and_being_offline_is_no_error(pair):
    a, b = pair
    a.configure("[sync]\nauto = true")
    assert "by hand" in a.ok("run").stderr and doctor(a)[0] == "problem"
    a.sync()
    a.say("alpha", "From now on, always use pnpm, not npm")
    b.sync()
    assert b.states() == ["active"]
    away = a.remote.rename(a.remote.with_name("away.git"))
    assert a.ok("run").stderr == ""
    assert doctor(a)[0] == "note" and "could not reach it" in a.ok("status").stdout
    away.rename(a.remote)
    program(a, a.remote / "hooks" / "pre-receive", "echo over quota; exit 1")
    a.save("Use podman, not docker.")
    assert "over quota" in a.ok("run").stderr and doctor(a)[0] == "problem"
    assert a.json("status")["sync"]["last_success"]


@pytest.mark.slow
def test_a_store_of_the_released_version_syncs(pair):
    a, b = pair
    with tarfile.open(Path(__file__).parent.parent / "releases" / "schema-5.tar.xz") as archive:
        archive.extractall(a.root, filter="data")
    for file in [a.home / "config.toml", *a.memory.glob(".consolidator/*")]:
        file.write_text(file.read_text("utf-8").replace(str(PLACE), str(a.root)), "utf-8")
    b.save("Use podman, not docker.", "--user")
    b.sync()
    a.sync()
    b.sync()

    def notes(machine):
        own = [note for note in machine.notes() if note["path"].startswith(str(machine.memory))]
        return [{**note, "path": note["path"].removeprefix(str(machine.memory))} for note in own]

    assert notes(a) == notes(b) and {"session", "decision", "fix", "feedback"} < {note["kind"] for note in notes(b)}
    assert "pnpm" in b.context("UserPromptSubmit", prompt="install it with pnpm", cwd="/home/dev/shop")
    a.ok("check")


@pytest.mark.slow
def test_a_kill_at_any_step_is_finished_or_undone_by_the_next_command(pair, tmp_path):
    a, b = pair
    gone = a.save("Use ruff, not flake8.")
    converge(a, b)
    a.ok("forget", gone)
    for machine, session in ((a, "alpha"), (b, "bravo")):
        machine.fix(session, "I told you, use pnpm, not npm")
    b.write("store/memory/user/draft.md", "Soon to go\n")
    a.sync()
    for step in range(1, 500):
        remote = shutil.copytree(a.remote, tmp_path / str(step) / "remote.git")
        copy = Machine(tmp_path / str(step) / "b", remote)
        shutil.copytree(b.home, copy.home, dirs_exist_ok=True)
        done = copy.call("sync", "--remote", remote, fault=killed_at(step))
        assert copy.states() in (["active", "proposed"], ["active"]), step
        copy.ok("check")
        (copy.memory / "user" / "draft.md").unlink()
        copy.sync()
        assert copy.entry("pnpm")["state"] == "active" and len(copy.notes("session")) == 2, step
        assert "Soon to go" not in copy.on_remote() + "".join(copy.files().values()), step
        assert copy.files()[".consolidator/forgotten.jsonl"].count("\n") == 1, step
        shutil.rmtree(tmp_path / str(step))
        if done.returncode != -signal.SIGKILL:
            break
    assert done.returncode == 0 and step > 40
