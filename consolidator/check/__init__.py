"""Compares the files with the index, and looks for secrets in what is stored."""
