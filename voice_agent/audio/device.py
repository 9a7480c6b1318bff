"""The machine's microphone and speakers, with the speakers' echo cancelled."""

import asyncio
import threading
from contextlib import ExitStack
from typing import Any, Self

from livekit import rtc

from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, frame
from voice_agent.audio.streams import PacedOutput, PushedInput
from voice_agent.errors import VoiceRagError


class NoSoundDevice(VoiceRagError):
    pass


def sound_device_names() -> str:
    """The default microphone and speakers."""
    try:
        import sounddevice
    except OSError as error:
        raise NoSoundDevice(
            "No sound device: install PortAudio (libportaudio2 on Debian), or use `console --text`."
        ) from error
    try:
        sounddevice.check_input_settings(channels=1, dtype="int16", samplerate=CALLER_RATE)
        sounddevice.check_output_settings(channels=1, dtype="int16", samplerate=SPEECH_RATE)
    except (sounddevice.PortAudioError, ValueError) as error:
        raise NoSoundDevice(
            "No sound device: connect a microphone and speakers, or use `console --text`."
        ) from error
    return " and ".join(
        dict.fromkeys(sounddevice.query_devices(kind=kind)["name"] for kind in ("input", "output"))
    )


class SoundDevice:
    """Open it on the call's event loop. Its callbacks run on PortAudio's threads, 10 ms at a time."""

    def __init__(self) -> None:
        self.microphone, self.speakers = PushedInput(), PacedOutput(self._queue, self._hush)
        self._loop = asyncio.get_running_loop()
        self._echo = rtc.AudioProcessingModule(echo_cancellation=True, high_pass_filter=True)
        self._lock = threading.Lock()
        self._due = bytearray()
        self._streams = ExitStack()

    def __enter__(self) -> Self:
        import sounddevice

        try:
            for kind, rate, callback in (
                (sounddevice.RawOutputStream, SPEECH_RATE, self._play),
                (sounddevice.RawInputStream, CALLER_RATE, self._record),
            ):
                stream = kind(
                    rate, blocksize=rate // 100, channels=1, dtype="int16", latency="low", callback=callback
                )
                self._streams.enter_context(stream)
        except sounddevice.PortAudioError as error:
            self._streams.close()
            raise NoSoundDevice(f"The sound device will not open ({error}): use `console --text`.") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._streams.close()

    def _queue(self, pcm: bytes) -> None:
        with self._lock:
            self._due += pcm

    def _hush(self) -> None:
        with self._lock:
            self._due.clear()

    def _play(self, out: Any, *_: object) -> None:
        with self._lock:
            pcm = bytes(self._due[: len(out)]).ljust(len(out), b"\0")
            del self._due[: len(out)]
        out[:] = pcm
        self._echo.process_reverse_stream(frame(pcm, SPEECH_RATE))

    def _record(self, pcm: Any, *_: object) -> None:
        sound = frame(bytes(pcm), CALLER_RATE)
        self._echo.process_stream(sound)
        self._loop.call_soon_threadsafe(self.microphone.push, bytes(sound.data), CALLER_RATE)
