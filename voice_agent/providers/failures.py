"""A provider's failure in a few words, for traces and messages."""

from dataclasses import dataclass
from typing import Literal

from livekit.agents import APIStatusError, APITimeoutError

_STATUS = {
    401: "the key was refused",
    402: "out of credit",
    403: "access was refused",
    404: "the model is unknown or retired",
    429: "rate limited",
}


@dataclass(frozen=True)
class Finding:
    part: str
    verdict: Literal["ok", "warning", "failed"]
    """An outage is a warning, since the embedded part covers for it. A wrong setting has failed."""
    detail: str


def cause_of(error: BaseException) -> str:
    if isinstance(error, APIStatusError) and 400 <= error.status_code < 600:
        # OpenAI answers 429 for an empty balance too, which no waiting mends.
        meant = 402 if "insufficient_quota" in str(error.body) else error.status_code
        return f"{_STATUS.get(meant, 'the provider failed')} (HTTP {error.status_code})"
    if isinstance(error, APITimeoutError | TimeoutError):
        return "no reply in time"
    return "the connection failed"
