"""Reads spool files and transcripts into the ledger."""
