"""Reads an agent's tool calls: shell commands, edits and patches."""
