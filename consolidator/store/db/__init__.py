"""The SQLite file: connections, the schema, the lock and integrity checks."""
