"""One call. A room, the console, the page, `ask` and the benchmarks differ only in the audio they attach."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import replace

from livekit import rtc
from livekit.agents import NOT_GIVEN, AgentSession, room_io, utils
from livekit.agents.voice import SessionConnectOptions, SpeechHandle, TranscriptSynchronizer, io

from retrieval.types import Filters, Message
from telemetry.turn import LIVE, Fault, Listening, Turn
from voice_agent.audio.frames import CALLER_RATE, WINDOW_SECONDS
from voice_agent.call import events
from voice_agent.call.agent import DocumentAgent, NoModel
from voice_agent.call.answering import Answering
from voice_agent.call.keypad import Keypad
from voice_agent.call.ledger import Ledger, Watchers
from voice_agent.call.reply import Reply
from voice_agent.call.timeouts import GRACE_SECONDS, until_timeout
from voice_agent.call.transcript import Transcript
from voice_agent.listening.hearing import TYPED_ONLY, Hearing
from voice_agent.runtime import Runtime
from voice_agent.turn.conversation import exchanges_of
from voice_agent.turn.outcome import Outcome
from voice_agent.turn.parts import Room
from voice_agent.turn.tool_contract import LONGEST_QUERY

_MOST_TYPED = 20
"""Lines in ten seconds that each cut off an answer."""
_TYPING_SLOWNESS = 5
"""A caller who types is allowed so many times the usual silence."""


class Call:
    def __init__(
        self,
        runtime: Runtime,
        *,
        on_event: Callable[[events.Event], None],
        call_id: str | None = None,
        caller_id: str = "",
        filters: Filters | None = None,
        history: Sequence[Message] = (),
        listens: bool = True,
        echo_warmup: float | None = None,
        room: Room | None = None,
        origin: str = LIVE,
        longest_minutes: float | None = None,
    ) -> None:
        """`filters` narrow the operator's. It is deaf for its first `echo_warmup` seconds of speech.

        A trial has an `origin` such as `desk`, which tags its traces and keeps it out of the list of calls.
        """
        self.id = call_id or utils.shortuuid("call-")
        self.is_leaving = False
        self.last_heard = time.monotonic()
        self._runtime, self._on_event, self._origin = runtime, on_event, origin
        self._longest = 60 * (longest_minutes or runtime.settings.max_call_minutes)
        self._tasks: set[asyncio.Task[None]] = set()
        self._follow_up: asyncio.Task[None] | None = None
        self._has_staff = False
        self._typed: deque[float] = deque(maxlen=_MOST_TYPED)
        self._unanswered = 0
        self._is_typing = False
        self._typed_reply: SpeechHandle | None = None
        self._typing = asyncio.Lock()
        self._keypad = Keypad(self.type)
        self._closing: asyncio.Task[None] | None = None
        self._closed = asyncio.Event()
        self._synchronizer: TranscriptSynchronizer | None = None

        self._answering = answering = Answering(runtime, self.id, filters, room, reuses=self._origin == LIVE)
        self._ledger = Ledger(
            lambda conversation: answering.reply(conversation, aloud=self._is_aloud),
            Watchers(self._on_committed, lambda turn: on_event(events.Answering(turn)), self._on_answered),
            caller_id=caller_id,
            earlier=exchanges_of(history),
            keeps_audio=runtime.settings.trace_audio,
        )
        self.hearing: Hearing | None = None
        if runtime.speech and listens:
            self.hearing = Hearing(
                self,
                runtime.speech,
                answering.hosted_speech,
                runtime.settings,
                runtime.extensions,
                vocabulary=lambda: runtime.library.scoped(filters).vocabulary(),
                interim_lag=runtime.interim_lag,
                is_control_phrase=runtime.triage.is_control_phrase,
            )
        self.session: AgentSession[None] = AgentSession(
            **(self.hearing.session_options if self.hearing else TYPED_ONLY),
            llm=answering.model.hedge.model if answering.model else NoModel(),
            tts=answering.voice.tts if answering.voice else NOT_GIVEN,
            tts_text_transforms=None,
            aec_warmup_duration=echo_warmup,
            user_away_timeout=None,
            # Every part has a fallback, so no number of failures is a reason to drop the caller.
            conn_options=SessionConnectOptions(max_unrecoverable_errors=2**31),
        )
        self._ledger.watch(self.session)
        self.session.on("agent_state_changed", lambda event: on_event(events.State(event.new_state)))
        self.session.on("close", lambda event: self._close(event.reason.value))
        if self._origin == LIVE:
            runtime.desk.call_started(self.id, caller_id, room.name if room else "")

    async def start(
        self,
        *,
        room: rtc.Room | None = None,
        caller: str | None = None,
        audio_in: io.AudioInput | None = None,
        audio_out: io.AudioOutput | None = None,
        greet: bool = True,
    ) -> None:
        """In a `room`, it listens to the participant `caller`, or else to the first to come."""
        if not room:
            self._attach(audio_in, audio_out)
        options = room_io.RoomOptions(
            # Gain control would lift echo and bystanders toward the caller's level, which tells them apart.
            audio_input=room_io.AudioInputOptions(
                sample_rate=CALLER_RATE, frame_size_ms=round(1000 * WINDOW_SECONDS), auto_gain_control=False
            ),
            text_input=room_io.TextInputOptions(text_input_cb=lambda _, line: self.type(line.text)),
            participant_identity=caller or NOT_GIVEN,
        )
        agent = DocumentAgent(self._ledger, self.hearing, self._runtime.extensions.tools)
        async with self._typing:
            # A recording would go to LiveKit Cloud, and a session host would let the room drive the session.
            await self.session.start(
                agent, room=room or NOT_GIVEN, room_options=options, record=False, session_host=False
            )
            if self.hearing:
                self.hearing.attach(self.session)
            if room:
                # Speech that is interrupted before the caller has subscribed would mute the room for good.
                await asyncio.shield(self.session.room_io.wait_for_ready())
            if greet and not self.is_leaving:
                with contextlib.suppress(RuntimeError):  # The caller has hung up already.
                    self._say(self._runtime.playbook.greeting)
        if room or audio_in:
            self._spawn(self._end_at_timeout())

    def type(self, text: str) -> None:
        """A blank line says only that the caller is still typing."""
        self.last_heard = now = time.monotonic()
        if not (words := text.strip()):
            return
        self._is_typing = True
        if self.agent_has_floor or self._unanswered:
            self._typed.append(now)
        if len(self._typed) == _MOST_TYPED and now - self._typed[0] < 10:
            self._spawn(self.hang_up(self._runtime.playbook.phrases.too_fast))
        elif not (self.is_leaving or self._has_staff):
            self._unanswered += 1
            # One character over the limit is enough for the turn to refuse it.
            self._spawn(self._answer_typed(words[: LONGEST_QUERY + 1]))

    def press(self, key: str) -> None:
        """A key of a telephone's keypad."""
        self.last_heard = time.monotonic()
        self._keypad.press(key)

    async def hand_to_staff(self, name: str) -> None:
        """Introduces staff who have joined the room. From then on, the agent neither listens nor speaks."""
        if self._has_staff or self.is_leaving:
            return
        self._has_staff = True
        self._runtime.desk.staff_joined(self.id)
        await utils.aio.cancel_and_wait(*filter(None, [self._follow_up]))
        self.session.input.set_audio_enabled(False)
        self._on_event(events.StaffJoined(name))
        await self._say_over(self._runtime.playbook.phrases.staff_joined.format(name=name))

    async def hang_up(self, farewell: str | None = None, reason: str = "hung_up") -> None:
        if not self.is_leaving:
            self.is_leaving = True
            if farewell:
                await self._say_over(farewell)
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

    def heard(self, listening: Listening, fault: str) -> None:
        self.last_heard, self._is_typing = time.monotonic(), False
        self._ledger.heard(listening)
        if fault:
            self._ledger.fault(Fault(time.time(), "stt", fault, listening.model))

    def overran(self) -> None:
        self._say(self._runtime.playbook.phrases.too_long, interruptible=False)

    # What the timeouts ask of it.

    @property
    def idle_timeout(self) -> float:
        usual, last = self._runtime.settings.silence_seconds, self._ledger.last_outcome
        usual *= _TYPING_SLOWNESS if self._is_typing else 1
        return max(usual, last.idle_timeout or 0) if last else usual

    @property
    def is_busy(self) -> bool:
        is_waiting = self._has_staff or bool(self._follow_up and not self._follow_up.done())
        return is_waiting or self.agent_has_floor or self.session.user_state == "speaking"

    def prompt(self) -> None:
        self._say(self._runtime.playbook.phrases.still_there)

    async def _end_at_timeout(self) -> None:
        reason = await until_timeout(self, self._longest)
        phrases = self._runtime.playbook.phrases
        if not self._has_staff:
            await self.hang_up(phrases.silent_goodbye if reason == "silence" else phrases.time_is_up, reason)

    # What the ledger reports.

    def _on_committed(self, turn: Turn) -> None:
        if self._origin == LIVE:
            self._runtime.tracing.begin(turn)

    def _on_answered(self, turn: Turn, reply: Reply) -> None:
        self._answering.learn_from(turn, reply)
        self._runtime.tracing.record(replace(turn, origin=self._origin))
        self._on_event(events.Answered(turn))
        if reply.outcome and not self.is_leaving:
            self._act_on(reply.outcome, was_heard=not turn.interrupted)

    def _act_on(self, outcome: Outcome, *, was_heard: bool) -> None:
        if outcome.ends_call and was_heard:
            self._close("transferred" if outcome.status == "handed_over" else "goodbye")
        elif outcome.follow_up and not self._has_staff:
            if self._follow_up and self._follow_up is not asyncio.current_task():
                self._follow_up.cancel()
            self._follow_up = self._spawn(self._follow(outcome.follow_up))

    async def _follow(self, follow_up: Callable[[], Awaitable[Outcome | None]]) -> None:
        if not (outcome := await follow_up()):
            return
        if outcome.text:
            await self.session.wait_for_idle()
            self._ledger.said_unprompted(outcome)
            await self._say(outcome.text)
        self._act_on(outcome, was_heard=True)

    @property
    def _is_aloud(self) -> bool:
        return self.session.output.audio is not None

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
        """Words that answer no turn, such as the greeting."""
        speech = self._answering.speech(
            lambda *why: self._ledger.fault(Fault(time.time(), "tts", *why)), aloud=self._is_aloud
        )
        speech.say(text, is_last=True)
        speech.end_stretch()

        async def release(handle: SpeechHandle) -> None:
            try:
                await handle.wait_for_playout()
                speech.keep_recording()
            finally:
                await speech.aclose()

        sound = speech.sound() if speech.stretches else NOT_GIVEN
        handle = self.session.say(text, audio=sound, allow_interruptions=interruptible, add_to_chat_ctx=False)
        self._spawn(release(handle))
        return handle

    async def _say_over(self, text: str) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await self.session.interrupt(force=True)
                await self._say(text, interruptible=False)

    async def _answer_typed(self, text: str) -> None:
        async with self._typing:
            # A reply to the line before may be queued, and not yet LiveKit's current speech.
            is_replying = self._typed_reply and not self._typed_reply.done()
            if (self.session.current_speech or is_replying) and not self.is_leaving:
                await self.session.interrupt(force=True)
            if not self.is_leaving:
                self._typed_reply = self.session.generate_reply(user_input=text)
            self._unanswered -= 1

    def _spawn(self, job: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _close(self, reason: str) -> None:
        self.is_leaving = True
        self._closing = self._closing or asyncio.create_task(self._release(reason))

    async def _release(self, reason: str) -> None:
        try:
            self._keypad.cancel()
            await utils.aio.cancel_and_wait(*self._tasks)
            await self.session.aclose()
            for part in (self._ledger, self._synchronizer, self.hearing, self._answering):
                if part:
                    await part.aclose()
        finally:
            self._runtime.desk.call_ended(self.id, reason)
            self._closed.set()
            self._on_event(events.Ended(reason))
