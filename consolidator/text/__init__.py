"""Helpers for prose, times, patterns and Unicode that know nothing of the product."""
