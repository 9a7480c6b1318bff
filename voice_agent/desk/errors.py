"""Failures of the desk's storage."""

from voice_agent.errors import VoiceRagError


class DeskError(VoiceRagError):
    """The database did not do what was asked."""


class UnavailableError(DeskError):
    """The database is down, locked or full, and may come back."""
