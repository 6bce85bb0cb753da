"""The life of a feedback entry: how it is made, when it is active, and how it changes."""
