"""`consolidator setup`. `command.py` lists the steps, and each of the other modules has one."""
