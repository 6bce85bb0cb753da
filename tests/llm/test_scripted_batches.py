"""Every reply here is scripted."""

import os
import queue
import signal

import pytest

from tests.builders import prompt, spool
from tests.scripted_model import entry, error, lessons

RULES = {"fares": "Round fares up.", "tolls": "Raise tolls.", "tips": "Lift tips."}


@pytest.fixture(autouse=True)
def sessions(product, model):
    product.run([record for name in RULES for record in spool([prompt(f"Hmm, {name} get rounded up")], name)])
    model.script = draft


def draft(asked):
    """The rules share no word, so that there is nothing to tidy."""
    subject = asked.typed[0].split()[1]
    return lessons(entry(asked.typed[0], RULES.get(subject, f"Ceil {subject}."), [subject]))


def submissions(model):
    return model.calls.count(("POST", "/v1/messages/batches"))


def test_a_batch_is_submitted_waited_for_and_collected_out_of_order(product, model):
    assert model.run("--batch")["submitted"] == 3
    assert product.json("status")["llm"]["today"]["estimated_tokens"] > 3 * 4000
    assert [model.run(*options)["requests"] for options in (["--batch"], [])] == [0, 0]
    model.finish("batch_0")
    assert (model.run("--batch")["collected"], submissions(model)) == (3, 1)
    found = {note["reminder"]: note["evidence"][0]["session"] for note in product.notes("feedback")}
    assert found == {rule: name for name, rule in RULES.items()}
    status = product.json("status")["llm"]
    assert (status["today"]["input_tokens"], status["open_batches"], status["pending_sessions"]) == (3000, 0, 0)


def test_errored_and_expired_items_are_reported_and_submitted_again(product, model):
    model.configure(enabled=True, batch=True)
    product.ok("run")
    model.finish("batch_0", "errored", "expired")
    progress = model.run()
    assert [failure["cause"] for failure in progress["failed"]] == [
        "the batch item errored: scripted fault",
        "the batch item expired",
    ]
    assert (progress["submitted"], product.states()) == (2, ["proposed"])


def test_results_meet_the_store_as_it_is_by_then(product, model):
    model.run("--batch")
    product.ok("forget", "--session", "fares")
    product.remember("Raise tolls.", "--user")
    model.finish("batch_0")
    model.run("--batch")
    found = {note["reminder"]: (note["state"], len(note["evidence"])) for note in product.notes("feedback")}
    assert found == {"Raise tolls.": ("active", 1), "Lift tips.": ("proposed", 1)}
    assert product.holders_of("fares get", history=False) == []


def test_a_refused_draft_is_redrafted_in_the_next_batch(product, model):
    good, model.script = model.script, lambda asked: lessons(entry(asked.typed[0], ""))
    model.run("--batch")
    model.finish("batch_0")
    assert model.run("--batch")["submitted"] == 3
    model.script = good
    model.finish("batch_1")
    assert (model.run("--batch")["submitted"], len(product.notes("feedback"))) == (0, 3)


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["killed", "500"])
def test_a_batch_whose_id_was_never_learned_is_found_and_not_paid_for_twice(product, model, mishap):
    model.batches["theirs"] = {"requests": [{"custom_id": name} for name in "abc"]}
    model.finish("theirs", *["expired"] * 3)
    model.configure(timeout_seconds=5)
    if mishap == "killed":
        running = queue.Queue()
        model.on_submit = lambda: os.kill(running.get().pid, signal.SIGKILL)
        run = product.fork("run", "--llm", "--batch")
        running.put(run)
        assert run.wait().returncode == -signal.SIGKILL
    else:
        model.on_submit = lambda: error(500)
        assert "may or may not" in model.run("--batch")["stopped"]
    product.sql("UPDATE llm_batches SET time = time - 3600")
    assert model.run("--batch")["submitted"] == 0
    model.finish("batch_1")
    assert (model.run("--batch")["collected"], submissions(model), len(product.notes("feedback"))) == (3, 1, 3)


def test_a_batch_that_never_arrived_is_submitted_again_and_says_so(product, model):
    def lose_the_batch():
        model.batches.clear()
        return error(502)

    model.on_submit = lose_the_batch
    assert "may or may not" in model.run("--batch")["stopped"]
    model.on_submit = lambda: None
    assert model.run("--batch")["submitted"] == 0
    product.sql("UPDATE llm_batches SET time = time - 3600")
    assert "never reached" in product.ok("run", "--llm", "--batch").stderr
    assert (submissions(model), product.json("status")["llm"]["total"]["requests"]) == (2, 3)


def test_a_batch_that_is_gone_makes_its_work_pending(product, model):
    model.run("--batch")
    model.batches.clear()
    assert "is gone" in product.ok("run", "--llm").stderr
    assert len(product.notes("feedback")) == 3


def test_a_batch_stays_within_the_daily_cap(product, model):
    model.configure(daily_tokens=15_000)
    assert [model.run("--batch")["submitted"] for _ in range(2)] == [2, 0]


def test_a_server_without_batches_and_a_batch_without_a_model_are_named(product, model):
    assert product.call("run", "--batch").returncode == 2
    model.on_submit = lambda: error(404)
    done = product.call("run", "--llm", "--batch")
    assert done.returncode == 1
    assert "no Message Batches" in done.stderr
    assert model.run()["requests"] == 3


def test_a_batch_that_cannot_be_collected_holds_back_only_its_own_work(product, model):
    model.run("--batch")
    product.sql("UPDATE llm_batches SET server = 'http://127.0.0.1:1'")
    product.session([prompt("Hmm, fees get rounded up")], session="fees")
    progress = model.run()
    assert progress["requests"] == 1
    assert "another `base_url`" in progress["failed"][0]["cause"]
    assert model.run("--retry")["requests"] == 3
