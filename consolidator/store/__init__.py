"""The database, the landing and the git history."""
