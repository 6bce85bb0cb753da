-- `note` is a note's id, or else its path, so that its history follows it when it is accepted or promoted.
-- `occasion` is the `twin` of the prompt that brought the reminder up, if one did.
CREATE TABLE showings (observation INTEGER, note TEXT, session TEXT, time TEXT, occasion TEXT, PRIMARY KEY (observation, note));
CREATE INDEX shown_observations ON observations (id) WHERE kind = 'shown';
-- Corrections that the user had to give while their entry was active.
CREATE TABLE relapses (note TEXT, session TEXT, prompt TEXT, time TEXT, PRIMARY KEY (note, session, prompt));

-- Files, scripts and packages of a project that notes rely on: `here`, `left` or `never`.
CREATE TABLE belongings (scope TEXT, kind TEXT, name TEXT, standing TEXT, PRIMARY KEY (scope, kind, name)) WITHOUT ROWID;
CREATE TABLE surveys (scope TEXT PRIMARY KEY, day TEXT);
CREATE TABLE flags (path TEXT, scope TEXT, cause TEXT, reason TEXT, PRIMARY KEY (path, cause));

-- The facts of a session whose observations were pruned, as they can no longer be extracted again.
CREATE TABLE pruned (session TEXT PRIMARY KEY, events INTEGER, facts TEXT);

-- Has its row from when the index finds files changed or gone until the consequences have been drawn.
CREATE TABLE hand_edits (unfollowed INTEGER PRIMARY KEY);
INSERT INTO hand_edits VALUES (1);

-- A project's overview sums these over all of its sessions, and would otherwise read a page of the table for each.
CREATE INDEX facts_for_overview ON facts (scope, kind, key, time, title, data) WHERE kind IN ('command', 'file');
