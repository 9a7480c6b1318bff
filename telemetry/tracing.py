"""What a process uses to trace its turns. Nothing here makes a call wait."""

import atexit
import logging
import queue
import re
import secrets as randomness
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from telemetry.backend import Backend
from telemetry.cost import Prices
from telemetry.delivery import deliver
from telemetry.errors import TelemetryError
from telemetry.privacy import Privacy
from telemetry.provider import TURN_SPANS
from telemetry.scores import live_scores
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spans import TraceEncoder
from telemetry.spool import Spool
from telemetry.summary import LIVE, Summary, tags
from telemetry.turn import Turn

CLOSE_S = 1.5
_POLL_S = 1.0
_TRACE_ID = re.compile(r"[0-9a-f]{32}")
logger = logging.getLogger(__name__)


class Tracing:
    """One thread writes turns to disk and another delivers them, so a slow backend delays neither."""

    def __init__(self, settings: TelemetrySettings, home: Path, secrets: Sequence[str]) -> None:
        self.origin = LIVE
        """The `origin` tag of turns recorded from now on. Reports count only real calls."""
        self.prices = Prices(settings.prices)
        self.backend = Backend(settings, home)
        self._settings, self._home = settings, home
        self._secrets = (*secrets, *settings.trace_headers.values())
        self._spool = Spool(home)
        self._encoder = TraceEncoder(settings.service_name, self.prices)
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._wake = threading.Event()
        self._subscribers: list[Callable[[Turn], object]] = []
        self._closed = False
        self._writer = threading.Thread(target=self._write, name="trace-writer", daemon=True)
        self._courier = threading.Thread(target=self._deliver, name="trace-courier", daemon=True)

    @classmethod
    def open(cls, settings: TelemetrySettings, home: Path, *, secrets: Sequence[str] = ()) -> Self:
        tracing = cls(settings, home, secrets)
        TURN_SPANS.install(settings.service_name)
        tracing._writer.start()
        tracing._courier.start()
        atexit.register(tracing.close)
        return tracing

    @property
    def description(self) -> str:
        if self._settings.traces_endpoint:
            return f"OTLP to {self.backend.name}"
        experiment = self.backend.experiment
        return (
            f"MLflow at {experiment.url}" if experiment else "kept on disk; `voice-rag traces` opens MLflow"
        )

    def under(self, trace_id: str, tool_call_id: str = "") -> AbstractContextManager[None]:
        """Makes a turn's root span current, or the span of its `ToolCall` with that id.

        Spans that end inside join the turn's trace when it is recorded, and are dropped if it never is.
        """
        return TURN_SPANS.under(trace_id, tool_call_id)

    def begin(self, turn: Turn) -> None:
        """Keeps a committed turn's question, which becomes a trace if this process dies before `record`."""

    def record(self, turn: Turn) -> None:
        TURN_SPANS.take(turn.trace_id)
        self._jobs.put(partial(self._store, turn, self.origin))

    def subscribe(self, callback: Callable[[Turn], object]) -> None:
        """`callback` is given each real caller's turn once it is masked, on the writer thread."""
        self._subscribers.append(callback)

    def after_recorded(self, job: Callable[[], object]) -> None:
        """Runs `job` on the writer thread, once all that was recorded so far is stored."""
        self._jobs.put(job)

    def mask(self, call_id: str, text: str) -> str:
        """Other text of a call, masked as its turns are. Too slow for the call's own thread."""
        return self.privacy.text(text)

    def stored_name(self, name: str) -> str:
        """A call's or caller's id as it is stored: a pseudonym if it holds a phone number or the like."""
        return self.privacy.name(name)

    def feedback(self, trace_id: str, positive: bool) -> None:
        """The caller's thumb on a turn. A later one replaces it."""
        if not _TRACE_ID.fullmatch(trace_id):
            raise ValueError("A trace id is 32 hex digits.")
        self._jobs.put(partial(self._spool.add_thumb, trace_id, positive))

    def trace_url(self, trace_id: str) -> str | None:
        """A link to the trace in MLflow. None while no MLflow is known to be running."""
        experiment = self.backend.experiment
        return f"{experiment.page}?selectedEvaluationId=tr-{trace_id}" if experiment else None

    def flush(self) -> int:
        """Blocks until all that was recorded is delivered, and returns how many traces this call sent."""
        written = threading.Event()
        self._jobs.put(written.set)
        written.wait()
        return deliver(self._spool, self.backend, wait=True)

    def round_trip(self) -> str:
        """Sends a test trace and, from MLflow, reads it back and deletes it. Starts MLflow if need be."""
        server = MlflowServer.start(self._settings, self._home)
        try:
            if server:
                server.wait_ready()
            experiment = self.backend.connect()
            now = time.time()
            turn = Turn(
                randomness.token_hex(16), "doctor", 1, now, now, "Is tracing on?", "Yes.", "small_talk", {}
            )
            encoder = TraceEncoder(self._settings.service_name, self.prices)
            if not (trace := encoder.encode(turn, tags(turn, 0, "doctor"), {})):
                return "turned off by OTEL_SDK_DISABLED or OTEL_TRACES_SAMPLER"
            self.backend.export(trace)
            if not experiment:
                return f"{self.backend.name} accepted a test trace"
            self.backend.api("GET", f"3.0/mlflow/traces/tr-{turn.trace_id}")
            with suppress(TelemetryError):  # An account may be allowed to write but not to delete.
                test = {"experiment_id": experiment.id, "request_ids": [f"tr-{turn.trace_id}"]}
                self.backend.api("POST", "2.0/mlflow/traces/delete-traces", json=test)
            return f"a test trace reached {self.backend.name} and was read back"
        finally:
            if server:
                server.stop()

    def close(self) -> None:
        """Writes what is queued, and gives delivery a moment. What is left goes on the next start."""
        atexit.unregister(self.close)
        deadline = time.monotonic() + CLOSE_S
        self._jobs.put(None)
        self._writer.join(CLOSE_S)
        self._closed = True
        self._wake.set()
        self._courier.join(max(0, deadline - time.monotonic()))

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(
            self._spool.key(), self._secrets, self._settings.trace_content, self._settings.trace_audio
        )

    def _store(self, turn: Turn, origin: str) -> None:
        scores = live_scores(turn)
        if origin != LIVE:
            scores.pop("answered", None)  # An evaluation knows whether a decline was right.
        turn = (replace(self.privacy, content=False) if turn.confidential else self.privacy).apply(turn)
        labels = tags(turn, self.prices.turn(turn), origin)
        summary = Summary(turn.trace_id, turn.call_id, turn.start, turn.question, turn.answer, labels)
        self._spool.add_turn(summary, self._encoder.encode(turn, labels, scores), scores)
        for callback in self._subscribers if origin == LIVE else ():
            callback(turn)

    def _write(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:
                logger.error("A trace was lost: %s", error, exc_info=not isinstance(error, TelemetryError))
            self._wake.set()

    def _deliver(self) -> None:
        external = bool(self._settings.traces_endpoint)
        if external:
            with suppress(Exception):  # Early, so that the first turn has a link. A failure recurs below.
                self.backend.connect()
        complaint = ""
        while True:
            last_round = self._closed
            self._wake.clear()
            try:
                if external or self.backend.experiment:
                    deliver(self._spool, self.backend)
                complaint = ""
            except Exception as error:
                if str(error) != complaint:
                    level = logging.WARNING if external else logging.DEBUG
                    logger.log(level, "Traces wait on disk. %s", error)
                complaint = str(error)
            if last_round:
                return
            if not self._closed:
                self._wake.wait(_POLL_S * (3 if complaint and external else 1))
