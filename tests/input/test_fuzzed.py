"""Seeded properties of each parser. `FUZZ_EXAMPLES=20000 pytest tests/input/test_fuzzed.py` searches for longer."""

import json
import os
import shlex
from datetime import datetime
from pathlib import Path

import apsw
import msgspec
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from consolidator.extract.extractor import extract_session
from consolidator.files import quickjson
from consolidator.files.text import decode, encode
from consolidator.llm.jobs import schemas
from consolidator.model import Session
from consolidator.notes import frontmatter, memory_index
from consolidator.notes.parse import parse_note
from consolidator.observations import Observation
from consolidator.search.query import terms_of
from consolidator.text.times import parse_time
from consolidator.tool_calls.shell import join_words, split_commands
from consolidator.upkeep.manifests import declared_in
from tests.builders import bash, jsonl, prompt, reply, spool
from tests.input.samples import FILES, PAYLOADS, Readers, changed, fields_of

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)), suppress_health_check=list(HealthCheck))
INDEX = Path("/memory/MEMORY.md")
ODD = ["\ud83d", "\udce9", "\0", "\x1b[1m", "\r", "\n", " ", "\t", "\xa0", "\u2028", "İ", "²", "港", "あ", "é"]
SHELL = """' " \\ $( ) ` ; && | > >> < <<EOF EOF 2>&1 # = * - -- -c -m cat .env cd git commit sudo docker exec uv run
npm install pip pytest bash make sed rm mv / a.py""".split()  # noqa: SIM905
MARKDOWN = [
    *("---\n", "name: ", "description: ", "type: feedback\n", "metadata:\n", "  ", "reminder: ", "keywords: "),
    *("id: x\n", "entities: ", "[", "]", "(", ")", '"', "'", "\\", '"\\ud83d"', '"\\u0000"', ",", "- ", "> ", "|"),
    *("#", "```", "a", "2026-03-01", "<!-- session: %ff -->", "[A](a.md)", "[B](b.md)", "[N](%00.md)"),
    *("[C](a.md) ", "## Feedback\n"),
]
PROSE = (
    "No, always never use instead of because let's go with remember don't ください 必ず 。 . ? ! ` ``` > <private> pnpm"
)


def soup(*pieces):
    return st.lists(st.sampled_from([*pieces, *ODD]), max_size=25).map("".join)


def spaced(words):
    return soup(*words, *(f" {word} " for word in words))


LEAVES = st.sampled_from([None, True, 0, -1, 1.5, 10**30, 10**400, float("nan"), float("inf"), "", "/", "~/", "user"])
VALUES = st.recursive(
    LEAVES | soup("a", "/", "cd ", "*** Begin Patch\n", "*** Add File: "),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "content", "command", "id", "\ud83d"]), inner, max_size=3)
    ),
    max_leaves=5,
)


def assert_storable(reading):
    """What was read goes to a worker's parent and into the ledger as JSON, and on to extraction."""
    observations = msgspec.json.decode(msgspec.json.encode(reading.observations), type=list[Observation])
    assert all(parse_time(seen.time) == seen.time and seen.key for seen in observations)
    assert b"\\u0000" not in msgspec.json.encode([seen.text for seen in observations])
    msgspec.json.encode([reading.cursor, reading.sessions, reading.problems, reading.unknown_types])
    msgspec.json.encode(extract_session(Session("s", "agent"), observations))


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_any_value_in_any_field_of_a_file_gives_observations_that_can_be_stored(product, name):
    readers, fields = Readers(product), fields_of(FILES[name])

    @fuzz
    @given(st.sampled_from(range(len(fields))), VALUES, st.booleans())
    def check(number, value, ends_there):
        records, path, _ = fields[number]
        assert_storable(readers.file(changed(records, path, value)[: path[0] + 1 if ends_there else None]))

    check()


def test_a_damaged_line_costs_no_other(product):
    readers, lines = (
        Readers(product),
        jsonl(spool([prompt("one"), prompt("two"), prompt("three")])).encode().split(b"\n"),
    )

    @fuzz
    @given(st.integers(0, 1), st.integers(0, 150), st.integers(0, 9), st.binary(max_size=6))
    def check(line, start, length, noise):
        damaged = lines[line][:start] + noise + lines[line][start + length :]
        assume(b"\0" not in damaged[:2])  # that is how UTF-16 and UTF-32 begin
        reading = readers.file(b"\n".join([*lines[:line], damaged, *lines[line + 1 :]]))
        assert {"one", "two", "three"} - {seen.text for seen in reading.observations} <= {["one", "two"][line]}
        assert_storable(reading)

    check()


@pytest.mark.slow
@pytest.mark.parametrize("client", PAYLOADS)
def test_any_value_in_any_field_of_a_hook_payload_spools_good_records(product, client):
    readers, fields = Readers(product), fields_of([[payload] for payload in PAYLOADS[client]])
    assert any(readers.payload(client, payload) for payload in PAYLOADS[client])

    @fuzz
    @given(st.sampled_from([at for at, (_, path, _) in enumerate(fields) if len(path) > 1]), VALUES)
    def check(number, value):
        payloads, path, _ = fields[number]
        reading = readers.file(readers.payload(client, changed(payloads, path, value)[0]))
        assert reading.problems == []
        assert_storable(reading)

    check()


