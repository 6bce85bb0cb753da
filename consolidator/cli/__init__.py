"""The command line: a thin front end with no rules or SQL of its own."""
