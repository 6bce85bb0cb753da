"""Invented sessions of an invented web shop, in Claude Code's format, Codex's and the spool's."""

from pathlib import Path

SESSIONS = Path(__file__).with_name("sessions")
QUERIES = ("why nats", "送料")
