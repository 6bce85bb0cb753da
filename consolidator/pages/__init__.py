"""Plans which pages to write from the facts of sessions."""
