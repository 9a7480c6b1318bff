"""A listener with the real ear and scripted recognisers, for tests on a virtual clock."""

import asyncio
from types import SimpleNamespace

import numpy as np
from livekit.agents import LanguageCode, llm, stt, utils

from tests.fakes.acoustics import to_pcm
from voice_agent.audio.frames import CALLER_RATE, frame
from voice_agent.listening.activity import Ear
from voice_agent.listening.endpointing import Endpointing
from voice_agent.listening.listener import Listener
from voice_agent.listening.turn_detection import TurnDetection
from voice_agent.providers.pace import Pace

Kind = stt.SpeechEventType
USUAL = -20
_FRAME = 320


def _event(kind, words):
    return stt.SpeechEvent(kind, alternatives=[stt.SpeechData(LanguageCode("en"), words)])


class Whisper:
    model = "whisper"

    def __init__(self):
        self.words, self.given = "", []

    async def recognize(self, sound):
        self.given.append(sound)
        words = self.words
        await asyncio.sleep(0.2)
        return _event(Kind.FINAL_TRANSCRIPT, words)


class Hosted:
    model = "hosted"

    def __init__(self):
        self.given = bytearray()

    def stream(self, conn_options):
        self._events = utils.aio.Chan()
        return self

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    def __aiter__(self):
        return self._events

    def push_frame(self, sound):
        self.given += sound.data

    def send(self, kind, words):
        self._events.send_nowait(_event(kind, words))

    def end_turn(self, words):
        self.send(Kind.PREFLIGHT_TRANSCRIPT, words)
        self.send(Kind.FINAL_TRANSCRIPT, words)


class Rig:
    """An async context manager that is also the listener's floor."""

    def __init__(self, *, hosted=False, detector=None, detects_voice=True):
        self.agent_has_floor, self.was_interrupted, self.has_overrun = False, False, False
        self.turns, self.drafts, self.sent = [], [], bytearray()
        self.whisper, self.hosted = Whisper(), Hosted() if hosted else None
        self._detection = detector and TurnDetection(detector, llm.ChatContext)
        silero = SimpleNamespace(stream=lambda: lambda window: float(detects_voice and window.any()))
        ear = Ear(silero, lambda: self.agent_has_floor)
        rules = Endpointing(lambda words: words in ("Goodbye.", "No.", "Hold on."))
        self.listener = Listener(self, ear, self.whisper, self.hosted, Pace(0.15), rules, self._detection)
        self._draw, self._stopped = np.random.default_rng(0), 0.0

    async def __aenter__(self):
        self._reader = asyncio.create_task(self._read())
        await asyncio.sleep(0.01)
        return self

    async def __aexit__(self, *_):
        await utils.aio.cancel_and_wait(self._reader)
        if self._detection:
            await self._detection.aclose()

    async def say(self, words, seconds=1.0, level=USUAL):
        """Whisper will make `words` of the utterance so far."""
        self.whisper.words = words
        await self.sound(seconds, level)
        self._stopped = asyncio.get_running_loop().time()

    async def quiet(self, seconds):
        await self.sound(seconds, None)

    async def sound(self, seconds, level):
        """Syllables of noise: four a second, each with a peak at `level` and a dip."""
        for count in range(round(seconds * CALLER_RATE / _FRAME)):
            await asyncio.sleep(_FRAME / CALLER_RATE)
            size = 0 if level is None else 32768 * 10 ** ((level - 15 * (count % 12 > 8)) / 20)
            pcm = to_pcm(size * self._draw.normal(size=_FRAME))
            self.sent += pcm
            self.listener.hear(frame(pcm, CALLER_RATE))

    @property
    def questions(self):
        return [turn.words for turn in self.turns]

    def interrupt(self):
        self.was_interrupted, self.agent_has_floor = True, False

    def overran(self):
        self.has_overrun = True

    def heard(self, utterance, model, fault):
        wait = asyncio.get_running_loop().time() - self._stopped
        self.turns.append(SimpleNamespace(wait=wait, model=model, fault=fault))

    async def _read(self):
        async for event in self.listener.events():
            if event.type == Kind.FINAL_TRANSCRIPT:
                self.turns[-1].words, self.agent_has_floor = event.alternatives[0].text, True
            elif event.type == Kind.PREFLIGHT_TRANSCRIPT:
                self.drafts.append(event.alternatives[0].text)
