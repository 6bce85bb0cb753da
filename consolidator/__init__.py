"""Turns coding-agent sessions into a small, trustworthy, local Markdown memory."""

__version__ = "0.1.0"
