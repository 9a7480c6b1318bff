"""The processor time that hearing takes on the hosted path: python -m benchmarks.hearing_cost

It counts voice activity, echo detection, the gate, the listener and the socket to simulated Cartesia, which
runs in another process. Callers ask a question every ten seconds, and the agent speaks in between.
"""

import argparse
import asyncio
import ssl
import time
from collections.abc import AsyncIterable
from contextlib import aclosing
from types import SimpleNamespace
from typing import Any

import numpy as np
from livekit import rtc
from livekit.agents import llm, utils
from livekit.agents.voice import io

from benchmarks.stage import Simulated
from telemetry.turn import Listening
from tests.fakes.clips import Clip, record
from tests.fakes.profiles import PUBLISHED
from tests.fakes.server import environment
from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, frame
from voice_agent.audio.streams import FRAME_SECONDS
from voice_agent.extensions import Extensions
from voice_agent.listening.hearing import Hearing
from voice_agent.providers.embedded import SpeechModels
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.providers.pace import Pace
from voice_agent.settings import Settings
from voice_agent.settings.call import CallSettings

_QUESTION = "What credit score do I need for an FHA loan?"
_ANSWER = "An FHA loan needs a credit score of five hundred and eighty, with three and a half percent down."
_TURN_SECONDS, _QUESTION_AT, _ANSWER_SECONDS = 10, 0.5, 5.5
_HISS = {"silent line": 0, "line with hiss": 380}
"""The largest sample between questions. The simulated recogniser takes anything over 400 for speech."""


class _Speakers(io.AudioOutput):
    def __init__(self) -> None:
        capabilities = io.AudioOutputCapabilities(pause=True)
        super().__init__(label="speakers", capabilities=capabilities, sample_rate=SPEECH_RATE)

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)

    def flush(self) -> None:
        super().flush()

    def clear_buffer(self) -> None:
        pass


class _Call:
    """As much of a call as hearing sees."""

    def __init__(self, models: SpeechModels, hosted: HostedSpeech, settings: Settings) -> None:
        self.agent_has_floor, self.turns = False, 0
        self._hearing = Hearing(
            self,
            models,
            hosted,
            settings,
            Extensions(),
            vocabulary=tuple,
            interim_lag=Pace(PUBLISHED.interim),
            is_control_phrase=lambda _: False,
        )
        self._output = SimpleNamespace(audio=_Speakers())
        session: Any = SimpleNamespace(history=llm.ChatContext(), output=self._output)
        self._hearing.attach(session)

    async def run(self, sounds: list[rtc.AudioFrame], answer: rtc.AudioFrame, turns: int) -> None:
        activity, audio = self._hearing.session_options["vad"].stream(), utils.aio.Chan[rtc.AudioFrame]()
        readers = [asyncio.create_task(_drain(each)) for each in (activity, self._hearing.listen(audio))]
        answer_at, due = len(sounds) - round(answer.duration / FRAME_SECONDS), time.monotonic()
        for _ in range(turns):
            for place, sound in enumerate(sounds):
                due += FRAME_SECONDS
                await asyncio.sleep(due - time.monotonic())
                activity.push_frame(sound)
                audio.send_nowait(sound)
                self.agent_has_floor = place >= answer_at
                if place == answer_at:
                    await self._output.audio.capture_frame(answer)
                    self._output.audio.flush()
        await utils.aio.cancel_and_wait(*readers)
        await activity.aclose()

    def heard(self, listening: Listening, fault: str) -> None:
        self.turns += not fault

    def interrupt(self) -> None:
        pass

    def overran(self) -> None:
        pass


async def _drain(events: AsyncIterable[object]) -> None:
    async for _ in events:
        pass


def _one_turn(clip: Clip, hiss: int) -> list[rtc.AudioFrame]:
    line = np.random.default_rng(0).integers(-hiss, hiss + 1, _TURN_SECONDS * CALLER_RATE, np.int16)
    start, speech = int(_QUESTION_AT * CALLER_RATE), np.frombuffer(clip.pcm, np.int16)
    line[start : start + len(speech)] = speech
    return [frame(part.tobytes(), CALLER_RATE) for part in line.reshape(-1, int(FRAME_SECONDS * CALLER_RATE))]


async def _measure(
    models: SpeechModels, settings: Settings, sounds: list[rtc.AudioFrame], calls: int, turns: int
) -> str:
    answer = frame(models.piper.speak(_ANSWER)[: 2 * int(_ANSWER_SECONDS * SPEECH_RATE)], SPEECH_RATE)
    async with aclosing(HostedSpeech(settings, Extensions(), ssl.create_default_context())) as hosted:
        placed = [_Call(models, hosted, settings) for _ in range(calls)]

        async def run(place: int) -> None:
            await asyncio.sleep(place * FRAME_SECONDS / calls)  # Real calls' frames do not come together.
            await placed[place].run(sounds, answer, turns)

        start = time.process_time()
        await asyncio.gather(*map(run, range(calls)))
        cores = (time.process_time() - start) / (calls * turns * _TURN_SECONDS)
    return (
        f"{cores:.4f} of a core a call; {sum(call.turns for call in placed)} of {calls * turns} turns heard"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="The processor time that hearing takes on the hosted path.")
    parser.add_argument("--calls", type=int, default=6, help="at once")
    parser.add_argument("--turns", type=int, default=3, help="in each call")
    options = parser.parse_args()
    models = SpeechModels.load(Settings.model_construct())
    clip = record(models.piper, _QUESTION)
    providers = Simulated(PUBLISHED, [clip])
    settings = Settings.model_construct(**dict(CallSettings.model_validate(environment(providers.urls[""]))))
    for name, hiss in _HISS.items():
        result = asyncio.run(_measure(models, settings, _one_turn(clip, hiss), options.calls, options.turns))
        print(f"{name:<16}{result}")
    providers.finish()


if __name__ == "__main__":
    main()
