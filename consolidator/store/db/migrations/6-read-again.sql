-- The stemmer and the reading of fenced code changed, so every note is to be indexed again. Only the stamps are
-- cleared: hooks go on finding reminders in the old rows until the new ones replace them.
UPDATE files SET stamp = '';

-- Readers now know rewound, imported and scheduled prompts. The transcripts that entries rest on are read again.
UPDATE cursors SET stamp = '', cursor = '{}' WHERE format IN ('claude-code', 'codex', 'gemini-cli')
AND cursor ->> '$.state.session' IN (SELECT session FROM sightings WHERE fate = 'done');

-- Pages are made by other rules now, so the next run draws them all again.
UPDATE sessions SET dirty = 1;
