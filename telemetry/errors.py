"""Failures that a user can mend."""


class TelemetryError(Exception):
    """The message is one line that gives the cause and the fix."""
