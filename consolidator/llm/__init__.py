"""The opt-in model. It works after the rules have landed their writes, and never while the store is locked."""
