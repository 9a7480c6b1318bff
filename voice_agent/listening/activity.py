"""Voice activity, computed once for both LiveKit and the listener."""

from collections.abc import AsyncIterator
from typing import Any, Protocol, cast

from livekit.agents import vad

from voice_agent.audio.frames import CALLER_RATE, frame


class Watcher(Protocol):
    def on_activity(self, event: vad.VADEvent) -> None: ...
    @property
    def may_be_interruption(self) -> bool: ...


class SharedVAD(vad.VAD):
    """One call's view of the process's detector. The watcher sees each event before LiveKit does."""

    def __init__(self, detector: vad.VAD, watcher: Watcher) -> None:
        super().__init__(capabilities=detector.capabilities)
        self._detector, self._watcher = detector, watcher

    def stream(self) -> vad.VADStream:
        return cast(vad.VADStream, _Watched(self._detector.stream(), self._watcher))


class _Watched:
    def __init__(self, stream: vad.VADStream, watcher: Watcher) -> None:
        self._stream, self._watcher = stream, watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[vad.VADEvent]:
        """LiveKit resumes a paused answer at the end of speech, so that waits until the words are known."""
        end: vad.VADEvent | None = None
        async for event in self._stream:
            self._watcher.on_activity(event)
            if event.type != vad.VADEventType.INFERENCE_DONE:
                end = event if event.type == vad.VADEventType.END_OF_SPEECH else None
            if event is not end:
                yield event
            if end and not self._watcher.may_be_interruption:
                yield end
                end = None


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
