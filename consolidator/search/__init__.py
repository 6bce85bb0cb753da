"""Finds the notes that somebody asks for."""
