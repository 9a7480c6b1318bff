"""The desk, as calls use it. SQLAlchemy loads on a background thread, so that opening costs nothing."""

import atexit
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from telemetry.tracing import Tracing
from telemetry.turn import Turn
from voice_agent.desk.background import Background
from voice_agent.desk.errors import DeskError
from voice_agent.desk.pins import Pins, read_copy, write_copy
from voice_agent.settings import Settings
from voice_agent.settings.desk import FOLDER, KEY_FILE

if TYPE_CHECKING:
    from voice_agent.desk.answers import Answers
    from voice_agent.desk.store import Store

STAFF_ATTRIBUTE = "voice-rag.staff"
"""A room's participant with this attribute is a member of staff. Its value is their name."""
POLL_SECONDS = 1.0
HEARTBEAT_SECONDS = 10.0
RETENTION_SECONDS = 3600.0
FIRST_PINS_SECONDS = 2.0
CLOSE_SECONDS = 5.0
LAST_EVENTS_SECONDS = 2.0


@dataclass(frozen=True)
class _LiveCall:
    caller_id: str
    room: str
    started: float


class Desk:
    """Safe to share among threads. A method blocks, or raises `DeskError`, only where it says so."""

    def __init__(self, settings: Settings, tracing: Tracing) -> None:
        self._settings, self._tracing = settings, tracing
        self.folder = settings.home / FOLDER
        self.pins: Pins = read_copy(self.folder)
        self._live: dict[str, _LiveCall] = {}
        self._store: Store | None = None
        self._opening, self._reading_pins, self._sending = (threading.Lock() for _ in range(3))
        self._pins_read = threading.Event()
        self._background = Background()

    @classmethod
    def open(cls, settings: Settings, tracing: Tracing) -> Self:
        self = cls(settings, tracing)
        tracing.subscribe(self._add_turn)
        self._background.repeat("pins", self.refresh_pins, POLL_SECONDS)
        self._background.repeat("heartbeat", self._heartbeat, HEARTBEAT_SECONDS)
        if settings.webhook_url:
            self._background.repeat("webhook", self._send_events, POLL_SECONDS)
        if settings.retention_days:
            self._background.repeat(
                "retention", lambda: self.store.erasure.apply_retention(), RETENTION_SECONDS
            )
        if settings.database_url:
            self._background.repeat("erasure", lambda: self.store.erasure.catch_up(), HEARTBEAT_SECONDS)
            # Another machine may have changed the pins since they were copied here.
            self._pins_read.wait(FIRST_PINS_SECONDS)
        atexit.register(self.close)
        return self

    def close(self) -> None:
        """Blocks while what is queued is written. Close the desk before its `Tracing`."""
        atexit.unregister(self.close)
        if self._background.stopping.is_set():
            return
        for call_id in list(self._live):
            self.call_ended(call_id, "shutdown")
        recorded = threading.Event()
        self._tracing.after_recorded(recorded.set)
        recorded.wait(CLOSE_SECONDS)
        self._background.stop(CLOSE_SECONDS)
        if self._settings.webhook_url:  # What is not sent in this moment goes at the next start.
            self._background.run_once("webhook", self._send_events).join(LAST_EVENTS_SECONDS)
        if self._store:
            self._store.database.close()

    def flush(self) -> None:
        """Blocks until all that was recorded so far is in the database."""
        written = threading.Event()
        self._write(lambda _: written.set())
        written.wait()

    @property
    def store(self) -> Store:
        """Blocks the first time, while SQLAlchemy loads."""
        with self._opening:
            if self._store is None:
                from voice_agent.desk.store import Store

                self._store = Store(self._settings, self.folder, self._tracing)
            return self._store

    @property
    def has_readers(self) -> bool:
        """Whether anyone would see a message: the desk is served here or elsewhere, or there is a webhook."""
        settings = self._settings
        is_configured = settings.webhook_url or settings.desk_key or settings.database_url
        return bool(is_configured) or (self.folder / KEY_FILE).exists()

    @property
    def answers(self) -> Answers:
        return self.store.answers

    def call_started(self, call_id: str, caller_id: str, room: str) -> None:
        """Only the turns of calls announced here are kept."""
        call = self._live[call_id] = _LiveCall(caller_id, room, time.time())
        self._write(lambda _: self._store_call(call_id, call))

    def call_ended(self, call_id: str, reason: str) -> None:
        if self._live.pop(call_id, None):
            now = time.time()
            self._write(lambda store: store.recorder.end(self._name(call_id), reason, now))

    def rate(self, trace_id: str, positive: bool) -> None:
        self._write(lambda store: store.recorder.rate(trace_id, positive))

    def leave_message(self, call_id: str, name: str, number: str, reason: str) -> None:
        """Blocks until the message is stored, or raises."""
        from voice_agent.desk.recorder import Message

        self._store_call(call_id, self._live.get(call_id))
        self.store.recorder.add_message(self._name(call_id), Message(name, number, reason))

    def staff_present(self) -> bool:
        """Blocks. Whether a desk page is open, with someone available."""
        try:
            return self.store.presence.anyone()
        except DeskError:
            return False

    def ask_for_staff(self, call_id: str) -> None:
        """Blocks until every desk can see the caller waiting, or raises."""
        self._store_call(call_id, self._live.get(call_id))
        self.store.recorder.start_waiting(self._name(call_id), time.time())

    def stop_waiting(self, call_id: str) -> None:
        now = time.time()
        self._write(lambda store: store.recorder.stop_waiting(self._name(call_id), now))

    def staff_joined(self, call_id: str) -> None:
        now = time.time()
        self._write(lambda store: store.recorder.staff_joined(self._name(call_id), now))

    def refresh_pins(self) -> None:
        """Blocks, or raises. It runs every second anyway."""
        try:
            with self._reading_pins:
                pins = self.store.pinboard.read(self.pins)
                if pins is not self.pins:
                    self.pins = pins
                    write_copy(self.folder, pins)
        finally:
            self._pins_read.set()

    def _name(self, name: str) -> str:
        return self._tracing.stored_name(name)

    def _write(self, job: Callable[[Store], object]) -> None:
        """Turns reach us through the tracing thread, so all else goes that way too, to stay in order."""
        self._tracing.after_recorded(lambda: self._background.write(lambda: job(self.store)))

    def _store_call(self, call_id: str, call: _LiveCall | None) -> None:
        if call:
            self.store.recorder.start(
                self._name(call_id), self._name(call.caller_id), call.room, call.started
            )

    def _add_turn(self, turn: Turn) -> None:
        self._background.write(lambda: self.store.recorder.add_turn(turn, self._tracing.prices.turn(turn)))

    def _heartbeat(self) -> None:
        if live := [self._name(call_id) for call_id in list(self._live)]:
            self.store.recorder.heartbeat(live)
        self.store.recorder.end_lost_calls()

    def _send_events(self) -> None:
        with self._sending:
            while self.store.outbox.send_next():
                pass
