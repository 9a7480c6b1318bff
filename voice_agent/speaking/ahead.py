"""Records, ahead of any caller, the answers that are likely to be asked for aloud."""

import asyncio
import datetime
import ssl
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from voice_agent.extensions import Extensions
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.providers.piper import Piper
from voice_agent.settings import Settings
from voice_agent.speaking.recordings import Recordings, key_of
from voice_agent.speaking.speech import Speech
from voice_agent.speaking.voice import Voice


class RecordingAhead:
    """One answer at a time, within a day's budget. Piper starts so quickly that only a hosted voice gains."""

    def __init__(self, extensions: Extensions, recordings: Recordings) -> None:
        self._extensions, self._recordings = extensions, recordings
        self._thread = ThreadPoolExecutor(1, "recording-ahead")
        self._lock = threading.Lock()
        self._day = datetime.date.today()
        self._today: set[str] = set()

    def ask_for(
        self,
        text: str,
        pronunciations: Mapping[str, str],
        settings: Settings,
        tls: ssl.SSLContext,
        piper: Piper,
    ) -> None:
        if not (settings.cartesia_api_key or self._extensions.tts):
            return
        with self._lock:
            if self._day != datetime.date.today():
                self._day, self._today = datetime.date.today(), set()
            is_affordable = sum(map(len, self._today)) + len(text) <= settings.recording_budget
            if text in self._today or not is_affordable or self._recordings.get(key_of(text, pronunciations)):
                return
            self._today.add(text)
        hosted = HostedSpeech(settings, self._extensions, tls)
        self._thread.submit(lambda: asyncio.run(self._record(text, pronunciations, hosted, piper)))

    def wait(self) -> None:
        """Blocks until all that was asked for is recorded."""
        self._thread.submit(int).result()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _record(
        self, text: str, pronunciations: Mapping[str, str], hosted: HostedSpeech, piper: Piper
    ) -> None:
        async with (
            aclosing(hosted),
            aclosing(Voice(piper, hosted.synthesiser())) as voice,
            aclosing(Speech(voice, self._recordings, pronunciations, lambda *_: None)) as speech,
        ):
            speech.say(text, is_last=True)
            speech.end_stretch()
            async for _ in speech.sound():
                pass
            speech.keep_recording()
