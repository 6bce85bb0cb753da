"""Reads managed rules, matches entries against them, and retires or revives those entries."""
