-- The stemmer and the reading of fenced code changed, so every note is to be indexed again. Only the stamps are
-- cleared: hooks go on finding reminders in the old rows until the new ones replace them.
UPDATE files SET stamp = '';

-- Readers now know rewound, imported and scheduled prompts. The transcripts that entries rest on are read again.
UPDATE cursors SET stamp = '', cursor = '{}' WHERE format IN ('claude-code', 'codex', 'gemini-cli')
AND cursor ->> '$.state.session' IN (SELECT session FROM sightings WHERE fate = 'done');

-- Fewer errors make a fix page, and none is filed under a generic header. The next run draws those pages again.
UPDATE sessions SET dirty = 1 WHERE id IN (SELECT session FROM facts WHERE kind = 'fix');
