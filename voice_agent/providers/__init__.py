"""The hosted and embedded parts behind LiveKit's STT, LLM and TTS classes."""
