"""Finds the user's corrections in a prompt, and words them as reminders."""
