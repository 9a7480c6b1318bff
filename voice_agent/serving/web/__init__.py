"""The page, its token endpoint and its WebSocket."""
