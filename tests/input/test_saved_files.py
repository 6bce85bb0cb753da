"""Files as editors, shells and other programs save them."""

import json
from unicodedata import normalize

import pytest

from consolidator.errors import UserError
from consolidator.home.config import Home, load_config
from consolidator.text.times import parse_time
from tests.builders import CWD, FIXED_TEST, codex, jsonl, prompt, spool, tool
from tests.input.samples import FILES, Readers

SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "two-boms": lambda text: f"\ufeff{text}".encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-be"),
    "utf-16-big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-32-unmarked": lambda text: text.encode("utf-32-le"),
    "blank-lines": lambda text: f"\n{text}\n \n".encode(),
}
ENTRY = (
    "---\nname: tide\ntype: feedback\n---\n\nreminder: Check the café's tide table first.\nkeywords: ferry, harbour\n"
)


@pytest.mark.parametrize("name", FILES)
def test_each_format_reads_the_same_however_it_is_saved(product, name):
    readers, records = Readers(product), FILES[name][0]
    text = json.dumps(records[0], indent=2) if name == "opencode" else jsonl(records)
    clean = readers.file(text).observations
    assert clean
    assert [how for how, save in SAVINGS.items() if readers.file(save(text)).observations != clean] == []


def test_zeros_left_by_a_crash_cost_no_whole_record(product):
    data = bytes(4096) + jsonl(spool([prompt("one"), prompt("two")])).encode()
    assert [seen.text for seen in Readers(product).file(data).observations] == ["one", "two"]


def test_settings_read_the_same_however_they_are_saved(product):
    text = '# Réglages\nignore_paths = ["données/"]\n[coverage]\nmanaged = []\n'
    for how, save in SAVINGS.items():
        product.write("store/config.toml", save(text))
        assert load_config(Home.from_environment(product.env)).ignore_paths == ("données/",), how


def test_a_setting_in_a_legacy_encoding_is_refused_and_a_comment_is_not(product):
    home, text = Home.from_environment(product.env), '# Réglages\nignore_paths = ["data/"]\n[coverage]\nmanaged = []\n'
    product.write("store/config.toml", text.encode("cp1252"))
    assert load_config(home).ignore_paths == ("data/",)
    product.write("store/config.toml", text.replace("data", "données").encode("cp1252"))
    with pytest.raises(UserError, match="`ignore_paths` is not in UTF-8"):
        load_config(home)


@pytest.mark.parametrize(("written", "on_disk"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_privacy_settings_hold_for_either_form_of_an_accent(product, written, on_disk):
    product.configure(normalize(written, 'ignore_paths = ["données/"]\nexclude_projects = ["café"]'))
    readers = Readers(product)
    read = tool("Read", "the customers", file_path=normalize(on_disk, f"{CWD}/données/a.csv"))
    assert readers.file(spool([read])).observations[0].tool.output == "[content of an ignored path]"
    assert readers.privacy.excludes(normalize(on_disk, "/home/dev/café"))


@pytest.mark.parametrize("how", ["two-boms", "cr", "utf-16", "utf-16-big-endian", "utf-32"])
def test_a_memory_folder_is_read_by_the_hook_and_edited_in_its_own_style(product, how):
    save = SAVINGS[how]
    entry = product.write("notes/feedback_café.md", save(ENTRY))
    index = product.write("notes/MEMORY.md", save(normalize("NFD", "# Notes\n- [Tide](feedback_café.md)\nThe end\n")))
    product.ok("adopt", entry.parent, "--user", "--write")
    for path in (product.home / "config.toml", product.memory / ".consolidator/adopted.jsonl"):
        path.write_bytes(save(path.read_text("utf-8")))

    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "ferry harbour"})
    assert "café's tide table" in product.hook(payload.encode("utf-8-sig"))["additionalContext"]
    product.ok("retire", entry)
    assert index.read_bytes() == save("# Notes\nThe end\n")
    assert entry.read_bytes().startswith(save(ENTRY))


@pytest.mark.parametrize("indent", [None, 2])
def test_text_in_a_legacy_encoding_lands_with_a_warning(product, indent):
    text = json.dumps(spool([prompt("Open the café")])[0], ensure_ascii=False, indent=indent)
    assert "not UTF-8" in product.ok("run", product.write("in.json", text.encode("cp1252"))).stderr
    assert product.prompts() == ["Open the caf\ufffd"]


def test_a_document_with_a_slip_in_it_is_refused_with_the_place(product):
    text = json.dumps(spool([prompt("one")])[0], indent=2).replace('"v": 1,', '"v": 1,,')
    done = product.call("run", product.write("in.json", text))
    assert (done.returncode, "(line 2, column 10)" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-01 09:00:00",
        "2026-03-01T14:30:00+0530",
        "2026/3/1 9:00 UTC",
        "2026-03-01 09:00:00 +0000 UTC",
        "20260301T090000Z",
        "Sun, 01 Mar 2026 09:00:00 GMT",
        "1772355600",
        "1772355600000",
        1772355600.0,
    ],
)
def test_other_spellings_of_a_time(time):
    assert parse_time(time) == "2026-03-01T09:00:00.000Z"


def test_a_transcripts_unreadable_time_is_reported(product):
    reading = Readers(product).file([{**line, "timestamp": "01/03/2026"} for line in codex([prompt("one")])])
    assert [seen.text for seen in reading.observations] == ["one"]
    assert "times cannot be read" in reading.remark


@pytest.mark.parametrize("status", ["1.0", '"1"'])
def test_a_failure_stays_one_when_its_status_is_respelled(product, status):
    text = jsonl(codex(FIXED_TEST[:2])).replace('"exit_code": 1', f'"exit_code": {status}')
    call = Readers(product).file(text).observations[-1].tool
    assert (call.exit_code, call.status) == (1, "error")


def test_a_rule_pasted_with_no_break_spaces_is_found(product):
    product.session([prompt("No, don't use npm here, always use pnpm".replace(" ", "\xa0"))])
    assert product.states() == ["active"]
