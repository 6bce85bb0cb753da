import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidator.privacy.clip import clean
from consolidator.redact import find_secrets, redact
from tests.builders import CWD, bash, claude, codex, jsonl, prompt, reply, spool, tool
from tests.fake_secrets import fake_secrets, noise

MARKER = noise(24, seed=99)


@pytest.mark.parametrize(("text", "secret"), fake_secrets(), ids=range(len(fake_secrets())))
def test_each_shape_is_redacted_once_and_for_all(text, secret):
    redacted = redact(text)
    assert secret not in redacted
    assert find_secrets(redacted) == []


@pytest.mark.parametrize(
    "text",
    [
        "token: string",
        "API_TOKEN='[RED…",
        "sk-learn-pipeline-for-2026-sales-reports",
        "TOKEN_FILE=secrets.txt",
        '["API_TOKEN", "DB_PASSWORD"]',
        "max_tokens=4096",
        "password = request.form.get('password')",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=$API_KEY",
        "sorted(rows, key=lambda row: row.id)",
        "the password is wrong",
        "task-runner-configuration-for-the-desk-2000",
        "https://example.com:8080/a@b",
        "ssh://git@example.com/acme/shop.git",
        "--- PASS: TestCheckout (0.01s)",
        "commit 1a2b3c4d5e6f1a2b3c4d5e6f1a2b3c4d5e6f1a2b",
    ],
)
def test_ordinary_code_and_prose_are_left_alone(text):
    assert redact(text) == text


@given(
    st.integers(0, 900), st.integers(0, 900), st.sampled_from([" ", "\n"]), st.sampled_from(["head", "ends", "errors"])
)
def test_no_part_of_a_secret_survives_a_cut(before, after, filler, keep):
    text = f"x{filler}" * before + f"Error DB_PASSWORD={MARKER}" + f"{filler}y" * after
    cleaned = clean(text, 400, keep)
    assert MARKER[:6] not in cleaned
    assert MARKER[-6:] not in cleaned


def test_secrets_reach_no_file_of_the_home(product):
    texts, secrets = zip(*fake_secrets(), strict=True)
    events = [event for text in texts for event in (prompt(text), bash(f"run {text}", text, 1), reply(text))]
    events.append(tool("mcp__db__connect", options={"password": MARKER}))
    unanswered = claude([bash(f"DB_PASSWORD={MARKER} ./migrate")], session="waiting")[:1]
    queued = claude([{"type": "queue-operation", "operation": "enqueue", "content": f"DB_PASSWORD={MARKER}"}])
    report = product.run(spool(events), claude(events, "c2"), codex(events[:-1]), unanswered, queued)
    product.write("store/spool/bad.json", f'{{"text": "DB_PASSWORD={MARKER}", ')
    product.ok("run")

    assert report["refused"] == []
    assert len(product.notes("session")) == 4
    assert product.holders_of("REDACTED")
    assert [secret for secret in (*secrets, MARKER) if product.holders_of(secret)] == []


@pytest.mark.parametrize(
    "event",
    [
        tool("Read", MARKER, file_path=f"{CWD}/.env"),
        tool("Read", MARKER, file_path="/home/dev/.ssh/config"),
        tool("Read", MARKER, file_path=f"{CWD}/memory/feedback_fares.md"),
        tool("Read", MARKER, file_path="/home/dev/.claude/projects/-home-dev-shop/memory/notes.txt"),
        tool("Write", file_path=f"{CWD}/api/.env.local", content=MARKER),
        tool("Edit", file_path=f"{CWD}/certs/server.pem", old_string=MARKER, new_string=MARKER),
        tool("Grep", f"app.py:1:import os\n.env:2:COLOUR={MARKER}", pattern="o"),
        tool("apply_patch", command=f"*** Begin Patch\n*** Add File: .env\n+COLOUR={MARKER}\n*** End Patch"),
        bash("cat memory/feedback_fares.md", MARKER),
        bash("cd api && head -n 3 <.env.production", MARKER),
        bash("cd ~/.aws && cat config", MARKER),
        bash("git show HEAD:.env", MARKER),
        bash("python -c \"print(open('.env').read())\"", MARKER),
        bash("bash -c 'cat .env*'", MARKER),
        bash(f"echo COLOUR={MARKER} >> .env"),
        bash(f"cat > .env <<EOF\nCOLOUR={MARKER}\nEOF"),
        bash("grep -rn COLOUR .", f"./.env:1:COLOUR={MARKER}"),
        bash(f"echo COLOUR={MARKER} | sudo tee -a .env"),
        bash(f"sudo sed -i s/a/{MARKER}/ .env"),
        bash(f'bash -c "echo COLOUR={MARKER} >> .env"'),
        bash("ls .env* | xargs cat", MARKER),
        bash("cat .*", MARKER),
        bash('echo "$(cat .env)"', MARKER),
        bash("source .env && printenv", MARKER),
        bash("python - 2>/dev/null <<X\nprint(open('.env').read())\nX", MARKER),
        bash("head $FILES", f"==> a.txt <==\nhello\n==> config/prod.env <==\n{MARKER}"),
        bash("grep -r -A1 A .", f"./.env:A=1\n./.env-B={MARKER}"),
        bash("rg --heading A", f"a.py\n1:A\n\n.env\n1:A={MARKER}"),
        bash("diff -ru a b", f"--- a/.env\t2026\n+++ b/.env\t2026\n+A={MARKER}"),
        bash("git diff", f"\x1b[1mdiff --git i/my app/.env w/my app/.env\x1b[m\n+A={MARKER}"),
        tool("read_file", MARKER, target_file=".env"),
        bash("git diff", f"diff --git a/.env b/.env\n+COLOUR={MARKER}\n"),
        prompt(f"Deploy it <private>as {MARKER}</private> now"),
        prompt(f"Deploy it <PRIVATE>\n{MARKER}, never closed"),
    ],
    ids=lambda event: json.dumps(event).replace(MARKER, "M")[20:80],
)
def test_ignored_and_private_content_is_dropped(product, event):
    assert sum(product.session([event])["observations"].values()) == 1
    assert product.holders_of(MARKER) == []


