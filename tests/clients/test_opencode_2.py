"""OpenCode 2's database, built here after the schema in its source."""

import json
import sqlite3
from contextlib import closing

START = 1_772_355_600_000
SESSION = "id, parent_id, directory, title, time_created"
TABLES = f"""
CREATE TABLE IF NOT EXISTS session_v2({SESSION});
CREATE TABLE IF NOT EXISTS session_message(id, session_id, type, seq, time_created, time_updated, data);
"""
OLD_TABLES = f"""
CREATE TABLE session({SESSION});
CREATE TABLE message(id, session_id, time_created, time_updated, data);
CREATE TABLE part(id, message_id, session_id, time_created, time_updated, data);
"""


def database(product):
    path = product.root / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    return closing(sqlite3.connect(path, isolation_level=None))


def add(product, *messages, session="s", parent=None, directory="/work/ferry"):
    with database(product) as db:
        db.executescript(TABLES)
        db.execute("DELETE FROM session_v2 WHERE id = ?", (session,))
        db.execute("INSERT INTO session_v2 VALUES (?, ?, ?, NULL, ?)", (session, parent, directory, START))
        (first,) = db.execute("SELECT count(*) FROM session_message").fetchone()
        for number, (kind, data) in enumerate(messages, first):
            time = START + 1000 * number
            row = (f"m{number}", session, kind, number, time, time, json.dumps({"time": {"created": time}, **data}))
            db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def call(name, given, *texts, **state):
    content = [{"type": "text", "text": text} for text in texts]
    state = {"status": "completed", "input": given, "content": content, **state}
    return "assistant", {"content": [{"type": "tool", "id": f"call-{name}", "name": name, "state": state}]}


def test_only_the_users_messages_are_prompts_and_calls_keep_their_results(product):
    rejection = {"type": "permission.rejected", "message": "Never edit the fares."}
    add(
        product,
        ("user", {"text": "Add a timetable"}),
        ("synthetic", {"text": "From now on, always use tabs."}),
        call("shell", {"command": "make"}, "no rule", "Exit code: 2", metadata={"exit": 2}),
        call("edit", {"path": "fares.py"}, status="error", error=rejection),
        call("read", {"path": ".env"}, "harbour=quayside"),
        call("execute", {"code": "quayside"}, "quayside"),
        ("assistant", {"content": [{"type": "reasoning", "text": "Hm"}, {"type": "text", "text": "It is added."}]}),
        ("hologram", {}),
        ("user", {"words": "Renamed"}),
    )
    add(product, ("user", {"text": "Search the docs"}), session="child", parent="s")
    report = product.json("run")
    assert product.prompts() == ["Add a timetable"]
    assert report["unknown_types"] == {"hologram": 1} and report["bad_line_count"] == 1
    shell, edit, *_ = (
        json.loads(t) for (t,) in product.sql("SELECT tool FROM observations WHERE kind = 'tool' ORDER BY time")
    )
    assert (shell["name"], shell["output"], shell["exit_code"]) == ("Bash", "no rule", 2)
    assert (edit["input"], edit["status"]) == ({"file_path": "fares.py"}, "rejected")
    assert product.sql("SELECT text FROM observations WHERE kind = 'reply'") == [("It is added.",)]
    assert not product.holders_of("quayside")


def test_an_upgraded_session_counts_once_and_goes_on(product):
    with database(product) as db:
        db.executescript(OLD_TABLES)
        db.execute("INSERT INTO session VALUES ('s', NULL, '/work/ferry', 'Work', ?)", (START,))
        message = json.dumps({"role": "user", "time": {"created": START}})
        db.execute("INSERT INTO message VALUES ('m0', 's', 1, 1, ?)", (message,))
        for text in ("Add a timetable", "and fares"):
            db.execute(
                "INSERT INTO part VALUES (?, 'm0', 's', 1, 1, ?)", (text, json.dumps({"type": "text", "text": text}))
            )
    product.ok("run")
    add(product, ("user", {"text": "Add a timetable\n\nand fares"}), ("user", {"text": "Print it"}))
    product.ok("run")
    assert product.prompts() == ["Add a timetable\nand fares", "Print it"]


def test_a_session_that_moved_out_of_an_excluded_project_stays_out(product):
    product.configure('exclude_projects = ["/work/secret"]')
    move = {"location": {"directory": "/work/ferry"}, "previous": {"location": {"directory": "/work/secret"}}}
    add(product, ("user", {"text": "Plan the merger"}), ("location-switched", move))
    add(product, ("user", {"text": "Add a timetable"}), session="other")
    product.ok("run")
    assert product.prompts() == ["Add a timetable"]
