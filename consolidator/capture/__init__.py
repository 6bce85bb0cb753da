"""Outside formats to redacted observations."""
