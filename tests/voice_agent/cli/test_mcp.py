import os
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from ingest.sync import sync
from retrieval.library import Library
from retrieval.settings import RetrievalSettings
from retrieval.types import Evidence
from tests.ingest.documents import write
from voice_agent.serving.mcp import mcp_server

QUESTION = {"query": "What is the late fee?"}


async def test_the_official_client_searches_within_the_operators_boundary(tmp_path):
    path = write("docs/tenant=a/fees.md", "# Late fee\n\nThe late fee is 4% of the payment.")
    write("docs/tenant=b/fees.md", "# Late fee\n\nThe late fee is 9% of the payment.")
    sync(RetrievalSettings(home=tmp_path / "home"), ["docs"])
    environment = {**os.environ, "VOICE_RAG_FILTER": "tenant=a"}
    server = StdioServerParameters(command=sys.executable, args=["-m", "voice_agent", "mcp"], env=environment)
    async with Client(server) as client:
        [tool] = (await client.list_tools()).tools
        assert tool.name == "query_info" and '"tenant": ["a"]' in tool.description

        found = (await client.call_tool("query_info", QUESTION)).structured_content
        assert found["status"] == "found"
        assert [(p["source"], p["heading"], p["text"]) for p in found["passages"]] == [
            (str(path.absolute()), "Late fee", "The late fee is 4% of the payment.")
        ]
        for arguments in ({**QUESTION, "filters": {"tenant": "b"}}, {"query": "Who painted the Mona Lisa?"}):
            result = await client.call_tool("query_info", arguments)
            assert result.structured_content == {"status": "no_match", "passages": []}
        assert (await client.call_tool("query_info", {"query": " "})).is_error


@pytest.mark.parametrize("outage", [False, True])
async def test_an_empty_index_or_an_outage_is_an_error_and_never_no_match(tmp_path, outage):
    async def unavailable(*_, **__):
        return Evidence("unavailable", reason="Qdrant is down.")

    with closing(Library.open(RetrievalSettings(home=tmp_path))) as library:
        if outage:
            library.search = unavailable
        async with Client(mcp_server(library)) as client:
            result = await client.call_tool("query_info", QUESTION)
    assert result.is_error
    assert ("Qdrant is down" if outage else "voice-rag ingest") in result.content[0].text
