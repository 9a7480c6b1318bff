"""The `voice-rag` commands. Each imports its work when it runs, so `--help` is quick."""
