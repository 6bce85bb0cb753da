"""A secret of no known shape is found by what the text says about it."""

import json

import pytest

from consolidator.notes.markdown import code, escape, quoted
from consolidator.privacy.clip import clean
from consolidator.redact import REDACTED, find_secrets, redact
from tests.builders import bash, claude, codex, prompt, reply, spool
from tests.compressed import stored_bytes
from tests.fake_secrets import noise
from tests.privacy.named_forms import LOOK_ALIKES, named_secrets
from tests.scripted_model import ScriptedModel

PAIRS = named_secrets()
SECRET = "Kv" + noise(12, seed=5)
PRINTERS = [
    "gh auth token", "echo $DB_PASSWORD", 'echo "token: ${API_TOKEN}"', "printenv X_TOKEN", "echo $env:API_KEY",
    "cd api && op read op://work/db/password", "vault kv get -field=url secret/db", "pass show work/db | head -1",
    "aws secretsmanager get-secret-value --secret-id db --output text", "gcloud auth print-access-token",
    "kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d", "security find-generic-password -s db -w",
    "docker exec db printenv POSTGRES_PASSWORD", "ssh web 'echo $API_KEY'", 'echo "$(gh auth token)"',
    "cat /run/secrets/db", "heroku config:get STRIPE_KEY", "terraform output -raw db_password",
    "python3 -c 'import os; print(os.environ[\"API_TOKEN\"])'", "env | grep TOKEN | cut -d= -f2",
    "gh auth token 2>/dev/null", "echo $API_KEY && make test",
]  # fmt: skip
SILENT = [
    "echo $HOME", "echo $PWD", "echo ${#API_TOKEN}", "echo ${API_TOKEN:+set}", "GH_TOKEN=$(gh auth token) gh pr list",
    "gh auth token | docker login --password-stdin", "git commit -m 'Use gh auth token'", "cat src/token.py",
    "kubectl get secrets", "printenv TOKEN_FILE", "gh auth status", "grep -r token src", "cat package.json | jq .name",
]  # fmt: skip


def test_a_named_value_is_redacted_once_and_for_all():
    assert [text for text, secret in PAIRS if secret in redact(text)] == []
    assert [text for text, _ in PAIRS if find_secrets(redact(text))] == []


def test_look_alikes_stay_as_typed():
    assert [redact(text) for text in LOOK_ALIKES if redact(text) != text] == []


def test_the_gate_finds_nothing_in_what_a_note_makes_of_redacted_text():
    texts = [*LOOK_ALIKES, *(text for text, _ in PAIRS)]
    assert [form(text) for text in texts for form in (escape, quoted, code) if find_secrets(form(text))] == []


@pytest.mark.parametrize("join", ["\n", "\r\n  ", "\\\n", '" + "', "' +\n    '", '"\n    "', '" . "'])
@pytest.mark.parametrize(("opening", "cut"), [("gh" + "p_", 24), ("gh" + "p_", 4), ("API_KEY=", 20)])
def test_both_halves_of_a_split_key_are_redacted(join, opening, cut):
    key, quote = noise(40, seed=3), next((mark for mark in "\"'" if mark in join), "")
    name, equals, prefix = opening.rpartition("=")
    redacted = redact(f"{name}{equals}{quote}{prefix}{key[:cut]}{join}{key[cut:]}{quote}\nthanks")
    assert key[:4] not in redacted and key[-8:] not in redacted
    assert redacted.endswith("\nthanks")


def test_a_value_is_found_when_its_name_is_cut_away():
    for lines in range(20, 60):
        assert SECRET not in clean("top\n" * 200 + f"Password:\n{SECRET}\n" + "end\n" * lines, 400)


def test_none_reaches_the_home_from_a_hook_or_a_transcript(product):
    texts = ["\n\n".join(text for text, _ in PAIRS[at : at + 10]) for at in range(0, len(PAIRS), 10)]
    events = [event for text in texts for event in (prompt(text), bash("./show", text, 1), reply(text))]
    product.context("UserPromptSubmit", prompt="\n\n".join(texts))
    assert [text for text, secret in PAIRS if product.holders_of(secret, history=False)] == []
    assert product.run(claude(events), codex(events))["refused"] == []
    stored = b"".join(stored_bytes(path) for path in product.home.rglob("*") if path.is_file())
    assert len(product.notes("session")) == 2
    assert [text for text, secret in PAIRS if secret.encode() in stored] == []


def outputs(product):
    rows = product.sql("SELECT * FROM observations WHERE kind = 'tool' ORDER BY id")
    return [str(row) for row in rows]


@pytest.mark.parametrize("records", [spool, claude, codex])
def test_what_a_command_is_run_to_print_is_redacted(product, records):
    product.run(records([bash(command, "marzipan\n") for command in PRINTERS + SILENT]))
    kept = [command for command, row in zip(PRINTERS + SILENT, outputs(product), strict=True) if "marzipan" in row]
    assert kept == SILENT


def test_a_hook_redacts_what_is_printed_and_keeps_errors_and_other_output(product):
    for command, output in [
        ("gh auth token", SECRET),
        ("gh auth token", "no oauth token found for github.com"),
        ("echo $API_KEY; make test", f"{SECRET}\n3 tests failed in cart"),
    ]:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": output}}
        product.context("PostToolUse", **call)
    spooled = [json.loads(path.read_text())["tool"]["output"] for path in sorted(product.home.glob("spool/*"))]
    assert spooled == [REDACTED, "no oauth token found for github.com", f"{REDACTED}\n3 tests failed in cart"]


def test_what_was_stored_unredacted_reaches_no_model_or_page_and_blocks_no_page(product):
    product.session([prompt("Retry"), reply("Done.")])
    product.sql("UPDATE observations SET text = ? WHERE kind = 'prompt'", f"I changed the password to {SECRET}, retry")
    model = ScriptedModel(product)
    model.configure(jobs=["draft", "summary"])
    assert product.run(spool([prompt("No, never deploy on Fridays")], day="2026-03-02"))["refused"] == []
    model.run()
    model.shutdown()

    asked = json.dumps([request.body for request in model.asked])
    assert "changed the password" in asked and SECRET not in asked
    assert "changed the password" in product.only("session").read_text()
    assert SECRET.lower() not in str(product.files()).lower()


def test_an_entry_that_was_stored_with_a_secret_can_be_retired_and_brought_back(product):
    entry = product.remember("Log in to staging with the usual account.")
    for path in (entry, entry.with_name("MEMORY.md")):
        path.write_text(path.read_text().replace("the usual account", f"pw: {SECRET}"))
    product.ok("retire", entry)
    product.ok("undo")
    assert product.states() == ["active"]
    assert "secret" in product.refusals("remember", f"Deploy with pw: {SECRET}.", "--keywords", "deploy")
