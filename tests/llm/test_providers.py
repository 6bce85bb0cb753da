"""The providers, against scripted servers and a stand-in for the `claude` program."""

import json
import os
import select
import signal
import sys

import pytest

from tests.builders import prompt
from tests.scripted_model import KEY, NOTHING, entry, error, lessons, message

SAID = "Hmm, fares get rounded up to whole yen on this line"
RULE = "Round fares up to whole yen."
GOOD = lessons(entry(SAID, RULE))


@pytest.fixture(autouse=True)
def one_session(product):
    """PATH holds only what a test puts there, so that the real `claude` is never found."""
    product.env["PATH"] = str(product.root / "bin")
    product.session([prompt(SAID)])


def reminders(product):
    return [note["reminder"] for note in product.notes("feedback")]


def assert_input_is_not_blamed(product):
    status = product.json("status")["llm"]
    assert (status["failing"], status["pending_sessions"], status["total"]["requests"]) == ({}, 1, 0)


# The key and the account


def test_the_key_command_wins_and_runs_only_when_there_is_something_to_ask(product, model):
    product.env["ANTHROPIC_API_KEY"] = "the-shells-key"
    product.write("key", f"{KEY}\n")
    model.configure(key_command='echo >> runs; read key < key; echo "$key"; echo login: me', workspace_id="wrkspc_1")
    assert [model.run()["requests"] for _ in range(2)] == [1, 0]
    assert (model.headers[0]["authorization"], model.headers[0]["anthropic-workspace-id"]) == (
        f"Bearer {KEY}",
        "wrkspc_1",
    )
    assert ((product.root / "runs").read_text(), product.holders_of(KEY, history=False)) == ("\n", [])


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("echo the vault is locked >&2; exit 1", [], "the vault is locked"),
        ("true", ["--batch"], "printed nothing"),
        ("echo Please sign in", [], "no key"),
    ],
)
def test_a_key_command_that_fails_is_named(product, model, command, options, cause):
    model.configure(key_command=command)
    done = product.call("run", "--llm", *options)
    assert (done.returncode, model.calls) == (1, [])
    assert "key_command" in done.stderr and cause in done.stderr
    assert_input_is_not_blamed(product)


def test_an_auth_token_serves_as_the_key(product, model):
    product.env["ANTHROPIC_AUTH_TOKEN"] = product.env.pop("ANTHROPIC_API_KEY")
    model.run()
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"


SPEND_CAP = {"type": "rate_limit_error", "message": "No", "details": {"error_code": "enforced_spend_limit_reached"}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "to_check"),
    [
        ((429, {"type": "error", "error": SPEND_CAP}), "credit and limits"),
        (error(400, "anthropic-workspace-id is required for this key"), "`workspace_id`"),
        (error(400, "This model does not support the effort parameter."), "`effort`"),
        (error(400, "Invalid model name passed in"), "`model`"),
    ],
)
def test_a_fault_of_the_account_stops_the_run_at_once(product, model, answer, to_check):
    model.script = lambda asked: answer
    done = product.call("run", "--llm")
    assert (done.returncode, len(model.asked)) == (1, 1)
    assert to_check in done.stderr
    assert_input_is_not_blamed(product)


def test_a_rate_limit_is_reported_and_does_not_count_against_the_input(product, model):
    model.script = lambda asked: error(429, "This request would exceed your rate limit")
    assert "HTTP 429" in model.run()["failed"][0]["cause"]
    assert_input_is_not_blamed(product)


def test_a_batch_that_ran_out_of_credit_does_not_count_against_the_input(product, model):
    model.run("--batch")
    model.finish("batch_0", "errored")
    model.batches["batch_0"]["results"][0]["result"]["error"]["error"]["type"] = "billing_error"
    assert "credit and limits" in product.call("run", "--llm").stderr
    assert_input_is_not_blamed(product)


@pytest.mark.parametrize(
    ("settings", "effort", "longest"),
    [
        ({"model": "claude-sonnet-5-6"}, "low", 12_000),
        ({"model": "claude-haiku-4-5", "run_tokens": 20_000}, None, 4000),
        ({"model": "other", "effort": "high", "reply_tokens": 900}, "high", 900),
    ],
)
def test_a_model_that_thinks_is_asked_for_little_and_given_room(model, settings, effort, longest):
    model.configure(**settings)
    body = model.run("--dry-run")["planned"][0]["request"]
    assert (body["output_config"].get("effort"), body["max_tokens"]) == (effort, longest)


def test_the_servers_count_corrects_an_estimate_that_was_too_low(product, model):
    product.session(
        [prompt(f"Add the pier number {turn}. " * 30) for turn in range(30)], session="s2", day="2026-03-02"
    )
    model.configure(request_tokens=4000, reply_tokens=100, run_tokens=20_000)
    model.script = lambda asked: message(json.dumps(NOTHING["draft"]), usage=(12_000, 10))
    assert model.run()["input_tokens"] == 12_000


def test_a_server_that_drops_the_schema_is_named(model):
    model.says(message("Here are the rules that I found."))
    assert 'provider = "openai"' in model.run()["failed"][0]["cause"]


# Chat Completions


def completion(reply, ending="stop", tokens=900):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": ending}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 50}}


@pytest.fixture
def chat(model):
    """The scripted server, on which `answer` is given each body."""

    def route(method, path, body):
        model.asked.append(body)
        return model.answer(body)

    model.route = route
    model.configure(provider="openai")
    return model


