"""The ways in which a page can place a call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.worker.pool import Pool


@dataclass(frozen=True)
class Lines:
    ready: Callable[[], Awaitable[bool]]
    livekit: LiveKit | None = None
    """For calls in rooms."""
    pool: Pool | None = None
    """For calls over a WebSocket."""
    has_other_workers: bool = True
    """Whether workers beside `pool` may take its rooms, so that only the dispatcher knows if one is free."""

    @property
    def transports(self) -> list[str]:
        return [name for name, way in (("room", self.livekit), ("websocket", self.pool)) if way]
