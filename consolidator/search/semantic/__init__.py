"""Search by meaning. Importing it loads no part of the `semantic` extra: that happens when a model is used."""
