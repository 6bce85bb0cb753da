import json

import jsonschema
import pytest

from consolidator.clients.registry import private_patterns
from consolidator.errors import BadRecordError
from consolidator.home.config import Config, Home
from consolidator.ingest.spool import SpoolReader
from consolidator.privacy.policy import Privacy
from tests.builders import FIXED_TEST, jsonl, prompt, spool, tool
from tests.product import ROOT

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "spool_schema/record.schema.json").read_text()))
EXAMPLES = ROOT / "spool_schema/examples"
RECORDS = [
    json.loads((EXAMPLES / "prompt.json").read_text("utf-8")),
    *map(json.loads, (EXAMPLES / "session.jsonl").read_text("utf-8").splitlines()),
]
VALUES = [None, "", "x", 1, 1.0, 2, True, [], {}, "prompt", "tool", "queued", "2026-03-01T09:00:00Z"]


def variations(record):
    for name in [*SCHEMA.schema["properties"], "tool", "surplus"]:
        yield {key: value for key, value in record.items() if key != name}
        yield from ({**record, name: value} for value in VALUES)
    if "tool" in record:
        for name in ("name", "input", "output", "exit_code"):
            yield from ({**record, "tool": {**record["tool"], name: value}} for value in VALUES)


def test_schema_and_reader_agree(tmp_path):
    privacy = Privacy(Home.from_environment({"HOME": str(tmp_path)}), Config(), private_patterns())

    def is_read(record):
        try:
            list(SpoolReader(privacy, {}).read(record))
        except BadRecordError:
            return False
        return True

    SCHEMA.check_schema(SCHEMA.schema)
    assert all(map(SCHEMA.is_valid, RECORDS))
    cases = [case for record in RECORDS for case in variations(record)]
    assert [case for case in cases if is_read(case) != SCHEMA.is_valid(case)] == []
    assert {is_read(case) for case in cases} == {True, False}


def test_the_examples_land(product):
    report = product.run(EXAMPLES)
    assert sum(report["observations"].values()) == len(RECORDS)
    assert {note["project"] for note in product.notes()} == {"example.com/acme/shop"}


def test_a_bad_line_is_reported_and_the_rest_lands(product):
    first, second, third = spool([prompt("one"), prompt("two"), prompt("three")])
    text = jsonl([first]) + "{oops\n\n[1]\n" + jsonl([{**second, "time": "noon"}, third])
    path = product.write("in.jsonl", text)
    done = product.ok("run", path)
    assert product.prompts() == ["one", "three"]
    assert "3 bad lines" in done.stderr
    assert f"{path}:2: not valid JSON" in done.stderr
    assert f"{path}:5: `time` is not" in done.stderr
    assert path.read_text() == text


def test_the_own_spool_is_emptied_and_a_bad_file_is_set_aside(product):
    product.write("store/spool/1.json", json.dumps(spool([prompt("Tidy the cart")])[0]))
    product.write("store/spool/2.json", '{"v": 1, "text": "half a rec')
    product.write("store/spool/.3.tmp", "still being written")
    report = product.json("run")
    assert product.prompts() == ["Tidy the cart"]
    assert report["bad_line_count"] == 1
    assert [path.name for path in (product.home / "spool").iterdir()] == [".3.tmp"]
    assert "half a rec" in (product.home / "rejected/2.json").read_text()


def test_a_late_event_with_an_earlier_name_is_not_skipped(product):
    early, late = spool([prompt("slow hook"), prompt("quick hook")])
    product.write("store/spool/b.json", [late])
    product.ok("run")
    product.write("store/spool/a.json", [early])
    product.ok("run")
    assert product.prompts() == ["slow hook", "quick hook"]


def test_identity_is_per_event(product):
    base = {**spool([prompt("yes")])[0], "id": None}
    records = [
        base,
        base,
        {**base, "text": "no"},
        {**base, "id": "same", "text": "a"},
        {**base, "id": "same", "text": "b"},
    ]
    product.run(records)
    product.run([*records, records[-1]])
    assert product.prompts() == ["yes", "yes", "no", "a", "b"]


def test_any_shape_of_output_yields_its_text_and_empty_ones_are_counted(product):
    outputs = [{"stdout": "3 sailings"}, "3 sailings", [{"type": "text", "text": "3 sailings"}], {"unheard_of": 1}]
    product.session([tool("Bash", output, command="./count") for output in outputs])
    stored = [text for (text,) in product.sql("SELECT tool ->> 'output' FROM observations")]
    assert stored == ["3 sailings"] * 3 + [""]
    assert product.json("status")["empty_share"] == 0.25


RECORDS_TO_SAVE = spool([prompt("送料を直して"), *FIXED_TEST])
CLEAN = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS_TO_SAVE)


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("2026-03-01T09", "2026/3/1 18").replace(".000Z", "+09:00").encode(),
        json.dumps(RECORDS_TO_SAVE, indent=2).encode(),
    ],
    ids=["bom", "utf-16", "crlf", "no-final-newline", "other-times", "indented-array"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(product, other, content):
    product.run(product.write("in.txt", content))
    other.run(other.write("in.jsonl", CLEAN))
    assert product.files() == other.files()
