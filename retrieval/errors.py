"""Failures that a user can mend."""


class RetrievalError(Exception):
    """The message is one line that gives the cause and the fix."""


class UnreachableError(RetrievalError):
    """A server is down or hung, and may come back."""
