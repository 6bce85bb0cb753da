"""The MCP server: a thin front end with no rules or SQL of its own."""
