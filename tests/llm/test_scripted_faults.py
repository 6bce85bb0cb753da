"""Every reply here is scripted."""

import json
import signal
import socket
import sys
import threading
from pathlib import Path

import pytest

from tests.builders import prompt, reply, spool
from tests.faults.injected import killed_before_saving_drafts
from tests.scripted_model import KEY, NOTHING, entry, error, lessons, message

SAID = "Hmm, fares get rounded up to whole yen on this line"
GOOD = lessons(entry(SAID, "Round fares up to whole yen."))
VOCABULARY = Path(sys.prefix) / "vocabulary" / "llama_index" / "core" / "_static" / "tiktoken_cache"


def many_sessions(product, count):
    product.run(
        [record for number in range(count) for record in spool([prompt(f"Add pier {number:02}")], f"s{number}")]
    )


@pytest.mark.slow
def test_bad_replies_land_nothing_are_reported_and_can_be_retried(product, model):
    product.session([prompt(SAID)])
    before = product.files()
    for bad, cause in [
        (message("Which notes did you mean?"), "not one whole JSON"),
        (message(""), "empty"),
        (message(json.dumps(GOOD)[:60]), "not one whole JSON"),
        (message('{"entries": "none"}'), "wrong shape"),
    ]:
        model.says(bad)
        assert cause in product.ok("run", "--llm").stderr
        assert product.files() == before
    model.says(message(f"```json\n{json.dumps(GOOD)}\n```"))
    model.run()
    assert (product.states(), product.json("status")["llm"]["total"]["requests"]) == (["proposed"], 5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bad", "cause", "calls"),
    [
        (message(json.dumps(GOOD), "refusal"), "declined", 1),
        (message(json.dumps(GOOD), "max_tokens"), "cut off", 1),
        ((200, "<html>a proxy's page</html>"), "no message", 1),
        (error(429), "HTTP 429", 3),
        (error(529), "HTTP 529", 3),
        (error(400), "HTTP 400", 1),
    ],
)
def test_a_fault_leaves_the_rules_result_and_the_work_pending(product, model, bad, cause, calls):
    product.write("store/spool/1.jsonl", spool([prompt(SAID)]))
    model.script = lambda asked: bad
    (failure,) = model.run()["failed"]
    assert cause in failure["cause"]
    assert len(model.asked) == calls
    assert [note["kind"] for note in product.notes()] == ["overview", "session"]
    assert product.json("status")["llm"]["pending_sessions"] == 1


def test_a_passing_fault_is_ridden_out(product, model):
    product.session([prompt(SAID)])
    model.says(error(429), error(500), GOOD)
    assert (model.run()["failed"], product.states()) == ([], ["proposed"])


@pytest.mark.slow
def test_retries_are_bounded_across_runs_until_the_user_asks(product, model):
    product.session([prompt(SAID)])
    model.script = lambda asked: message("No.")
    assert [model.run()["requests"] for _ in range(6)] == [1, 1, 1, 1, 1, 0]
    assert "1 item given up" in product.ok("status").stdout
    model.says(GOOD)
    model.run("--retry")
    assert (product.states(), product.json("status")["llm"]["failing"]) == (["proposed"], {})


def test_a_server_that_is_down_does_not_use_up_every_session(product, model):
    many_sessions(product, 20)
    model.script = lambda asked: error(503)
    progress = model.run()
    assert (len(progress["failed"]), progress["stopped"]) == (3, "3 requests in a row failed")
    assert product.json("status")["llm"]["total"]["requests"] == 0


@pytest.mark.slow
def test_a_time_out_is_not_sent_again_at_once_and_counts_against_the_caps(product, model):
    product.session([prompt(SAID)])
    model.configure(timeout_seconds=1)
    released = threading.Event()

    def answer_late(asked):
        released.wait()
        return GOOD

    model.script = answer_late
    (failure,) = model.run()["failed"]
    released.set()
    assert "timeout_seconds" in failure["cause"]
    assert len(model.asked) == 1
    assert product.json("status")["llm"]["today"]["estimated_tokens"] > 4000


def test_a_server_that_cannot_be_reached_costs_no_try(product, model):
    product.session([prompt(SAID)])
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound, and not listening
        model.configure(base_url=f"http://127.0.0.1:{ours.getsockname()[1]}")
        assert "cannot be reached" in model.run()["stopped"]
    status = product.json("status")["llm"]
    assert (status["failing"], status["total"]["requests"]) == ({}, 0)


@pytest.mark.parametrize(
    ("key", "calls", "cause"), [("", 0, "ANTHROPIC_API_KEY is not set"), (KEY, 1, "HTTP 401")], ids=["missing", "wrong"]
)
def test_a_missing_or_wrong_key_stops_at_once_with_one_line(product, model, key, calls, cause):
    product.write("store/spool/1.jsonl", spool([prompt(SAID)]) + spool([prompt("Add a pier")], "s2"))
    model.script = lambda asked: error(401, f"invalid key {key}")
    done = product.call("run", "--llm", ANTHROPIC_API_KEY=key)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line
    assert KEY not in line
    assert len(model.calls) == calls
    assert (len(product.notes("session")), product.json("status")["llm"]["failing"]) == (2, {})


