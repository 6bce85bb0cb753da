"""Decides what of a session may be stored."""
