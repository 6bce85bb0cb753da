"""Past each limit of `docs/input.md`, input is refused with its cause, in a process that has little memory."""

import json
import sys

import pytest

from consolidator.files import limits
from consolidator.upkeep.manifests import declared_in
from tests.builders import bash, claude, jsonl, prompt, spool
from tests.input.samples import Readers
from tests.product import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
CAP = 256 << 20
ENTRY = "reminder: Check the tide table first.\nkeywords: ferry, harbour\n"


def capped(module="consolidator"):
    cap = f"import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, ({CAP}, {CAP}))"
    return "-c", f"{cap}; runpy.run_module('{module}', run_name='__main__')"


def swell(path, ending=""):
    """Past the cap, by a hole that takes no disk."""
    with path.open("r+b") as file:
        file.seek(CAP + 1)
        file.write(f"\n{ending}".encode())
    return path


def test_the_manual_states_each_limit():
    table = (ROOT / "docs/input.md").read_text("utf-8").partition("## Limits")[2]
    sizes = [limits.MAX_LINE_BYTES, limits.MAX_PAYLOAD_BYTES, *limits.MAX_FILE_BYTES.values()]
    figures = [
        *(f"| {size >> 20} MiB" for size in sizes),
        f"{limits.MAX_CONTAINERS:,}",
        f"{limits.MAX_KEY_PARTS} parts",
    ]
    assert [figure for figure in figures if figure not in table] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["in.jsonl", "store/spool/in.json"])
def test_a_huge_deep_or_crowded_line_costs_no_other(product, name):
    first, last = spool([prompt("one"), prompt("two")])
    deep, crowded = '{"a":' * 100_000 + "1" + "}" * 100_000, '{"a":[' + "[]," * 5_000_000 + "1]}"
    path = swell(product.write(name, [first]), f"{deep}\n{crowded}\n{jsonl([last])}")
    said = product.ok("run", path, launcher=capped()).stderr
    assert product.prompts() == ["one", "two"]
    assert ":2: the line is over the limit of 16 MiB" in said
    assert ":3: the JSON is nested too deeply" in said
    assert ":4: the line has over 1,000,000 opening brackets" in said


def test_a_huge_or_deep_document_is_refused_with_its_cause(product):
    paths = [swell(product.write("huge.json", '{\n"info": ')), product.write("deep.json", "[\n" * 100_000)]
    done = product.call("run", *paths, launcher=capped())
    assert done.returncode == 1
    assert "the document is over the limit of 16 MiB" in done.stderr
    assert "nested too deeply" in done.stderr


def test_no_depth_near_the_parsers_own_limit_stops_a_file(product):
    readers, outcomes = Readers(product), set()
    text = jsonl(claude([prompt("one"), bash("@@")])[:2])
    for depth in range(sys.getrecursionlimit() - 120, sys.getrecursionlimit(), 1):
        reading = readers.file(text.replace('"@@"', "[" * depth + "]" * depth))
        outcomes.add((reading.observations[0].text, len(reading.observations) + len(reading.bad_lines)))
    assert outcomes == {("one", 2)}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: " " * (CAP // 2), "over the limit of 32 MiB"),
        (lambda: "[" * 100_000, "nested too deeply"),
        (lambda: "[" + "[]," * 5_000_000, "opening brackets"),
    ],
    ids=["huge", "deep", "crowded"],
)
def test_a_hook_logs_an_outsize_payload_and_lets_the_client_go_on(product, make, cause):
    assert product.ok("claude-code", keys=make(), launcher=capped("consolidator.hooks")).stdout == ""
    assert cause in product.hook_errors()


def test_a_hook_takes_a_large_payload(product):
    payload = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": "make"}
    payload["tool_response"] = "compiling a.c\n" * 2_000_000 + "all done"
    product.ok("claude-code", keys=json.dumps(payload), launcher=capped("consolidator.hooks"))
    assert product.hook_errors() == ""
    assert product.holders_of("all done")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["feedback_huge.md", "MEMORY.md"])
@pytest.mark.parametrize("folder", ["notes", "store/memory/user"])
def test_a_huge_note_is_named_and_passed_over(product, folder, name):
    entry = product.write(f"{folder}/feedback_tide.md", ENTRY)
    huge = swell(product.write(f"{folder}/{name}", ENTRY))
    if folder == "notes":
        product.ok("adopt", entry.parent, "--user", "--write", launcher=capped())
    session = product.write("in.jsonl", spool([prompt("From now on, in all projects, always use pnpm, never npm.")]))

    said = product.ok("run", session, launcher=capped()).stderr
    assert f"{huge} is passed over: it is over the limit of 4 MiB" in said
    assert str(entry) in product.ok("search", "tide", "--json", launcher=capped()).stdout
    checked = product.call("check", launcher=capped())
    assert checked.returncode == 1
    assert "4 MiB" in checked.stdout
    assert len(product.notes("session")) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "over the limit of 1 MiB"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("a." * 100_000 + "a = 1", "parts"),
    ],
    ids=["huge", "deep", "long-key"],
)
def test_an_outsize_configuration_is_an_error_that_names_it(product, text, cause):
    path = product.write("store/config.toml", text) if text else swell(product.home / "config.toml")
    done = product.call("status", launcher=capped())
    assert done.returncode == 1
    assert cause in done.stderr
    assert str(path) in done.stderr
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "hello"})
    product.ok("claude-code", keys=payload, launcher=capped("consolidator.hooks"))
    assert cause in product.hook_errors()


def test_a_manifest_with_an_endless_key_says_nothing():
    assert declared_in("pyproject.toml", "a." * 200 + "a = 1") is None
