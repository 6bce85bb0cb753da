"""What was forgotten is not pushed, and does not come back."""

import pytest

from tests.sync.machines import append, converge

VALUE = "otter-4q7z1-lantern"


def fetched(machine):
    return machine.git("cat-file", "--batch-all-objects", "--batch", cwd=machine.home / "sync" / ".git")


def test_what_was_forgotten_before_the_first_push_is_in_no_commit_of_the_remote(pair):
    a, _ = pair
    a.say("alpha", f"Explain why the gate code {VALUE} fails")
    a.say("bravo", "Explain the walrus migration")
    a.ok("forget", "--text", keys=VALUE)
    a.ok("forget", "--session", "bravo")
    assert not a.sync()["remote_keeps_forgotten"]
    assert "git" in a.holders_of(VALUE) and "gate code" in a.on_remote()
    assert [word for word in ("4q7z1", "walrus", "forgotten-values") if word in a.on_remote(history=True)] == []


@pytest.mark.slow
def test_a_value_is_forgotten_on_the_other_machine_too_and_the_user_hears_what_remains(pair):
    a, b = pair
    a.say("alpha", f"Explain why the gate code {VALUE} fails")
    a.sync()
    b.say("bravo", f"Tell me where {VALUE} is set")
    b.sync()
    assert "earlier commits keep it" in a.ok("forget", "--text", "--history", "--yes", keys=VALUE).stdout
    assert "earlier commits keep it" in a.ok("sync").stdout
    assert a.holders_of("4q7z1") == [] and "4q7z1" not in fetched(a)
    b.say("charlie", f"Does {VALUE} still work?")
    assert "forget --text --history" in b.ok("sync").stderr
    converge(a, b)
    assert len(a.notes("session")) == 3
    assert a.holders_of("4q7z1") == b.holders_of("4q7z1", history=False) == []
    assert "4q7z1" not in a.on_remote() + fetched(a) + fetched(b) and VALUE in a.on_remote(history=True)


@pytest.mark.slow
def test_replacing_the_remote_is_rid_of_its_history_and_loses_nothing(pair):
    a, b = pair
    a.say("alpha", f"Explain why the gate code {VALUE} fails")
    converge(a, b)
    a.ok("forget", "--text", keys=VALUE)
    converge(a, b)
    a.remote.rename(a.remote.with_name("old.git"))
    a.git("init", "--quiet", "--bare", a.remote, cwd=a.root)
    b.save("Use pnpm, not npm.")
    converge(a, b)
    assert (len(a.notes("session")), a.states()) == (1, ["active"])
    assert "4q7z1" not in a.on_remote(history=True) and "forgotten-values" not in a.on_remote(history=True)


@pytest.mark.slow
def test_a_forgotten_value_that_is_typed_into_a_note_again_stops_the_push(pair):
    a, _ = pair
    path = a.save("Use pnpm, not npm.")
    a.ok("forget", "--text", keys=VALUE)
    append(path, f"The code is {VALUE}.")
    assert a.refusals("sync", "--remote", a.remote) == ["secret"]
    assert a.on_remote(history=True) == ""


@pytest.mark.slow
def test_a_session_is_forgotten_in_the_ledger_of_the_machine_that_had_it(pair):
    a, b = pair
    b.fix("walrus", "From now on, always use pnpm, not npm")
    b.fix("bravo", day="2026-03-02")
    converge(b, a)
    a.ok("forget", "--session", "walrus")
    b.say("walrus", *["Go on"] * 7, "From now on, always use podman, not docker")
    b.sync()
    assert a.sync()["remote_keeps_forgotten"]
    assert a.states() == [] and "round_walrus" not in "".join(a.files().values())
    converge(b, a)
    assert b.holders_of("round_walrus", history=False) == b.holders_of("podman", history=False) == []
    assert "round_walrus" not in b.on_remote() + fetched(a) + fetched(b)
    assert "round_bravo" in a.only("fix").read_text()
