"""Talks to the model. It returns replies, and writes nothing."""
