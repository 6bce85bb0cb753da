"""The tables that are derived from the notes, and can be rebuilt from them."""
