"""Callers in real LiveKit rooms, and a simulated recogniser that knows their clips after Opus."""

import asyncio
import json
import time
from dataclasses import dataclass

import numpy as np
from livekit import rtc

from tests.fakes.cartesia import Ink
from tests.fakes.clips import Clip
from voice_agent.audio.frames import CALLER_RATE
from voice_agent.serving.messages import TOPIC
from voice_agent.serving.tokens import LiveKit

AUDIBLE = 400
FRAME_SECONDS = 0.04
OPENING, SLACK = CALLER_RATE // 4, CALLER_RATE // 20
"""In samples: how much of a clip identifies it, and how far the codec may move its first audible one."""
LEAST_LIKENESS = 0.25
ANSWER_SECONDS = 60


class InkBehindOpus(Ink):
    """Opus changes every sample, so this takes the clip being spoken whose waveform is most alike."""

    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.being_spoken: set[Clip] = set()

    def _recognise(self, sound: bytes, rate: int) -> tuple[bytes, list[tuple[float, str, str]] | None]:
        loud = np.flatnonzero(np.abs(np.frombuffer(sound, np.int16).astype(int)) > AUDIBLE)
        sound = sound[2 * loud[0] :] if len(loud) else b""
        if len(sound) < 2 * (OPENING + 2 * SLACK):
            return sound, None
        likeness = {clip: _likeness(sound, clip.pcm) for clip in self.being_spoken.copy()}
        clip = max(likeness, key=likeness.__getitem__, default=None)
        if clip is None or likeness[clip] < LEAST_LIKENESS:
            return sound[2 * SLACK :], None
        self.being_spoken.discard(clip)
        return sound, [(0.05, "turn.start", ""), *clip.script]


def _likeness(heard: bytes, said: bytes) -> float:
    wide = np.frombuffer(heard, np.int16)[: OPENING + 2 * SLACK].astype(np.float32)
    opening = np.frombuffer(said, np.int16)[SLACK : SLACK + OPENING].astype(np.float32)
    return float(np.correlate(wide, opening).max() / np.linalg.norm(wide) / np.linalg.norm(opening))


@dataclass(frozen=True)
class Heard:
    """One turn, as its caller found it."""

    seconds: float | None
    """From their last word to the answer's first sound. None if it cut in, or never came."""
    longest_gap: float
    is_right: bool
    """The agent took up exactly their question, and spoke its answer to the end."""
    was_reused: bool


class RoomCaller:
    def __init__(self, livekit: LiveKit, ink: InkBehindOpus) -> None:
        self._livekit, self._ink, self._room = livekit, ink, rtc.Room()
        self._microphone = rtc.AudioSource(CALLER_RATE, 1, queue_size_ms=200)
        self._sounds: list[float] = []
        """How many seconds into the agent's track each audible frame came."""
        self._first_sound: float | None = None
        self._last_sound = 0.0
        self._turns: asyncio.Queue[dict[str, object]] = asyncio.Queue()
        self._answered, self._closed = asyncio.Event(), asyncio.Event()
        self._saying = b""
        self._said: asyncio.Future[float] | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def dial(self) -> bool:
        """True once the greeting is over. False if the room was closed, which says that we are refused."""
        room, spawn = self._room, lambda job: self._tasks.append(asyncio.create_task(job))
        room.on("track_subscribed", lambda track, *_: spawn(self._listen(track)))
        room.on("disconnected", lambda _: (self._closed.set(), self._answered.set()))
        room.register_text_stream_handler(TOPIC, lambda reader, _: spawn(self._read(reader)))
        room.register_text_stream_handler("lk.transcription", lambda reader, _: spawn(reader.read_all()))
        await room.connect(self._livekit.url, self._livekit.invite({})["participant_token"])
        track = rtc.LocalAudioTrack.create_audio_track("microphone", self._microphone)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)
        spawn(room.local_participant.publish_track(track, options))
        spawn(self._speak())
        await asyncio.wait_for(self._answered.wait(), ANSWER_SECONDS)
        if not self._closed.is_set():
            await self._until_quiet()
        return not self._closed.is_set()

    async def ask(self, clip: Clip) -> Heard:
        while not self._turns.empty():
            self._turns.get_nowait()
        self._ink.being_spoken.add(clip)
        self._sounds, self._first_sound = [], None
        self._saying, self._said = clip.pcm, asyncio.get_running_loop().create_future()
        last_word = await self._said
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                # A turn that the recogniser ended at a pause is dropped when the caller goes on.
                while (turn := await self._turns.get())["interrupted"] and turn["transcript"] != clip.text:
                    pass
        except TimeoutError:
            return Heard(None, 0, is_right=False, was_reused=False)
        finally:
            self._ink.being_spoken.discard(clip)
        await self._until_quiet()
        seconds = self._first_sound - last_word if (self._first_sound or 0) > last_word else None
        gap = max(np.diff(self._sounds), default=FRAME_SECONDS) - FRAME_SECONDS
        is_right = turn["transcript"] == clip.text and not turn["interrupted"]
        return Heard(seconds, float(gap), is_right, bool(turn["reused"]))

    async def hang_up(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._room.disconnect()
        await self._microphone.aclose()

    async def _until_quiet(self, seconds: float = 0.8) -> None:
        while (wait := self._last_sound + seconds - time.monotonic()) > 0:
            await asyncio.sleep(wait)

    async def _speak(self) -> None:
        size = 2 * int(CALLER_RATE * 0.1)
        while True:
            pcm, self._saying = self._saying[:size], self._saying[size:]
            if pcm and not self._saying and self._said:
                leaves_in = self._microphone.queued_duration + len(pcm) / 2 / CALLER_RATE
                self._said.set_result(time.monotonic() + leaves_in)
            frame = rtc.AudioFrame(pcm.ljust(size, b"\0"), CALLER_RATE, 1, size // 2)
            await self._microphone.capture_frame(frame)

    async def _listen(self, track: rtc.Track) -> None:
        stream = rtc.AudioStream(track, sample_rate=CALLER_RATE, frame_size_ms=int(1000 * FRAME_SECONDS))
        played = 0.0
        try:
            async for event in stream:
                played += FRAME_SECONDS
                if np.frombuffer(event.frame.data, np.int16).max() > AUDIBLE:
                    self._last_sound = time.monotonic()
                    self._first_sound = self._first_sound or self._last_sound
                    self._sounds.append(played)
                    self._answered.set()
        finally:
            await stream.aclose()

    async def _read(self, reader: rtc.TextStreamReader) -> None:
        event = json.loads(await reader.read_all())
        if event["type"] == "answered":
            self._turns.put_nowait(event)
