"""The Markdown formats."""
