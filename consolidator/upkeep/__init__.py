"""Whether each note works, and is still true. It advises and flags, and changes no note."""
