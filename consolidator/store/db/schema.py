"""The tables. A release only ever adds a file to `migrations/`; the schema version is their number."""

VERSION = 6

# The index: `rebuild` drops it and makes it again. `cues` has the rows of `reminder_rows.py`. Hooks read it and
# `notes` in a store of any version, so these two keep their names and columns.
INDEX_TABLES = ("files", "notes", "note_entities", "note_text", "said", "cues")
INDEX = """
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE notes (
    number INTEGER PRIMARY KEY, path TEXT UNIQUE, scope TEXT, kind TEXT, state TEXT, id TEXT, session TEXT, date TEXT,
    data TEXT
);
CREATE INDEX notes_by_id ON notes (id);
CREATE INDEX notes_by_kind ON notes (kind, scope);
CREATE INDEX notes_by_session ON notes (session);
CREATE TABLE note_entities (entity TEXT, note INTEGER, PRIMARY KEY (entity, note)) WITHOUT ROWID;
CREATE INDEX entities_by_note ON note_entities (note);
CREATE TABLE cues (token TEXT, scope TEXT, note INTEGER, data TEXT, PRIMARY KEY (token, scope, note));
CREATE INDEX cues_by_note ON cues (note);
CREATE VIRTUAL TABLE note_text USING fts5 (title, terms, body, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE said USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
"""


def version_in_header(database: str) -> int:
    """Without opening it as a database; 0 if it cannot be read. It lags until SQLite's log is checkpointed."""
    try:
        with open(database, "rb") as file:
            return int.from_bytes(file.read(64)[60:])
    except OSError:
        return 0


SEARCHED = "kind IN ('prompt', 'reply', 'tool') AND text != '' AND NOT hidden"
INDEX_MESSAGES = f"""INSERT INTO said (rowid, text)
                     SELECT id, index_text(text) FROM observations WHERE id > ? AND {SEARCHED}"""


def migration(number: int) -> str:
    from pathlib import Path  # hooks import this module

    (file,) = Path(__file__).with_name("migrations").glob(f"{number}-*.sql")
    sql = file.read_text("utf-8")
    return INDEX + sql if number == 1 else sql


TEAM_KIND = "Team rule"
"""What an accepted team rule is filed under, so that nothing which mines, merges or widens entries ever meets one.
The type that a note declares is put in lower case, so none can have this one."""
