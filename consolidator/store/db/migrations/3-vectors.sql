-- Embeddings. These are plain tables, so that they can be kept clean where sqlite-vec is not installed.
CREATE TABLE vectors (model TEXT NOT NULL, digest TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (digest, model));

-- The notes whose passages are listed. A passage is on the page (message 0), or in a message of the page's session.
CREATE TABLE split_notes (note INTEGER PRIMARY KEY, session TEXT);
CREATE INDEX split_notes_by_session ON split_notes (session);
CREATE TABLE passages (note INTEGER, digest TEXT, message INTEGER, PRIMARY KEY (note, digest)) WITHOUT ROWID;
CREATE INDEX passages_by_digest ON passages (digest);

CREATE TRIGGER note_unsplit AFTER DELETE ON split_notes BEGIN
    DELETE FROM passages WHERE note = OLD.note;
END;
CREATE TRIGGER split_message_changed AFTER UPDATE OF hidden, text, session ON observations BEGIN
    DELETE FROM split_notes WHERE session IN (OLD.session, NEW.session);
END;
CREATE TRIGGER split_message_deleted AFTER DELETE ON observations BEGIN
    DELETE FROM split_notes WHERE session = OLD.session;
END;
