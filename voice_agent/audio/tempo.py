"""Speech at another speed and the same pitch, whichever synthesiser made it."""

from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import suppress

import av
import av.filter
import numpy as np
from livekit import rtc

from voice_agent.audio.frames import SPEECH_RATE, frame


async def at_speed(speech: AsyncIterable[rtc.AudioFrame], speed: float) -> AsyncIterator[rtc.AudioFrame]:
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=SPEECH_RATE, format="s16", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()

    def ready() -> Iterator[rtc.AudioFrame]:
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield frame(graph.pull().to_ndarray().tobytes(), SPEECH_RATE)

    async for sound in speech:
        samples = av.AudioFrame.from_ndarray(np.frombuffer(sound.data, np.int16)[None], "s16", "mono")
        samples.sample_rate = SPEECH_RATE
        graph.push(samples)
        for stretched in ready():
            yield stretched
    graph.push(None)
    for stretched in ready():
        yield stretched
