-- The `cwd` and `tool` of tool calls, compressed. See `ledger/packs.py`.
CREATE TABLE packs (
    id INTEGER PRIMARY KEY,
    stale INTEGER NOT NULL DEFAULT 0,  -- it holds a call that has since been hidden or deleted
    freed INTEGER NOT NULL,  -- the room that its calls left in their rows, until the next VACUUM
    data BLOB NOT NULL
);
ALTER TABLE observations ADD COLUMN pack INTEGER;

-- How many observations of each kind are not hidden, and how many of those are empty, up to the id `counted`.
CREATE TABLE tallies (kind TEXT PRIMARY KEY, count INTEGER, empty INTEGER, counted INTEGER) WITHOUT ROWID;
INSERT INTO tallies SELECT kind, count(*), sum(empty), max(id) FROM observations WHERE NOT hidden GROUP BY kind;

CREATE TRIGGER visible_observation_hidden AFTER UPDATE OF hidden ON observations WHEN NEW.hidden AND NOT OLD.hidden BEGIN
    UPDATE packs SET stale = 1 WHERE id = OLD.pack AND NOT stale;
    UPDATE tallies SET count = count - 1, empty = empty - OLD.empty WHERE kind = OLD.kind AND OLD.id <= counted;
END;
CREATE TRIGGER visible_observation_deleted AFTER DELETE ON observations WHEN NOT OLD.hidden BEGIN
    UPDATE packs SET stale = 1 WHERE id = OLD.pack AND NOT stale;
    UPDATE tallies SET count = count - 1, empty = empty - OLD.empty WHERE kind = OLD.kind AND OLD.id <= counted;
END;

-- These two spare `status` and the brief a page of the table for each session.
CREATE INDEX prompts_in_order ON observations (session, time, origin) WHERE kind = 'prompt' AND NOT hidden;
CREATE INDEX session_extents ON facts (
    scope, data ->> 'end' DESC, session, data ->> 'branch', data ->> 'prompts', data ->> 'events'
) WHERE kind = 'session';

-- What a survey worked out from a project's lessons alone, which holds while their digest is `basis`.
CREATE TABLE lesson_surveys (scope TEXT PRIMARY KEY, basis TEXT, findings TEXT);

-- Changes with all that a brief is made from. The index writer sets it for the notes. See `db/revision.py`.
CREATE TABLE revision (token INTEGER);
INSERT INTO revision VALUES (random());
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN UPDATE revision SET token = random(); END;
CREATE TRIGGER fact_changed AFTER UPDATE ON facts BEGIN UPDATE revision SET token = random(); END;
CREATE TRIGGER fact_deleted AFTER DELETE ON facts BEGIN UPDATE revision SET token = random(); END;
CREATE TRIGGER flag_added AFTER INSERT ON flags BEGIN UPDATE revision SET token = random(); END;
CREATE TRIGGER flag_deleted AFTER DELETE ON flags BEGIN UPDATE revision SET token = random(); END;
CREATE TRIGGER session_placed AFTER UPDATE OF cwd, root, folder, url ON sessions BEGIN
    UPDATE revision SET token = random();
END;

-- The stemmer and the reading of fenced code changed, so every note is to be indexed again. Only the stamps are
-- cleared: hooks go on finding reminders in the old rows until the new ones replace them.
UPDATE files SET stamp = '';

-- Readers now know rewound, imported and scheduled prompts. The transcripts that entries rest on are read again.
UPDATE cursors SET stamp = '', cursor = '{}' WHERE format IN ('claude-code', 'codex', 'gemini-cli')
AND cursor ->> '$.state.session' IN (SELECT session FROM sightings WHERE fate = 'done');

-- Pages are made by other rules now, so the next run draws them all again.
UPDATE sessions SET dirty = 1;

-- Extractions that can go on from the time `through`. See `extract/resuming.py`.
CREATE TABLE IF NOT EXISTS checkpoints (session TEXT PRIMARY KEY, through TEXT, basis TEXT, state BLOB);
CREATE TRIGGER IF NOT EXISTS checkpoint_missed_an_observation AFTER INSERT ON observations BEGIN
    DELETE FROM checkpoints WHERE session = NEW.session AND through >= NEW.time;
END;
-- Packing a call sets only `pack`, `cwd` and `tool`, and changes nothing that was seen.
CREATE TRIGGER IF NOT EXISTS checkpoint_saw_a_changed_observation
AFTER UPDATE OF session, kind, time, origin, hidden, text ON observations BEGIN
    DELETE FROM checkpoints WHERE session IN (OLD.session, NEW.session) AND through >= min(OLD.time, NEW.time);
END;
CREATE TRIGGER IF NOT EXISTS checkpoint_saw_a_deleted_observation AFTER DELETE ON observations BEGIN
    DELETE FROM checkpoints WHERE session = OLD.session AND through >= OLD.time;
END;
CREATE TRIGGER IF NOT EXISTS checkpoint_lost_its_session AFTER DELETE ON sessions BEGIN
    DELETE FROM checkpoints WHERE session = OLD.id;
END;
