"""What the CLI, the Python API and the MCP server share: opening the store, the main job, and results as JSON."""
