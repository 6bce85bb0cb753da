"""The rules that every write passes."""
