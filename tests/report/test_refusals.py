import fcntl
import sqlite3
from contextlib import closing

from consolidator.model import Refusal
from tests.builders import FIXED_TEST, prompt, spool
from tests.earlier_schema import go_back_to_schema
from tests.fake_secrets import noise
from tests.mcp_client import connected
from tests.product import in_process
from tests.scripted_model import entry, lessons

VAGUE = ("remember", "Moor twice.", "--keywords", "file")


def kept(product, *fields):
    return [tuple(refused[field] for field in fields) for refused in product.json("report")["refusals"]]


def denied(product, content, name="feedback_moor.md"):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(product.memory / "user" / name), "content": content}}
    return product.hook({"hook_event_name": "PreToolUse", **call})["permissionDecisionReason"]


def test_a_refused_ruling_is_kept_counts_up_and_changes_no_note(product):
    product.remember("Never sail at night.")
    before = product.files(), product.git("log", "--oneline")
    for _ in range(2):
        assert product.refusals("remember", "Sail at night.", "--keywords", "night") == ["contradiction"]
    product.refusals(*VAGUE)
    assert kept(product, "rule", "writer", "count", "project") == [
        ("keywords", "user", 1, None),
        ("contradiction", "user", 2, str(product.root)),
    ]
    assert "It opposes “Never sail at night.”" in kept(product, "message")[1][0]
    assert (product.files(), product.git("log", "--oneline")) == before
    product.ok("rebuild")
    assert len(kept(product, "rule")) == 2


def test_a_project_whose_first_write_was_refused_does_not_appear(product):
    product.refusals("remember", "Moor twice.", "--keywords", "mooring", "--why", "We drifted recently")
    assert (kept(product, "rule", "project"), product.json("report")["projects"]) == ([("date", None)], 0)


def test_a_run_keeps_its_refusals_and_a_dry_run_does_not(product):
    product.session([prompt("List the piers")], session="s0")
    (product.root / "outside").mkdir()
    (product.memory / "projects/shop/fixes").symlink_to(product.root / "outside")
    path = product.write("in.jsonl", spool(FIXED_TEST))
    assert product.json("run", path, "--dry-run")["refused"]
    assert kept(product, "rule") == []
    product.run(path)
    product.session(FIXED_TEST, session="s2")
    assert kept(product, "rule", "writer", "count", "project") == [("path", "extractor", 2, "/home/dev/shop")]


def test_a_refused_draft_is_the_models(product, model):
    product.session([prompt("List the piers")])
    model.says(lessons(entry("words that nobody typed", "Round fares up.")))
    model.run()
    assert kept(product, "rule", "writer", "project") == [("evidence", "model", "/home/dev/shop")]


def test_a_refusal_over_mcp_is_the_agents(product):
    with connected(product) as agent:
        agent.error("remember", reminder="Moor twice.", keywords="file")
    assert kept(product, "rule", "writer") == [("keywords", "agent")]


def test_a_denied_write_is_kept_though_the_hook_can_take_no_lock(product):
    product.remember("Never sail at night.")
    database = closing(sqlite3.connect(product.home / "consolidator.sqlite3"))
    with (product.home / "lock").open() as lock, database as db:
        fcntl.flock(lock, fcntl.LOCK_EX)
        db.execute("BEGIN IMMEDIATE")
        assert all("[keywords]" in denied(product, "reminder: Moor twice.\n") for _ in range(2))
    product.write("store/hooks/refused/damaged.json", b"[{\xff")
    product.ok("run")
    assert list(product.home.glob("hooks/refused/*")) == []
    assert kept(product, "rule", "writer", "count", "path") == [("keywords", "agent", 2, "user/feedback_moor.md")]


def test_a_write_is_denied_even_if_that_cannot_be_recorded(product):
    product.write("store/hooks/refused", "a file in the folder's place")
    assert "[keywords]" in denied(product, "reminder: Moor twice.\n")


def test_nothing_is_kept_of_an_excluded_project(product):
    product.remember("Never sail at night.")
    product.configure(f'exclude_projects = ["{product.root}"]')
    assert denied(product, "reminder: Moor twice.\n")
    assert kept(product, "rule") == []


def test_no_piece_of_a_refused_secret_is_stored(product):
    secret = noise(36)
    token = "gh" + f"p_{secret}"
    assert "secret" in product.refusals("remember", f"Use {token} to push.", "--keywords", "push")
    # The `evidence` message cuts its quote in the middle of the token.
    quote = f"On 2026-03-01:\n> {'x' * 42}/{token}\n<!-- session: s1 -->\n"
    assert secret[:10] in denied(product, f"reminder: Moor twice.\nkeywords: mooring\n\n{quote}")
    assert product.holders_of(secret[:10], history=False) == []
    assert set(kept(product, "rule", "writer")) == {("evidence", "agent"), ("secret", "agent"), ("secret", "user")}
    assert [product.holders_of(piece, history=False) for piece in (secret[:10], secret[:10].lower())] == [[], []]


def test_a_secret_does_not_get_in_as_the_name_of_a_misplaced_file(product):
    secret = noise(36)
    product.remember("Moor twice.", "--user")
    (product.root / "outside").mkdir()
    (product.memory / "user/decisions").symlink_to(product.root / "outside")
    assert product.refusals("remember", "gh" + f"p_{secret}", "--decision", "--user") == ["path"]
    assert kept(product, "rule", "path") == [("path", "user/decisions/…")]
    assert product.holders_of(secret[:10].lower()) == []


def test_a_message_that_quotes_a_private_span_is_not_kept(product):
    hidden = "<private>\nreminder: Never sail to zanzibar.\n</private>\nkeywords: sailing\n"
    product.write("store/memory/user/feedback_sail.md", hidden)
    product.refusals("remember", "Sail to zanzibar.", "--keywords", "sailing")
    quote = "<private>\nOn 2026-03-01:\n> off to zanzibar\n<!-- session: s1 -->\n</private>\n"
    assert "zanzibar" in denied(product, f"reminder: Moor twice.\nkeywords: mooring\n{quote}")
    assert kept(product, "rule", "message", "path") == [("evidence", "", ""), ("contradiction", "", "")]


def test_forgetting_a_session_leaves_its_words_in_no_refusal(product):
    product.session([prompt("From now on, never use zanzibar here.")], cwd=str(product.root))
    product.refusals("remember", "Use zanzibar here.", "--keywords", "zanzibar")
    assert "zanzibar" in kept(product, "message")[0][0]
    denied(product, "No fields.\n", "feedback_zanzibar.md")
    product.ok("forget", "--session", "s1")
    assert product.holders_of("zanzibar", history=False) == []
    assert kept(product, "rule", "count", "message") == [("contradiction", 1, "")]


def test_only_the_latest_are_kept(product):
    with in_process(product) as store:
        store.keep_refusals([Refusal("date", f"number {number}") for number in range(300)], "extractor")
    with in_process(product, "2026-03-02") as store:
        store.keep_refusals([Refusal("date", "number 0"), Refusal("date", "new")], "extractor")
    messages = [message for (message,) in kept(product, "message")]
    assert len(messages) == 300
    assert set(messages[:2]) == {"new", "number 0"}
    assert "number 1" not in messages


def test_a_store_from_before_refusals_were_kept_is_brought_up_to_date(product):
    product.remember("Never sail at night.")
    go_back_to_schema(product, 4)
    product.refusals(*VAGUE)
    assert (kept(product, "rule"), product.states()) == ([("keywords",)], ["active"])
