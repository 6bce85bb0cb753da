"""The program that the plugins run. It imports none of the other commands, since it is on the hook path."""
