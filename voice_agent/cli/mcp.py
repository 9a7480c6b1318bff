"""`voice-rag mcp`."""

from contextlib import closing


def mcp() -> None:
    """Serve query_info to an MCP client, over standard input and output."""
    from retrieval.library import Library
    from voice_agent.serving.mcp import mcp_server
    from voice_agent.settings import load_settings

    with closing(Library.open(load_settings())) as library:
        mcp_server(library).run()
