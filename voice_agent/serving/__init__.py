"""The ways in: the page, the LiveKit worker, `up` and MCP."""