def test_any_command_output_and_prompt_is_extracted(product):
    readers = Readers(product)

    @fuzz
    @given(spaced(SHELL), spaced(["Error:", "FAILED", "1 failed", "a.py:1:", "+++ ", "==> "]), spaced(PROSE.split()))
    def check(command, output, said):
        events = [prompt(said), bash(command, output, 1), reply(said), bash(command, output), prompt(said)]
        reading = readers.file(spool(events))
        assert reading.problems == []
        assert_storable(reading)

    check()


@fuzz
@given(st.lists(spaced(SHELL), min_size=1, max_size=4))
@example(["find", "#1", "\\"])
def test_quoted_words_are_split_as_they_were_joined(words):
    assert [command.words for command in split_commands(" ".join(map(shlex.quote, words)))] == [words]
    # A backslash inside a word is left bare, so that Windows paths stay readable.
    plain = [word.replace("\\", "") + ("\\" if word.endswith("\\") else "") for word in words]
    assert [command.words for command in split_commands(join_words(plain))] == [plain]


@fuzz
@given(soup(*MARKDOWN), soup(*MARKDOWN))
def test_any_note_is_read_whole_and_can_be_stored(head, body):
    text = f"---\n{head}\n---\n{body}"
    document, note = frontmatter.parse(text), parse_note(INDEX.with_name("feedback_a.md"), "", text)
    assert document.head + document.body == text
    assert msgspec.json.encode(note, enc_hook=str)


@fuzz
@given(soup(*MARKDOWN))
@example("# Notes\n```\nnever closed\n")
def test_an_edit_of_the_index_changes_only_its_entry(text):
    new, old = INDEX.with_name("new.md"), INDEX.with_name("a.md")
    added = memory_index.with_line(text, "- [New](new.md)")
    assert memory_index.is_listed(new, added, INDEX)
    assert memory_index.listed(added, INDEX) - {new} == memory_index.listed(text, INDEX)
    assert memory_index.listed(memory_index.without_entry(text, old, INDEX)[0], INDEX) == memory_index.listed(
        text, INDEX
    ) - {old}


@fuzz
@given(soup("a", "\r\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp932"]))
def test_a_file_is_written_back_byte_for_byte(text, encoding):
    data = f"# {text}".replace("\0", "").encode(encoding, "replace")
    assert encode(decode(data), data) == data


def test_any_query_is_valid_for_the_index():
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('ferry')")

    @fuzz
    @given(
        spaced([*"\"'*^:()-+_{}.", "NOT", "NEAR", "OR", "C++", "ｶﾞ", "を", "ー", "postgres", "camelCase"]) | st.text()
    )
    def check(query):
        match = " OR ".join(term.match for term in terms_of(f"ferry {query}"))
        assert db.execute("SELECT count(*) FROM notes(?)", (match,)).get == 1

    check()


@fuzz
@given(
    st.sampled_from(
        ["package.json", "pyproject.toml", "go.mod", "Gemfile", "setup.py", "Makefile", "requirements.txt"]
    ),
    st.builds(lambda value: json.dumps({"dependencies": value, "scripts": value}), VALUES)
    | soup("[project]\n", "dependencies", " = ", "[", "]", "{", "}", '"a"', "a", ":", "gem ", "require a/b v", "."),
)
@example("package.json", '{"dependencies": {"\\ud83d": "1"}}')
def test_any_manifest_gives_names_that_can_be_stored_or_nothing(name, text):
    found = declared_in(name, decode(text.encode(errors="replace")))
    assert found is None or msgspec.json.encode(found)


@fuzz
@given(st.data())
def test_any_model_reply_is_taken_or_called_malformed(data):
    good = {"entries": [{"quote": "q", "reminder": "r", "keywords": ["k"]}], "repeats": [], "decisions": []}
    records, path, _ = data.draw(st.sampled_from(fields_of([[good]])))
    text = json.dumps(changed(records, path, data.draw(VALUES))[0], ensure_ascii=data.draw(st.booleans()))
    try:
        outcome = schemas.parse(text[: data.draw(st.none() | st.integers(0, 99))], schemas.Lessons)
    except schemas.MalformedError as error:
        outcome = str(error)
    assert msgspec.json.encode(outcome)


@fuzz
@given(VALUES.filter(lambda value: "NaN" not in json.dumps(value) and "Infinity" not in json.dumps(value)))
def test_the_hooks_json_agrees_with_the_standard_one(value):
    assert json.loads(quickjson.dumps(value)) == quickjson.loads(json.dumps(value)) == json.loads(json.dumps(value))


@fuzz
@given(
    LEAVES | st.floats() | soup("2026-03-01", "0001-01-01", "T", "09:00", ":00", ".000", "Z", "+09:00", "1772355600")
)
@example("2026-W09-7T09:00:00.000Z")
def test_a_time_is_in_the_one_sortable_form_or_is_refused(value):
    time = parse_time(value)
    assert time is None or datetime.fromisoformat(time).isoformat(timespec="milliseconds") == time[:-1] + "+00:00"
