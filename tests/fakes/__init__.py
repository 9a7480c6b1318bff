"""Loopback stand-ins for OpenAI and Cartesia. They speak the real wire protocols to the real plugins."""
