-- The latest writes that the gate refused. `key` is equal for repeats of one refusal, and `scope` is null if unknown.
CREATE TABLE refusals (
    key TEXT PRIMARY KEY, time TEXT, count INTEGER, writer TEXT, rule TEXT, message TEXT, path TEXT, scope TEXT
);
