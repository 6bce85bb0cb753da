-- The ledger: what cannot be made again from the memory folders.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, agent TEXT, cwd TEXT, root TEXT, folder TEXT, url TEXT, branch TEXT, forked_from TEXT,
    on_disk INTEGER, scope TEXT NOT NULL DEFAULT '',
    dirty INTEGER NOT NULL DEFAULT 0  -- its pages are behind its observations
);
CREATE INDEX dirty_sessions ON sessions (id) WHERE dirty;
CREATE INDEX forks ON sessions (forked_from) WHERE forked_from != '';

CREATE TABLE observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, session TEXT NOT NULL, kind TEXT, time TEXT,
    origin TEXT, echo TEXT,
    rank INTEGER,  -- of two records of one event, the higher is kept
    hidden INTEGER NOT NULL DEFAULT 0,  -- a replay, or forgotten: the row stays so that the event is not taken again
    spooled INTEGER,
    twin TEXT,  -- equal for the spool's and the transcript's record of one event
    empty INTEGER, cwd TEXT, text TEXT, tool TEXT
);
CREATE INDEX observations_in_order ON observations (session, time);
CREATE INDEX spooled_observations ON observations (session) WHERE spooled AND NOT hidden;
CREATE INDEX messages ON observations (session, kind) WHERE kind IN ('prompt', 'reply');
-- Events that a second session has too, where nothing says which of the two is the fork.
CREATE TABLE shared (session TEXT, key TEXT, PRIMARY KEY (session, key)) WITHOUT ROWID;
CREATE TRIGGER keep_the_better_record BEFORE INSERT ON observations BEGIN
    DELETE FROM observations WHERE key = NEW.key AND rank < NEW.rank AND NOT hidden;
    INSERT OR IGNORE INTO shared
    SELECT NEW.session, key FROM observations WHERE key = NEW.key AND session != NEW.session AND rank = NEW.rank;
END;
CREATE TRIGGER observation_hidden AFTER UPDATE OF hidden ON observations BEGIN
    DELETE FROM said WHERE rowid = OLD.id;
END;
CREATE TRIGGER observation_deleted AFTER DELETE ON observations BEGIN
    UPDATE sessions SET dirty = 1 WHERE id = OLD.session;
    DELETE FROM said WHERE rowid = OLD.id;
END;

CREATE TABLE excluded_folders (folder TEXT PRIMARY KEY, url TEXT);
CREATE TABLE cursors (file TEXT PRIMARY KEY, stamp TEXT, format TEXT, cursor TEXT);

CREATE TABLE facts (
    session TEXT, scope TEXT, kind TEXT, key TEXT, time TEXT, title TEXT, name TEXT, data TEXT,
    PRIMARY KEY (session, kind, key)
);
CREATE INDEX facts_by_name ON facts (scope, kind, name, key);
CREATE INDEX facts_by_page ON facts (scope, kind, key, time);

CREATE TABLE sightings (key TEXT PRIMARY KEY, session TEXT, scope TEXT, agent TEXT, time TEXT, fate TEXT, data TEXT);
CREATE INDEX sightings_by_session ON sightings (session);
CREATE INDEX sightings_by_fate ON sightings (fate, time);
CREATE TABLE skips (item TEXT PRIMARY KEY, count INTEGER);

-- Each mined note as it was last generated: the base for merging with hand edits.
CREATE TABLE written (id TEXT, scope TEXT, path TEXT, text TEXT, PRIMARY KEY (id, scope));

CREATE TABLE landings (id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT, undoable INTEGER, veto TEXT);
CREATE TABLE changes (
    landing INTEGER REFERENCES landings ON DELETE CASCADE, path TEXT, moved_from TEXT, staged TEXT,
    pending INTEGER NOT NULL DEFAULT 1, before BLOB, after BLOB
);
CREATE INDEX changes_by_landing ON changes (landing);
CREATE INDEX pending_changes ON changes (landing) WHERE pending;
CREATE TABLE consumed (path TEXT PRIMARY KEY, stamp TEXT);
CREATE TABLE uncommitted (path TEXT PRIMARY KEY, label TEXT);
