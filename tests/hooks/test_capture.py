import fcntl
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.builders import claude, prompt
from tests.fake_secrets import noise
from tests.ingest.test_spool import SCHEMA
from tests.product import FIXTURES

PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Check the ferry", "prompt_id": "p1"}


def spooled(product):
    return [json.loads(path.read_text()) for path in sorted((product.home / "spool").glob("*"))]


def replay(product, recording):
    for line in (FIXTURES / "hooks" / f"{recording}.jsonl").read_bytes().splitlines():
        product.hook(line, recording.partition("-")[0])
    assert product.hook_errors() == ""


def said(product):
    counts = product.json("status")["observations"]
    return [counts.get(kind) for kind in ("prompt", "reply", "tool", "interrupt")]


@pytest.mark.slow
@pytest.mark.parametrize("recording", [path.stem for path in sorted((FIXTURES / "hooks").glob("*.jsonl"))])
def test_hook_events_and_the_transcript_merge_without_doubles(product, other, recording):
    replay(product, recording)
    assert all(map(SCHEMA.is_valid, spooled(product)))
    assert product.holders_of("FAKE-not-a-real-secret") == []
    product.ok("run")
    from_hooks = set(product.prompts())
    product.run(FIXTURES / "clients" / recording)
    other.run(FIXTURES / "clients" / recording)
    assert from_hooks and from_hooks <= set(other.prompts())
    assert (product.prompts(), said(product)[:2]) == (other.prompts(), said(other)[:2])
    tool_ids = product.sql("SELECT session, tool ->> 'id' FROM observations WHERE kind = 'tool' AND NOT hidden")
    assert len(tool_ids) == len(set(tool_ids))
    assert said(product)[2] == said(other)[2] or not recording.startswith("gemini")  # whose hooks give no ids
    assert len(product.notes("feedback")) == len(other.notes("feedback"))


@pytest.mark.slow
@pytest.mark.parametrize("recording", ["claude-headless", "codex-headless"])
def test_hooks_alone_give_the_fix(product, recording):
    replay(product, recording)
    product.ok("run")
    assert "cart.py" in product.only("fix").read_text()


def test_a_real_repeat_survives_while_the_transcript_lags(product):
    for number in range(2):
        product.hook({**PROMPT, "prompt_id": f"p{number}"})
    product.run(claude([prompt("Check the ferry")], "live"), product.home / "spool")
    assert product.prompts() == ["Check the ferry"] * 2


def test_input_is_utf_8_whatever_the_locale(product):
    product.hook({**PROMPT, "prompt": '「あ」を直す"ok"'}, PYTHONIOENCODING="cp932:surrogateescape", LC_ALL="C")
    product.ok("run")
    assert product.prompts() == ['「あ」を直す"ok"']


def test_secrets_and_ignored_content_never_reach_the_spool_and_settings_apply_at_once(product):
    marker = noise(24)

    def read(name):
        call = {"tool_name": "Read", "tool_input": {"file_path": name}, "tool_response": {"file": {"content": marker}}}
        product.hook({"hook_event_name": "PostToolUse", **call})

    product.hook({**PROMPT, "prompt": f"remember DB_PASSWORD={marker}"})
    read(".env")
    product.configure('ignore_paths = ["*.csv"]')
    read("fares.csv")
    product.configure(f'exclude_projects = ["{product.root}"]')
    read("notes.txt")
    assert (len(spooled(product)), product.holders_of(marker)) == (3, [])


def test_many_hooks_at_once_lose_nothing(product):
    with ThreadPoolExecutor(12) as pool:
        runs = [pool.submit(product.ok, "run") for _ in range(2)]
        list(pool.map(lambda n: product.hook({**PROMPT, "prompt": f"berth {n}"}), range(60)))
        assert [run.result().returncode for run in runs] == [0, 0]
    product.ok("run")
    assert len(set(product.prompts())) == 60


def wait_for_a_page(product):
    deadline = time.monotonic() + 60
    while not list(product.memory.glob("projects/*/sessions/*.md")):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    product.ok("run")  # waits for the detached one


@pytest.mark.slow
@pytest.mark.parametrize("events", [["SessionEnd", "SessionEnd"], ["SessionStart"]], ids=["repeated-ends", "no-end"])
def test_a_detached_run_consolidates_and_the_hook_does_not_wait_for_it(product, events):
    product.configure(run_at_end=True)
    product.hook(PROMPT)
    with (product.home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for event in events:
            product.hook({"hook_event_name": event})
        assert not product.memory.exists()
    wait_for_a_page(product)
    assert product.prompts() == ["Check the ferry"]


@pytest.mark.parametrize("fault", ["corrupt", "missing", "settings", "empty", "array", "flag", "client"])
def test_a_fault_gives_no_output_and_is_logged_for_doctor(product, fault):
    product.remember("Check the ferry twice.")
    if fault in ("corrupt", "missing"):
        product.lose_database()
    if fault == "corrupt":
        product.write("store/consolidator.sqlite3", "garbage" * 1000)
    if fault == "settings":
        product.configure("nonsense = 1")
    payload = {"empty": b"", "array": b"[1]"}.get(fault, PROMPT)
    assert product.hook(payload, "nobody" if fault == "client" else "claude-code", ["--nope"] * (fault == "flag")) == {}
    doctor = product.call("doctor", PATH="")
    assert (doctor.returncode, "problem  hook errors: 1 in 7 days" in doctor.stdout) == (1, True)
    assert len(spooled(product)) == (fault in ("corrupt", "missing"))
