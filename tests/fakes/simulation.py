"""Runs whole calls, with their real models, on a virtual clock, so that load cannot change what happens."""

import asyncio
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partialmethod
from unittest import mock

from livekit.agents import llm
from pydantic import BaseModel

from tests.virtual_time import VirtualLoop
from voice_agent.providers.piper import Piper


class _SimulatedLoop(VirtualLoop):
    """The clock stands still while another thread works, and each executor takes the time given for it."""

    def __init__(self, delays):
        super().__init__()
        self._delays, self._threads = delays, ThreadPoolExecutor(1)

    def time(self):
        return float(super().time())  # LiveKit sleeps for NumPy's floats, which must not reach a trace.

    def run_in_executor(self, executor, job, *arguments):
        result = Future()

        def run():
            if result.set_running_or_notify_cancel():
                wait([done := (executor or self._threads).submit(job, *arguments)])
                if error := done.exception():
                    result.set_exception(error)
                else:
                    result.set_result(done.result())

        self.call_later(self._delays.get(executor, 0), run)
        return asyncio.wrap_future(result, loop=self)

    def close(self):
        self._threads.shutdown()
        super().close()


def _dated_now(message, **fields):
    """A message's default date comes from the real clock, and the history is sorted by it."""
    BaseModel.__init__(message, **{"created_at": time.time()} | fields)


def simulate(call, delays=()):
    """The result of the coroutine `call`.

    LiveKit reads the wall clock, so that is virtual here too. Piper speaks the same way every time.
    """
    loop, thread = _SimulatedLoop(dict(delays)), threading.current_thread()

    def virtual(real):
        start = real()
        return lambda: start + loop.time() if threading.current_thread() is thread else real()

    clocks = {name: virtual(getattr(time, name)) for name in ("time", "monotonic", "perf_counter")}
    steady = partialmethod(Piper.speak, steady=True)
    with (
        mock.patch.multiple(time, **clocks),
        mock.patch.object(Piper, "speak", steady),
        mock.patch.object(llm.ChatMessage, "__init__", _dated_now),
    ):
        return asyncio.run(call, loop_factory=lambda: loop)
