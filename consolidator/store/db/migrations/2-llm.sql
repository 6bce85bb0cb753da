-- Each piece of input that the model has dealt with, or has failed on under these settings.
CREATE TABLE llm_pieces (key TEXT PRIMARY KEY, done INTEGER, failures INTEGER, settings TEXT, cause TEXT) WITHOUT ROWID;
-- Requests that outlive a run: redrafts that wait, those in a batch, and those whose reply has not landed yet.
CREATE TABLE llm_tasks (id TEXT PRIMARY KEY, session TEXT, batch TEXT, task TEXT, reply TEXT);
-- `remote` is empty from just before a batch is submitted until the server's id for it is known.
CREATE TABLE llm_batches (id TEXT PRIMARY KEY, remote TEXT, server TEXT, time REAL, size INTEGER);
-- A row is written before its request is sent, with the most that it can cost, and corrected afterwards.
CREATE TABLE llm_spend (
    id TEXT PRIMARY KEY, day TEXT, job TEXT, model TEXT, batch TEXT, estimated INTEGER,
    input INTEGER, output INTEGER, cached INTEGER
);
CREATE INDEX spend_by_day ON llm_spend (day);
-- What the model found that is not a file yet, or that pages are drawn from.
CREATE TABLE llm_findings (kind TEXT, key TEXT, session TEXT, data TEXT, PRIMARY KEY (kind, key));
CREATE INDEX findings_by_session ON llm_findings (session, kind);
