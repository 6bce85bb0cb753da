"""Reads the statements of rule files, and compares a reminder with those of a project's own instruction files."""

from consolidator.instructions.project import opposing_instruction

__all__ = ["opposing_instruction"]
