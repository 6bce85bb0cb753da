"""The memory as one HTML file."""
