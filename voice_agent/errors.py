"""Failures that a user can mend. Each message is one line that gives the cause and the fix."""


class VoiceRagError(Exception):
    """Something failed: exit status 1."""


class UsageError(VoiceRagError):
    """A wrong argument, file or setting: exit status 2."""
