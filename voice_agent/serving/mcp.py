"""`query_info` as a tool for MCP clients."""

from importlib.metadata import version
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from retrieval.library import Library
from voice_agent.turn.tool_contract import LONGEST_QUERY, description


class FoundPassage(BaseModel):
    source: str = Field(description="The document's path or URL.")
    page: int | None = Field(description="Counted from 1, where the document has pages.")
    heading: str
    text: str
    score: float


class Findings(BaseModel):
    status: Literal["found", "no_match"]
    passages: list[FoundPassage] = Field(description="Best first. None when nothing matches.")


def mcp_server(library: Library) -> MCPServer:
    """A client's filters can only narrow what `library` may see."""
    server = MCPServer("voice-rag", version=version("voice-rag"), log_level="WARNING")

    @server.tool(
        description=description(library),
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    async def query_info(
        query: Annotated[
            str, Field(description="A complete question.", pattern=r"\S", max_length=LONGEST_QUERY)
        ],
        filters: Annotated[dict[str, str] | None, Field(description="What every passage must match.")] = None,
    ) -> Findings:
        evidence = await library.search(query, filters=filters)
        # Neither an outage nor an empty index may pass for "that is not in the documents".
        if evidence.status == "unavailable":
            raise ToolError(f"The documents are unavailable. {evidence.reason}")
        if library.is_empty:
            raise ToolError("No documents are indexed: add some with `voice-rag ingest PATH`.")
        passages = evidence.passages if evidence.status == "found" else ()
        return Findings(
            status=evidence.status, passages=[FoundPassage.model_validate(p.to_json()) for p in passages]
        )

    return server
