-- The stemmer and the reading of fenced code changed, so every note is to be indexed again. Only the stamps are
-- cleared: hooks go on finding reminders in the old rows until the new ones replace them.
UPDATE files SET stamp = '';
