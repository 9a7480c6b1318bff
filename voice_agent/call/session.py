"""One call. A room, the console, the page, `ask` and the benchmarks differ only in the audio they attach."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import Any

from livekit import rtc
from livekit.agents import NOT_GIVEN, AgentSession, TurnHandlingOptions, room_io, utils
from livekit.agents.voice import SessionConnectOptions, SpeechHandle, TranscriptSynchronizer, io

from retrieval.types import Filters, Message
from telemetry.turn import Listening
from voice_agent.audio.frames import CALLER_RATE, frame
from voice_agent.call.agent import DocumentAgent
from voice_agent.call.events import Answered, Ended, Event, State
from voice_agent.call.ledger import Ledger
from voice_agent.english import phrases
from voice_agent.listening.activity import SharedVAD
from voice_agent.listening.listener import Listener
from voice_agent.listening.utterance import Utterance
from voice_agent.providers.connections import Connections
from voice_agent.providers.whisper import WhisperSTT
from voice_agent.runtime import Runtime
from voice_agent.speaking.transcript import Transcript
from voice_agent.speaking.voice import Voice
from voice_agent.turn.guard import clauses_of

# Left unnamed, turn detection and interruption would send the caller's audio to LiveKit Cloud.
_TURNS: TurnHandlingOptions = {
    "turn_detection": "stt",
    "endpointing": {"min_delay": 0.0},
    # Any voice pauses the answer. The listener then ends it for real words, or it resumes.
    "interruption": {"mode": "vad", "min_duration": 0.1, "false_interruption_timeout": 0.1},
    "preemptive_generation": {"preemptive_tts": True, "max_speech_duration": 30, "max_retries": 5},
}
_MOST_TYPED = 20
"""Lines in ten seconds that each cut off an answer."""
_FAREWELL_SECONDS = 15


class Call:
    def __init__(
        self,
        runtime: Runtime,
        *,
        on_event: Callable[[Event], None],
        call_id: str | None = None,
        caller_id: str = "",
        filters: Filters | None = None,
        history: Sequence[Message] = (),
        listens: bool = True,
        echo_warmup: float | None = None,
    ) -> None:
        """`filters` narrow the operator's. It is deaf for its first `echo_warmup` seconds of speech."""
        self.id = call_id or utils.shortuuid("call-")
        self._settings, self._on_event = runtime.settings, on_event
        self._ledger = Ledger(runtime, self.id, caller_id, self._on_turn)
        self._connections = Connections(runtime)
        self._tasks: set[asyncio.Task[None]] = set()
        self._typed: deque[float] = deque(maxlen=_MOST_TYPED)
        self._unanswered = 0
        self._typing = asyncio.Lock()
        self._closing: asyncio.Task[None] | None = None
        self._closed = asyncio.Event()
        self.is_leaving = False
        self._synchronizer: TranscriptSynchronizer | None = None
        self._last_active = self._last_heard = time.monotonic()

        query_info = runtime.query_info(filters)
        self.listener: Listener | None = None
        self._voice: Voice | None = None
        hearing: dict[str, Any] = {"vad": None}
        if speech := runtime.speech:
            self._voice = Voice(
                speech.piper, self._connections.synthesiser(), lambda *why: self._ledger.fault("tts", *why)
            )
        if speech and listens:
            whisper = WhisperSTT(speech.whisper, lambda: query_info.library().vocabulary())
            hosted = self._connections.recogniser(query_info.library().vocabulary())
            self.listener = Listener(self, whisper, hosted, runtime.interim_lag)
            hearing = {"vad": SharedVAD(speech.vad, self.listener), "stt": hosted or whisper}
        self.session: AgentSession[None] = AgentSession(
            **hearing,
            llm=self._connections.answerer(query_info),
            tts=self._voice.tts if self._voice else NOT_GIVEN,
            turn_handling=_TURNS,
            tts_text_transforms=None,
            aec_warmup_duration=echo_warmup,
            user_away_timeout=None,
            # Every part has a fallback, so no number of failures is a reason to drop the caller.
            conn_options=SessionConnectOptions(max_unrecoverable_errors=2**31),
        )
        scope = frozenset((filters or {}).items())
        self._agent = DocumentAgent(
            runtime, query_info, self._ledger, self.listener, self._voice, scope=scope, history=history
        )
        self._ledger.watch(self.session)
        self.session.on("agent_state_changed", lambda event: on_event(State(event.new_state)))
        self.session.on("close", lambda event: self._close(event.reason.value))

    async def start(
        self,
        *,
        room: rtc.Room | None = None,
        audio_in: io.AudioInput | None = None,
        audio_out: io.AudioOutput | None = None,
        greet: bool = True,
    ) -> None:
        if not room:
            self._attach(audio_in, audio_out)
        options = room_io.RoomOptions(
            audio_input=room_io.AudioInputOptions(sample_rate=CALLER_RATE, frame_size_ms=20),
            text_input=room_io.TextInputOptions(text_input_cb=lambda _, line: self.type(line.text)),
        )
        async with self._typing:
            # A recording would go to LiveKit Cloud, and a session host would let the room drive the session.
            await self.session.start(
                self._agent, room=room or NOT_GIVEN, room_options=options, record=False, session_host=False
            )
            if room:
                # Speech that is interrupted before the caller has subscribed would mute the room for good.
                await asyncio.shield(self.session.room_io.wait_for_ready())
            if greet and not self.is_leaving:
                with contextlib.suppress(RuntimeError):  # The caller has hung up already.
                    self._say(self._settings.greeting)
        if room or audio_in:
            self._spawn(self._mind_the_time())

    def type(self, text: str) -> None:
        now = time.monotonic()
        if self.agent_has_floor or self._unanswered:
            self._typed.append(now)
        if len(self._typed) == _MOST_TYPED and now - self._typed[0] < 10:
            self._spawn(self.hang_up(phrases.TOO_FAST))
        elif text.strip() and not self.is_leaving:
            self._last_heard = now
            self._unanswered += 1
            self._spawn(self._answer_typed(text.strip()))

    async def hang_up(self, farewell: str | None = None, reason: str = "hung_up") -> None:
        if not self.is_leaving:
            self.is_leaving = True
            if farewell:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_FAREWELL_SECONDS):
                        await self.session.interrupt(force=True)
                        await self._say(farewell, interruptible=False)
            self._close(reason)
        await self.wait_closed()

    async def aclose(self) -> None:
        self._close("hung_up")
        await self.wait_closed()

    async def wait_closed(self) -> None:
        await self._closed.wait()

    # What the listener asks of the call.

    @property
    def agent_has_floor(self) -> bool:
        speech = self.session.current_speech
        return speech is not None and not speech.interrupted and not speech.done()

    def interrupt(self) -> None:
        if (speech := self.session.current_speech) and speech.allow_interruptions:
            speech.interrupt()

    def heard(self, utterance: Utterance, model: str, fault: str) -> None:
        self._last_heard = time.monotonic()
        wav = frame(bytes(utterance.pcm), CALLER_RATE).to_wav_bytes() if self._settings.trace_audio else None
        self._ledger.listening = Listening(utterance.start, utterance.speech_end, time.time(), model, wav)
        if fault:
            self._ledger.fault("stt", fault, model)

    def overran(self) -> None:
        self._say(phrases.TOO_LONG, interruptible=False)

    def _attach(self, audio_in: io.AudioInput | None, audio_out: io.AudioOutput | None) -> None:
        transcript = Transcript(self._on_event)
        self.session.on("user_input_transcribed", transcript.on_caller)
        self.session.input.audio = audio_in
        self.session.output.transcription = transcript
        if audio_out:
            # Knowing how far the words have got is also what keeps unheard ones out of the history.
            self._synchronizer = TranscriptSynchronizer(
                next_in_chain_audio=audio_out, next_in_chain_text=transcript
            )
            self.session.output.audio = self._synchronizer.audio_output
            self.session.output.transcription = self._synchronizer.text_output

    def _say(self, text: str, *, interruptible: bool = True) -> SpeechHandle:
        async def clauses() -> AsyncIterator[str]:
            for clause in clauses_of(text):
                yield clause

        speech = self.session.say(clauses(), allow_interruptions=interruptible, add_to_chat_ctx=False)
        self._ledger.stock_phrase(text)
        return speech

    async def _answer_typed(self, text: str) -> None:
        async with self._typing:
            if self.session.current_speech and not self.is_leaving:
                await self.session.interrupt(force=True)
            if not self.is_leaving:
                self.session.generate_reply(user_input=text)
            self._unanswered -= 1

    def _on_turn(self, event: Event) -> None:
        self._on_event(event)
        if isinstance(event, Answered) and self._ledger.caller_said_goodbye:
            self._close("goodbye")

    async def _mind_the_time(self) -> None:
        """One prompt after a long silence, then a goodbye; and a goodbye at the limit on a call's length."""
        patience = self._settings.silence_seconds
        limit = time.monotonic() + 60 * self._settings.max_call_minutes
        prompted = 0.0
        while True:
            await asyncio.sleep(min(1.0, patience / 4))
            now = time.monotonic()
            busy = self.agent_has_floor or self.session.user_state == "speaking"
            if now > limit + (_FAREWELL_SECONDS if busy else 0):
                await self.hang_up(phrases.TIME_IS_UP, "time_limit")
            elif busy:
                self._last_active = now
            elif now - max(self._last_active, self._last_heard) > patience:
                if prompted > self._last_heard:
                    await self.hang_up(phrases.SILENT_GOODBYE, "silence")
                prompted = now
                self._say(phrases.STILL_THERE)

    def _spawn(self, job: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _close(self, reason: str) -> None:
        self.is_leaving = True
        self._closing = self._closing or asyncio.create_task(self._release(reason))

    async def _release(self, reason: str) -> None:
        try:
            await utils.aio.cancel_and_wait(*self._tasks)
            await self.session.aclose()
            self._ledger.close()
            for part in (self._synchronizer, self._voice, self._connections):
                if part:
                    await part.aclose()
        finally:
            self._closed.set()
            self._on_event(Ended(reason))
