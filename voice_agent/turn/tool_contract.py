"""What `query_info` tells its users, be they the answering model or an MCP client."""

import json

from retrieval.library import Library

LONGEST_QUERY = 2000
"""Characters."""
_MOST_TAG_VALUES = 20


def description(library: Library) -> str:
    tags = {key: values[:_MOST_TAG_VALUES] for key, values in library.tags().items()}
    return (
        "Search the organisation's documents. To compare two things, call it once for each, in parallel. "
        "The filter `source` takes the start of a passage's path or URL."
        + (f" The other filters and their values: {json.dumps(tags, ensure_ascii=False)}" if tags else "")
    )
