"""What waits for the user's decision, and what each decision does."""
