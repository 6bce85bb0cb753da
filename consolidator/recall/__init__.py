"""Finding notes again."""
