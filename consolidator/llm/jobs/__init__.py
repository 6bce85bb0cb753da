"""One module for each kind of request to the model."""
