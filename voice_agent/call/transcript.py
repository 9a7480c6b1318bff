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
