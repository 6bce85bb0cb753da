"""One module for each kind of page. `kinds.py` lists them."""