def test_a_local_server_needs_no_key_and_gets_none(product, chat):
    chat.answer = lambda body: completion(f"<think>Well.</think>\n{json.dumps(GOOD)}")
    assert (chat.run()["input_tokens"], reminders(product)) == (900, [RULE])
    assert (chat.calls, chat.headers[0]["authorization"]) == ([("POST", "/v1/chat/completions")], None)
    (body,) = chat.asked
    assert json.dumps(body["response_format"]["json_schema"]["schema"]) in body["messages"][0]["content"]


def test_what_a_server_refuses_is_sent_another_way(product, chat):
    def answer(body):
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        if body["response_format"]["type"] == "json_schema":
            return error(400, "This response_format type is unavailable")
        return completion(GOOD)

    chat.answer = answer
    assert (chat.run()["failed"], len(chat.asked), reminders(product)) == ([], 3, [RULE])


def test_an_empty_quota_is_not_tried_again(product, chat):
    product.env["OPENAI_API_KEY"] = key = "local-" + "q" * 12
    chat.answer = lambda body: (429, {"error": {"message": f"No more for {key}", "code": "insufficient_quota"}})
    done = product.call("run", "--llm")
    assert (done.returncode, len(chat.asked), chat.headers[0]["authorization"]) == (1, 1, f"Bearer {key}")
    assert key not in done.stderr
    assert_input_is_not_blamed(product)


def test_a_prompt_that_the_server_cut_in_silence_is_not_taken_as_read(product, chat):
    typed = [f"Add the pier number {turn:02} to the map, " * 12 for turn in range(60)]
    product.session([prompt(text) for text in typed], session="s2")
    read_whole = []

    def answer(body):
        tokens = len(json.dumps(body["messages"])) // 4
        if tokens < 4096:
            read_whole.append(body["messages"][1]["content"])
        return completion(NOTHING["draft"], tokens=min(tokens, 4096))

    chat.answer = answer
    assert "read only 4,096 tokens" in product.ok("run", "--llm").stderr
    assert all(text.strip() in "".join(read_whole) for text in typed)


def test_openai_needs_a_model_and_has_no_batches(product, chat):
    assert "no batches" in product.call("run", "--llm", "--batch").stderr
    product.configure(f'[llm]\nprovider = "openai"\nbase_url = "{chat.url}"')
    assert "Set `model`" in product.call("run", "--llm").stderr


# The `claude` program. e2e/as_model.py runs the real one.


def stand_in(product, then, settings=""):
    """A `claude` that records how it was started, and then runs that Python."""
    record = "json.dump([sys.argv, dict(os.environ), sys.stdin.read()], open(os.environ['HOME'] + '/started', 'w'))"
    product.write("bin/claude", f"#!{sys.executable} -S\nimport json, os, sys\n{record}\n{then}\n").chmod(0o755)
    product.configure(f'[llm]\nprovider = "claude-cli"\ntokenizer = "bytes"\njobs = ["draft"]\n{settings}')


def printing(**result):
    usage = {"input_tokens": 0 if result.get("is_error") else 700, "output_tokens": 0}
    return f"print({json.dumps({'type': 'result', 'usage': usage, **result})!r})"


def test_claude_is_started_with_its_own_sign_in_and_the_user_is_told_once(product):
    stand_in(product, printing(structured_output=GOOD))
    withheld = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": "a-projects-address", "CLAUDE_CODE_SIMPLE": "1"}
    assert "plan's limits" in product.ok("run", "--llm", CLAUDE_CONFIG_DIR=product.root / "moved", **withheld).stderr
    arguments, variables, text = json.loads((product.root / "started").read_text())
    assert {"--safe-mode", "--no-session-persistence"} < set(arguments)
    assert SAID in text and SAID not in str(arguments)
    assert not withheld.keys() & variables.keys()
    assert {"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_DISABLE_ATTACHMENTS"} < variables.keys()
    assert reminders(product) == [RULE]
    assert "plan's limits" not in product.ok("run", "--llm").stderr


@pytest.mark.parametrize(
    ("then", "code", "said"),
    [
        (printing(is_error=True, result="Not logged in · Please run /login"), 1, "Not logged in"),
        (printing(is_error=True, api_error_status=429, result="You've hit your 5-hour limit"), 0, "5-hour limit"),
        (printing(is_error=True, api_error_status=404, result="An issue with the selected model"), 1, "model"),
        ("sys.exit(\"error: unknown option '--safe-mode'\")", 1, "Update Claude Code"),
    ],
    ids=["signed out", "plan limit", "unknown model", "too old"],
)
def test_a_fault_of_claudes_account_does_not_count_against_the_input(product, then, code, said):
    stand_in(product, then)
    done = product.call("run", "--llm")
    assert (done.returncode, said in done.stderr) == (code, True)
    assert_input_is_not_blamed(product)


def test_a_missing_claude_is_named(product):
    product.configure('[llm]\nprovider = "claude-cli"')
    assert "`claude` program is not on PATH" in product.call("run", "--llm").stderr


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "timed out"])
def test_nothing_that_claude_started_outlives_the_run(product, is_killed):
    """The stand-in and its child hold a pipe open for as long as they live."""
    os.mkfifo(product.root / "alive")
    hold = "pipe = os.open(os.environ['HOME'] + '/alive', os.O_WRONLY)\nif os.fork():\n    os.write(pipe, b'up')\n"
    ending = f"    os.kill(os.getppid(), {int(signal.SIGKILL)})\n" if is_killed else ""
    stand_in(product, f"{hold}{ending}import time; time.sleep(100)", "" if is_killed else "timeout_seconds = 2")
    with open(os.open(product.root / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        assert product.call("run", "--llm").returncode == (-signal.SIGKILL if is_killed else 0)
        assert pipe.read(2) == b"up"
        assert select.select([pipe], [], [], 60)[0] and pipe.read(1) == b""
