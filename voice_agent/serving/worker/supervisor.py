"""Child processes that are started again when they die, and stopped when we end."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from telemetry.errors import TelemetryError
from telemetry.server import MlflowServer
from voice_agent.errors import VoiceRagError
from voice_agent.settings import Settings

QUICK_DEATHS = 5
STEADY_SECONDS = 60


def report(message: str) -> None:
    with suppress(OSError):  # The terminal may be gone.
        print(message, file=sys.stderr, flush=True)


class Child(Protocol):
    def launch(self) -> None: ...

    def check(self) -> None:
        """Raises, with the cause, once the process has ended."""

    def stop(self) -> None: ...


class Supervisor:
    """Looks after a child that is already launched."""

    def __init__(self, child: Child, look_seconds: float = 0.1) -> None:
        self.on_death: Callable[[], None] = lambda: None
        self._child, self._look_seconds = child, look_seconds
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="supervisor", daemon=True)

    def __enter__(self) -> Supervisor:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        try:
            self._thread.join()
        finally:
            self._child.stop()

    @property
    def given_up(self) -> bool:
        return not self._thread.is_alive()

    def _watch(self) -> None:
        deaths, last_death, step = 0, 0.0, self._child.check
        while not self._closing.wait(self._look_seconds):
            try:
                step()
                step = self._child.check
            except (VoiceRagError, TelemetryError) as error:
                self.on_death()
                deaths = 1 if time.monotonic() - last_death > STEADY_SECONDS else deaths + 1
                last_death, step = time.monotonic(), self._child.launch
                if deaths == QUICK_DEATHS:
                    report(f"{error}. It keeps stopping, so it is left off.")
                    return
                report(f"{error}. Starting it again.")


@contextmanager
def own_mlflow(settings: Settings) -> Iterator[MlflowServer | None]:
    """The home's MLflow, kept running, unless traces go elsewhere."""
    if server := MlflowServer.start(settings, settings.home):
        with Supervisor(server):
            yield server
    else:
        yield None
