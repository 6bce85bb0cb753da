"""Merges two machines' versions of a note, neither of which outranks the other."""
