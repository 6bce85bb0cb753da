"""Pure functions from a session's observations to facts."""
