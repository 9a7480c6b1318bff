"""Where passages are kept: Qdrant Edge or a Qdrant server, each behind a LlamaIndex vector store."""
