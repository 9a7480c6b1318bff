"""What a process uses to trace its turns. Nothing here makes a call wait."""

import atexit
import logging
import queue
import re
import secrets as randomness
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from cachetools import TTLCache

from telemetry import erasure
from telemetry.backend import Backend
from telemetry.cost import Prices
from telemetry.delivery import deliver
from telemetry.errors import TelemetryError
from telemetry.foreign import worth_keeping
from telemetry.privacy import Masked, Privacy
from telemetry.provider import TURN_SPANS
from telemetry.scores import Scores, live_scores
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spans import TraceEncoder
from telemetry.spool import Spool
from telemetry.summary import UNFINISHED, Summary, tags
from telemetry.turn import LIVE, Turn

CLOSE_S = 1.5
"""How long exit waits for delivery."""
_LONGEST_WRITE_S = 30
_POLL_S = 1.0
# How many turns of how many calls are kept in memory, and how long, to be masked again.
_RECENT_TURNS, _RECENT_CALLS, _RECENT_S = 20, 100, 600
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
        self._recent: TTLCache[str, deque[tuple[Masked, Scores]]] = TTLCache(_RECENT_CALLS, _RECENT_S)
        self._complaint = ""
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
        self._jobs.put(partial(self._store_question, self._with_origin(turn)))

    def record(self, turn: Turn) -> None:
        self._jobs.put(partial(self._store, self._with_origin(turn)))

    def _with_origin(self, turn: Turn) -> Turn:
        return replace(turn, origin=self.origin) if turn.origin == LIVE else turn

    def subscribe(self, callback: Callable[[Turn], object]) -> None:
        """`callback` is given each real caller's turn once it is masked, on the writer thread.

        A turn comes a second time, masked further, if a later one shows that it held a personal detail.
        """
        self._subscribers.append(callback)

    def after_recorded(self, job: Callable[[], object]) -> None:
        """Runs `job` on the writer thread, once all that was recorded so far is stored."""
        self._jobs.put(job)

    def mask(self, call_id: str, text: str) -> str:
        """Other text of a call, masked as its turns are. Too slow for the call's own thread."""
        return self.privacy.text(text, call_id)

    def stored_name(self, name: str) -> str:
        """A call's or caller's id as it is stored: a pseudonym if it holds a phone number or the like."""
        return self.privacy.name(name)

    def forget(self, call_id: str) -> erasure.Erased:
        """Erases a call's traces wherever they are, including those still queued. It takes seconds."""
        self._on_writer(partial(self._drop_from_memory, call_id))
        return erasure.forget(self._settings, self._home, call_id)

    def forget_before(self, before: float) -> erasure.Erased:
        """Erases every trace that began before a time, in seconds since the epoch. It takes seconds."""
        self._on_writer(self._recent.expire)
        return erasure.forget_before(self._settings, self._home, before)

    def _drop_from_memory(self, call_id: str) -> None:
        self.privacy.forget(call_id)
        self._recent.pop(self.privacy.name(call_id), None)

    def _on_writer(self, job: Callable[[], object]) -> None:
        """Runs a job after all that was recorded so far, and waits for it."""
        if threading.current_thread() is self._writer or not self._writer.is_alive():
            job()
            return
        done = threading.Event()
        self._jobs.put(job)
        self._jobs.put(done.set)
        while not done.wait(_POLL_S) and self._writer.is_alive():
            pass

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
        self._on_writer(self._wake.set)
        return deliver(self._spool, self.backend, wait=True)

    def round_trip(self) -> str:
        """Sends a test trace and, from MLflow, reads it back and deletes it. Starts MLflow if need be."""
        from telemetry.mlflow_client import mlflow_client

        with MlflowServer.start(self._settings, self._home) or nullcontext() as server:
            if server:
                server.wait_ready()
            experiment = self.backend.connect()
            now, trace_id = time.time(), randomness.token_hex(16)
            turn = Turn(
                trace_id, "doctor", 1, now, now, "Is tracing on?", "Yes.", "small_talk", {}, origin="doctor"
            )
            encoder = TraceEncoder(self._settings.service_name, self.prices)
            if not (trace := encoder.encode(turn, tags(turn, 0), {})):
                return "turned off by OTEL_SDK_DISABLED or OTEL_TRACES_SAMPLER"
            self.backend.export([trace])
            if not experiment:
                return f"{self.backend.name} accepted a test trace"
            with mlflow_client(self.backend) as client:
                client.get_trace(f"tr-{trace_id}", display=False)
            # An account may be allowed to write but not to delete.
            with suppress(TelemetryError), mlflow_client(self.backend) as client:
                client.delete_traces(experiment.id, trace_ids=[f"tr-{trace_id}"])
            return f"a test trace reached {self.backend.name} and was read back"

    def close(self) -> None:
        """Writes what is queued, and gives delivery a moment. What is left goes on the next start."""
        atexit.unregister(self.close)
        self._jobs.put(None)
        self._writer.join(_LONGEST_WRITE_S)
        self._spool.close()
        self._closed = True
        self._wake.set()
        self._courier.join(CLOSE_S)

    @cached_property
    def privacy(self) -> Privacy:
        try:
            key = self._spool.key()
        except TelemetryError:
            key = randomness.token_bytes(
                32
            )  # Subscribers still get their turns. The spool reports its own fault.
        return Privacy(self._settings, key, self._secrets)

    def _store_question(self, turn: Turn) -> None:
        turn = self.privacy.unfinished(turn)
        labels = tags(turn, 0) | {"status": UNFINISHED}
        self._spool.begin_turn(Summary.of(turn, labels), self._encoder.encode(turn, labels, {}))

    def _store(self, turn: Turn) -> None:
        scores = live_scores(turn)
        if turn.origin != LIVE:
            scores.pop("answered", None)  # An evaluation knows whether a decline was right.
        masked = self.privacy.apply(turn, worth_keeping(TURN_SPANS.take(turn.trace_id)))
        recent = self._recent.get(masked.turn.call_id) or deque(maxlen=_RECENT_TURNS)
        self._recent[masked.turn.call_id] = recent
        self._keep(masked, scores)
        for place, (earlier, its_scores) in enumerate(list(recent) if masked.taught else ()):
            if (further := self.privacy.apply_known(earlier, turn.call_id)) != earlier:
                recent[place] = further, its_scores
                self._keep(further, its_scores, corrects=True)
        recent.append((masked, scores))

    def _keep(self, masked: Masked, scores: Scores, *, corrects: bool = False) -> None:
        turn = masked.turn
        try:
            labels = tags(turn, self.prices.turn(turn))
            trace = self._encoder.encode(turn, labels, scores, masked.spans)
            self._spool.add_turn(Summary.of(turn, labels), trace, scores, corrects=corrects)
            self._complaint = ""
        finally:
            for callback in self._subscribers if turn.origin == LIVE else ():
                callback(turn)

    def _write(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except TelemetryError as error:
                if not self._complaint:
                    logger.error("Traces cannot be kept. %s", error)
                self._complaint = str(error)
            except Exception:
                logger.exception("A trace was lost.")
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
                if str(error) not in (complaint, self._complaint):
                    level = logging.WARNING if external else logging.DEBUG
                    logger.log(level, "Traces wait on disk. %s", error)
                complaint = str(error)
            if last_round:
                return
            if not self._closed:
                self._wake.wait(_POLL_S * (3 if complaint and external else 1))