@pytest.mark.slow
@pytest.mark.parametrize(("cap", "calls"), [("daily_tokens", [3, 0]), ("run_tokens", [3, 3])])
def test_the_caps_hold_and_the_daily_one_persists(product, model, cap, calls):
    many_sessions(product, 50)
    size = model.run("--dry-run")["planned"][0]["estimated_tokens"]
    model.configure(reply_tokens=100, **{cap: 3 * (size + 100) + 50})
    model.script = lambda asked: message(json.dumps(NOTHING["draft"]), usage=(size, 100))
    assert [model.run()["requests"] for _ in calls] == calls
    status = product.json("status")["llm"]
    assert (status["pending_sessions"], status["today"]["input_tokens"]) == (50 - sum(calls), size * sum(calls))
    assert f"{sum(calls)} requests" in product.ok("status").stdout
    product.sql("UPDATE llm_spend SET day = '2026-01-01'")
    assert model.run()["requests"] == 3


def test_a_server_that_counts_nothing_does_not_slip_under_the_cap(product, model):
    many_sessions(product, 5)
    model.configure(daily_tokens=15_000)
    model.script = lambda asked: message(json.dumps(NOTHING["draft"]), usage=(0, 0))
    assert model.run()["requests"] == 2


@pytest.mark.parametrize("settings", [{"request_tokens": 2400}, {}], ids=["told", "found out"])
@pytest.mark.slow
def test_a_long_session_is_split_to_fit_and_loses_no_prompt(product, model, settings):
    typed = [SAID if turn == 150 else f"Add the pier number {turn} to the map" for turn in range(300)]
    product.session([event for text in typed for event in (prompt(text), reply("Added. " * 10))], day="2026-03-02")
    product.session([prompt("A short one")], session="short")
    model.configure(**settings)

    def answer(asked):
        if asked.size > 12_000:
            return error(413)
        return GOOD if SAID in asked.typed else None

    model.script = answer
    assert model.run()["failed"] == []
    assert [text for asked in model.asked if asked.size <= 12_000 for text in asked.typed] == [*typed, "A short one"]
    assert (product.states(), any(asked.size > 12_000 for asked in model.asked)) == (["proposed"], not settings)


def test_a_server_that_takes_nothing_is_reported_after_a_few_tries(product, model):
    product.session([prompt("pier " * 3000)])
    model.script = lambda asked: error(400, "prompt is too long")
    assert "too long" in model.run()["failed"][0]["cause"]
    assert len(model.asked) <= 4


def test_one_prompt_that_the_model_declines_costs_few_others(product, model):
    product.session([prompt(f"Add the pier number {turn}") for turn in range(40)])
    model.script = lambda asked: message("", "refusal") if "Add the pier number 7" in asked.typed else None
    for _ in range(5):
        model.run()
    assert 0 < product.json("status")["llm"]["given_up"] <= 5


def test_the_store_is_free_during_a_call_and_a_line_added_meanwhile_survives(product, model):
    said = "From now on, could the fares be rounded up to whole yen"
    product.session([prompt(said)], cwd=str(product.root))
    meanwhile = []

    def answer(asked):
        index = product.remember("Name each pier in English.").with_name("MEMORY.md")
        index.write_text(index.read_text() + "- my own line\n")
        meanwhile.extend([index, model.run()["stopped"]])
        return lessons(entry(said, "Round fares up to whole yen."))

    model.script = answer
    model.run()
    assert all(part in meanwhile[0].read_text() for part in ("pier", "my own line", "Round fares"))
    assert meanwhile[1] == "another run is using the model"


def test_a_session_that_is_forgotten_during_its_call_leaves_nothing(product, model):
    product.session([prompt(SAID)])

    def forget_and_answer(asked):
        product.ok("forget", "--session", "s1")
        return GOOD

    model.script = forget_and_answer
    assert model.run()["requests"] == 1
    assert product.holders_of("whole yen", history=False) == []


def test_a_reply_whose_landing_was_cut_short_is_not_paid_for_again(product, model):
    product.session([prompt(SAID)])
    model.says(GOOD)
    assert product.call("run", "--llm", fault=killed_before_saving_drafts).returncode == -signal.SIGKILL
    assert (model.run()["requests"], product.states()) == (0, ["proposed"])


@pytest.fixture
def by_bytes(product, model):
    """A request's size as estimated from its bytes. Then tiktoken is turned on, behind a proxy that refuses all."""
    product.session([prompt("<|endoftext|> " + "the pier " * 100)])
    estimate = model.run("--dry-run")["planned"][0]["estimated_tokens"]
    model.configure(tokenizer="tiktoken")
    product.env |= {"HTTPS_PROXY": model.url}
    return estimate


@pytest.mark.slow
def test_tiktoken_sizes_requests(product, by_bytes):
    assert VOCABULARY.is_dir(), "`make test-all` fetches the vocabulary"
    counted = product.json("run", "--llm", "--dry-run", TIKTOKEN_CACHE_DIR=str(VOCABULARY))["llm"]["planned"][0]
    assert by_bytes != counted["estimated_tokens"] > by_bytes / 2


def test_bytes_stand_in_for_tiktoken_without_its_vocabulary(product, model, by_bytes):
    assert (model.run("--dry-run")["planned"][0]["estimated_tokens"], model.calls) == (by_bytes, [])
    assert "bytes are counted" in product.ok("run", "--llm").stderr
    assert [method for method, _ in model.calls] == ["CONNECT", "POST"]


def test_a_cap_below_the_request_size_does_not_stall_a_long_session(product, model):
    product.session([prompt(f"Add the pier number {turn}. " * 30) for turn in range(60)])
    model.configure(run_tokens=9000)
    assert [model.run()["requests"] for _ in range(2)] == [1, 1]
    assert set(model.asked[0].typed).isdisjoint(model.asked[1].typed)


def test_an_empty_account_costs_no_try(product, model):
    product.session([prompt(SAID)])
    model.says(error(400, "Your credit balance is too low"))
    assert (product.call("run", "--llm").returncode, product.json("status")["llm"]["failing"]) == (1, {})
