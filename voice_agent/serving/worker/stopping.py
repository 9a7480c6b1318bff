"""How a serving process ends: SIGTERM lets calls finish, and Ctrl-C or a second signal says goodbye now."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voice_agent.serving.worker.switchboard import Switchboard

# A closed terminal sends SIGHUP, and Windows has SIGBREAK in its place.
SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def _handling(handler: Callable[[int], None]) -> Iterator[None]:
    # Under nohup, SIGHUP is ignored and must stay so.
    wanted = [each for each in SIGNALS if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, lambda number, _: handler(number)) for each in wanted}
    try:
        yield
    finally:
        for each, previous in before.items():
            signal.signal(each, previous)


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """While starting, a signal unwinds the stack, so that whatever has been started is stopped."""
    with _handling(lambda _: sys.exit(0)):
        yield


class Stop:
    """While serving, signals are noted here instead."""

    def __init__(self) -> None:
        self.asked = asyncio.Event()
        self._urgent = asyncio.Event()
        self.on_signal: Callable[[int], None] = lambda _: None

    @contextmanager
    def listening(self) -> Iterator[Stop]:
        loop = asyncio.get_running_loop()

        def forward(number: int) -> None:
            loop.call_soon_threadsafe(self.note, number)

        with _handling(forward):
            yield self

    def note(self, number: int) -> None:
        if number != signal.SIGTERM or self.asked.is_set():
            self._urgent.set()
        self.asked.set()
        self.on_signal(number)

    async def drain(self, switchboard: Switchboard, seconds: float) -> None:
        """Wait for a signal, then until no call is left."""
        await self.asked.wait()
        switchboard.draining = True
        if switchboard.is_first and (calls := switchboard.roster.calls()) and not self._urgent.is_set():
            print(
                f"Draining {calls} call(s) for up to {seconds} s. Signal again to hang up.", file=sys.stderr
            )
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while switchboard.roster.calls() and not self._urgent.is_set():
                    await asyncio.sleep(0.05)
        await switchboard.hang_up()
