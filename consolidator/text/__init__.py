"""Helpers for text, times and encodings that know nothing of the product."""
