"""What the product knows of human languages. The words themselves are data, in `words/`."""
