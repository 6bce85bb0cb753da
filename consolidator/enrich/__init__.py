"""The opt-in work of a model, after the rules have landed theirs. No lock on the store is held during a call."""
