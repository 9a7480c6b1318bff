"""The words of one reply on their way to the caller, with their sound."""

import time
from collections.abc import AsyncIterator, Callable, Mapping

from livekit import rtc

from voice_agent.audio.tempo import at_speed
from voice_agent.speaking.clauses import ClauseSplitter
from voice_agent.speaking.recordings import Recording, Recordings, key_of
from voice_agent.speaking.voice import Synthesis, Voice


class Speech:
    """A reply has one stretch of sound, and another after each round of the operator's tools."""

    def __init__(
        self,
        voice: Voice | None,
        recordings: Recordings,
        pronunciations: Mapping[str, str],
        on_fallback: Callable[[str, str], None],
    ) -> None:
        """Without a `voice`, the words are only written."""
        self.text = ""
        self.began: float | None = None
        """When the first words that were said went to the synthesiser."""
        self.speed = 1.0
        self.stretches: list[Synthesis] = []
        self._voice, self._recordings = voice, recordings
        self._pronunciations, self._on_fallback = pronunciations, on_fallback
        self._stretch: Synthesis | None = None
        self._prepared = ""
        self._dropped: list[Synthesis] = []

    def prepare(self, opening: str) -> None:
        """Synthesises the first words while their sentence is still being written and checked."""
        if self._voice and not self.text:
            self._drop_prepared()
            self._prepared, self.began = opening, time.time()
            self._synthesis(self._voice).add(opening)

    def say(self, sentences: str, *, is_last: bool = False) -> None:
        if not sentences.startswith(self._prepared):
            self._drop_prepared()
        self.began = self.began or time.time()
        unsent, self._prepared = sentences.removeprefix(self._prepared), ""
        is_all = is_last and not self.text and unsent == sentences
        self.text = f"{self.text} {sentences}".lstrip()
        if not self._voice:
            return
        synthesis = self._synthesis(self._voice)
        if is_all and (recording := self._recordings.get(key_of(self.text, self._pronunciations))):
            synthesis.replay(recording)
            return
        # Only a reply's first clause is cut short to start sooner.
        splitter = ClauseSplitter()
        for clause in (
            [*splitter.push(unsent), *splitter.flush()] if is_last or unsent == self.text else [unsent]
        ):
            synthesis.add(clause)

    def end_stretch(self) -> None:
        self._drop_prepared()
        if self._stretch:
            self._stretch.end()
            self._stretch = None

    def sound(self) -> AsyncIterator[rtc.AudioFrame]:
        """Of the stretch that was last said."""
        frames = self.stretches[-1].frames()
        return frames if self.speed == 1 else at_speed(frames, self.speed)

    def keep_recording(self) -> None:
        """Only of a whole reply, newly synthesised by the first choice of voice."""
        if len(self.stretches) != 1:
            return
        whole = self.stretches[0]
        if whole.is_whole and whole.characters and not whole.fell_back:
            self._recordings.keep(
                key_of(self.text, self._pronunciations), Recording(bytes(whole.pcm), whole.spoken_by)
            )

    async def aclose(self) -> None:
        for synthesis in (*self.stretches, *self._dropped):
            await synthesis.aclose()

    def _synthesis(self, voice: Voice) -> Synthesis:
        if not self._stretch:
            self._stretch = Synthesis(voice, self._pronunciations, self._on_fallback)
            self.stretches.append(self._stretch)
        return self._stretch

    def _drop_prepared(self) -> None:
        if self._prepared and self._stretch:
            self._stretch.cancel()
            self._dropped.append(self.stretches.pop())
            self._stretch, self.began = None, None
        self._prepared = ""
