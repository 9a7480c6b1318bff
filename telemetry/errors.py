"""Failures that a user can mend."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import requests


class TelemetryError(Exception):
    """The message is one line that gives the cause and the fix."""

    response: requests.Response | None = None
    """The backend's answer, if one caused this."""


class RefusedError(TelemetryError):
    """The backend is up, and will not take this one request."""
