"""The home folder: its paths, its settings, and the command lines that run this program."""