def test_the_result_of_an_ignored_read_is_dropped_when_it_arrives_in_a_later_run(product):
    lines = claude([prompt("Show the settings"), bash("sed -n p .env", MARKER)])
    path = product.write("t.jsonl", lines[:2])
    product.run(path)
    path.write_text(jsonl(lines))
    assert product.run(path)["observations"] == {"tool": 1}
    assert product.holders_of(MARKER) == []


@pytest.mark.parametrize("command", ["source .env && pytest", "sed -i 's/item.key/item.id/' list.tsx"])
def test_a_command_that_shows_nothing_ignored_is_kept(product, command):
    product.session([bash(command, "harmless-output")])
    assert product.holders_of("harmless-output")


def test_a_bad_spool_line_is_kept_without_ignored_content_and_goes_with_its_session(product):
    good, read, other = spool([prompt("hello"), tool("Read", MARKER, file_path=".env"), prompt("zanzibar")])
    product.write("store/spool/a.json", [good, {**read, "time": "noon"}, {**other, "time": "noon"}])
    product.ok("run")
    assert (product.holders_of(MARKER), product.holders_of("zanzibar")) == ([], ["a.json"])
    product.ok("forget", "--session", "s1")
    assert product.holders_of("zanzibar") == []


def test_exclusion_by_url_reaches_a_client_that_recorded_only_the_folder(product):
    product.configure('exclude_projects = ["example.com/acme/shop"]')
    product.run(claude([prompt(MARKER)]), codex([prompt(MARKER)], url="https://example.com/acme/shop"))
    product.run(claude([prompt(MARKER)], "later"))
    assert product.holders_of(MARKER) == []


@pytest.mark.parametrize(
    "path",
    [
        ".claude/.credentials.json",
        ".claude/agent-memory/notes.txt",
        ".claude/projects/shop/memory/notes.txt",
        ".codex/auth.json",
        ".codex/memories/notes.txt",
        ".gemini/oauth_creds.json",
        ".local/share/opencode/auth.json",
        ".pi/agent/auth.json",
    ],
)
def test_any_clients_credentials_and_memory_are_ignored_by_runs_and_hooks(product, path):
    file = str(product.root / path)
    product.session([tool("Read", MARKER, file_path=file)])
    read = {"tool_name": "Read", "tool_input": {"file_path": file}, "tool_response": MARKER}
    product.hook({"hook_event_name": "PostToolUse", **read})
    assert len(list(product.home.glob("spool/*"))) == 1
    assert product.holders_of(MARKER) == []


def test_the_store_itself_is_ignored(product):
    product.session([bash(f"cat {product.home}/notes.txt", MARKER)])
    assert product.holders_of(MARKER) == []


def test_ignore_paths_adds_to_the_defaults_and_can_take_one_back(product):
    product.configure('ignore_paths = ["/customers/", "!.env.example"]')
    names = ["customers/list.csv", ".env", ".env.example", "src/customers/view.py"]
    product.session([tool("Read", f"content-{at}", file_path=f"{CWD}/{name}") for at, name in enumerate(names)])
    assert [bool(product.holders_of(f"content-{at}")) for at in range(4)] == [False, False, True, True]


@pytest.mark.parametrize(
    "entry", ["client", "/home/dev/client", "example.com/acme/client", "git@example.com:acme/client.git"]
)
def test_an_excluded_project_leaves_nothing_until_it_is_allowed(product, entry):
    product.configure(f'exclude_projects = ["{entry}"]')
    lines = codex(
        [prompt("Plan the merger"), prompt(MARKER)], cwd="/home/dev/client", url="https://example.com/acme/client"
    )
    path = product.write("client.jsonl", lines[:3])
    product.run(path, spool([prompt("Plan the sale")]))
    path.write_text(jsonl(lines))
    product.run(path)
    assert product.prompts() == ["Plan the sale"]
    assert product.holders_of(MARKER) == []

    product.configure()
    product.run(path)
    assert MARKER in product.prompts()
