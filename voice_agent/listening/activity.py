"""Voice activity, computed once for both LiveKit and the listener."""

from collections.abc import Callable
from typing import Any, cast

from livekit.agents import vad

from voice_agent.recordings import CALLER_RATE, frame


class SharedVAD(vad.VAD):
    """One call's view of the process's detector. `watch` sees each event before LiveKit does."""

    def __init__(self, detector: vad.VAD, watch: Callable[[vad.VADEvent], None]) -> None:
        super().__init__(capabilities=detector.capabilities)
        self._detector, self._watch = detector, watch

    def stream(self) -> vad.VADStream:
        return cast(vad.VADStream, _Watched(self._detector.stream(), self._watch))


class _Watched:
    def __init__(self, stream: vad.VADStream, watch: Callable[[vad.VADEvent], None]) -> None:
        self._stream, self._watch = stream, watch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> "_Watched":
        return self

    async def __anext__(self) -> vad.VADEvent:
        event = await anext(self._stream)
        self._watch(event)
        return event


async def speech_end(detector: vad.VAD, pcm: bytes) -> float | None:
    """How many seconds into a recording its last speech ends. None if it holds no speech."""
    stream = detector.stream()
    for at in range(0, len(pcm), CALLER_RATE):
        stream.push_frame(frame(pcm[at : at + CALLER_RATE], CALLER_RATE))
    stream.push_frame(frame(bytes(2 * CALLER_RATE), CALLER_RATE))
    stream.end_input()
    ends = [
        e.timestamp - e.silence_duration async for e in stream if e.type == vad.VADEventType.END_OF_SPEECH
    ]
    await stream.aclose()
    return max(ends, default=None)
