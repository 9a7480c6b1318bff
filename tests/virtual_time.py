"""An event loop whose clock jumps to the next timer, so that a test of timing takes no time."""

import asyncio
import functools
import selectors


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        ready = super().select(0)
        if ready or timeout is None:
            return ready or super().select(None)
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """Work on other threads takes no virtual time only while no timer is set, so fake it instead."""

    def __init__(self):
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now


def on_virtual_time(test):
    """Runs an async test on a `VirtualLoop`. Read the time from the running loop."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures), loop_factory=VirtualLoop)

    return run
