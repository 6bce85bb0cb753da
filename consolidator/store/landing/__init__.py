"""Writes a gated batch to the files, the database and git."""
