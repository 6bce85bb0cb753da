"""The parts of forgetting a session or a value: its traces in notes, in waiting input, and in the home."""
