"""Facts and the user's commands to proposed writes."""
