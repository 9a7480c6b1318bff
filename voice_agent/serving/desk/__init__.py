"""The desk: the page at /desk from which staff follow calls and correct the agent."""
