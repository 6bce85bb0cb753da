"""Finds the choices that the user settled, by reading each prompt with what the agent had just offered."""
