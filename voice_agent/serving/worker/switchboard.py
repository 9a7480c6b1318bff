"""The calls that this process admits and holds, whichever thread and transport each runs on."""

import asyncio
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from voice_agent.call.events import Answered, Event
from voice_agent.call.session import Call
from voice_agent.serving.worker.headroom import Headroom
from voice_agent.serving.worker.metrics import CallBegun, Tally, TurnFinished
from voice_agent.serving.worker.roster import Roster

FAREWELL = "Sorry, I have to go now. Please call again in a moment."
FAREWELL_SECONDS = 8
FIRST_CALLERS = 4
"""So many are admitted however busy the machine is. A slow answer serves them better than none."""


class Switchboard:
    def __init__(
        self,
        max_calls: int,
        headroom: Headroom,
        roster: Roster,
        count: Callable[[Tally], None],
        process: int = 0,
    ) -> None:
        """`max_calls` is for all of the roster's processes together, and `process` is our row in it."""
        self.draining, self.is_first = False, process == 0
        self.roster, self.count = roster, count
        self._max_calls, self._headroom, self._process = max_calls, headroom, process
        self._calls: dict[Call, asyncio.AbstractEventLoop] = {}
        self._admitting = threading.Lock()

    @property
    def admitted(self) -> int:
        return self.roster.calls(self._process)

    @property
    def capacity(self) -> int:
        fair_share = math.ceil(self._max_calls / max(1, self.roster.running))
        return min(fair_share, self._headroom.capacity)

    @property
    def has_room(self) -> bool:
        in_all = self.roster.calls()
        if self.draining or in_all >= self._max_calls or self.admitted >= self.capacity:
            return False
        return in_all < FIRST_CALLERS or not self._headroom.is_strained

    def report(self) -> None:
        """Tells the other processes whether we have room."""
        self.roster.report(self._process, has_room=self.has_room)

    def admit(self, name: str) -> bool:
        """Takes a line, if one is free. It stays taken until `release`, whether or not a call begins."""
        with self._admitting:
            is_admitted = self.has_room and self.roster.add(self._process, name)
        self.report()
        return is_admitted

    def release(self, name: str) -> None:
        with self._admitting:
            self.roster.remove(self._process, name)
        self.report()

    @contextmanager
    def holding(self, call: Call, transport: str) -> Iterator[None]:
        self.count(CallBegun(transport))
        self._calls[call] = asyncio.get_running_loop()
        try:
            yield
        finally:
            del self._calls[call]

    def counting(self, forward: Callable[[Event], None]) -> Callable[[Event], None]:
        """A call's `on_event` that counts its turns, then passes each event on."""

        def on_event(event: Event) -> None:
            if isinstance(event, Answered):
                turn = event.turn
                stages = tuple(fault.stage for fault in turn.faults)
                self.count(TurnFinished(turn.status, stages, turn.timings_ms.get("first_audio")))
                self._headroom.note_turn()
            forward(event)

        return on_event

    async def hang_up(self) -> None:
        """Tell this process's callers that we are leaving, and wait for every process's calls to end."""
        for call, loop in self._calls.copy().items():
            asyncio.run_coroutine_threadsafe(call.hang_up(FAREWELL), loop)
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                while self.roster.calls():
                    await asyncio.sleep(0.05)
