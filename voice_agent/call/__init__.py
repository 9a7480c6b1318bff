"""Building a call, its events, and the one adapter to LiveKit's agent."""
