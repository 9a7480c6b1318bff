"""When a silent caller is prompted, and when a call has lasted too long."""

import asyncio
import time
from typing import Literal, Protocol

GRACE_SECONDS = 15
"""How long a farewell may take, and how far past the limit a call may run while someone is speaking."""


class Timed(Protocol):
    last_heard: float
    """When the caller last spoke or typed, on the monotonic clock."""

    @property
    def idle_timeout(self) -> float: ...
    @property
    def is_busy(self) -> bool: ...
    def prompt(self) -> None: ...


async def until_timeout(call: Timed, seconds: float) -> Literal["silence", "time_limit"]:
    """Prompts once after a long silence, and returns after a second one, or after `seconds` in all."""
    last_busy = time.monotonic()
    limit, prompted = last_busy + seconds, 0.0
    while True:
        await asyncio.sleep(min(1.0, call.idle_timeout / 4))
        now = time.monotonic()
        if now > limit + (GRACE_SECONDS if call.is_busy else 0):
            return "time_limit"
        if call.is_busy:
            last_busy = now
        elif now - max(last_busy, call.last_heard) > call.idle_timeout:
            if prompted > call.last_heard:
                return "silence"
            prompted = now
            call.prompt()
