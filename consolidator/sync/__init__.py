"""Keeps `memory/` the same on several machines, over a git remote that the user names."""
