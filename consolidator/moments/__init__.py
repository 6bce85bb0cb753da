"""When a rule is needed: the table of moments, what an action or a request brings, and what a rule's words imply."""
