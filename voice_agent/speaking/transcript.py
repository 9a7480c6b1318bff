"""Both sides' words as they are spoken, for callers who have no LiveKit room to read them from."""

from collections.abc import Callable

from livekit.agents import UserInputTranscribedEvent, utils
from livekit.agents.voice import io

from voice_agent.call.events import Event, Line


class Transcript(io.TextOutput):
    def __init__(self, on_event: Callable[[Event], None]) -> None:
        super().__init__(label="transcript", next_in_chain=None)
        self._on_event = on_event
        self._caller_line, self._agent_line, self._agent_words = utils.shortuuid(), utils.shortuuid(), ""

    def on_caller(self, event: UserInputTranscribedEvent) -> None:
        self._on_event(Line(self._caller_line, "user", event.transcript, event.is_final))
        if event.is_final:
            self._caller_line = utils.shortuuid()

    async def capture_text(self, text: str) -> None:
        self._agent_words += text
        self._on_event(Line(self._agent_line, "assistant", self._agent_words.strip(), final=False))

    def flush(self) -> None:
        if self._agent_words:
            self._on_event(Line(self._agent_line, "assistant", self._agent_words.strip(), final=True))
        self._agent_line, self._agent_words = utils.shortuuid(), ""


def pace_words_by_sound() -> None:
    """Have LiveKit pace a transcript by where there is sound, and not by the sound's spectrum.

    It works out the spectrum on the call's event loop, in one burst of some 200 ms for each answer, which
    delays the answer and starves the other calls. It has no public switch.
    """
    from livekit.agents.voice.transcription._speaking_rate import SpeakingRateStream

    SpeakingRateStream._spectral_flux = lambda *_: 1.0  # type: ignore[method-assign]
