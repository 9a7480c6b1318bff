"""Embedded speech to text: Whisper on CTranslate2."""

import asyncio
import math
import os
import re
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from livekit import rtc
from livekit.agents import APIConnectOptions, LanguageCode, NotGivenOr, stt, utils
from livekit.agents.types import NOT_GIVEN
from numpy.typing import NDArray

from retrieval.words import fitting
from voice_agent.audio.frames import resample
from voice_agent.errors import UsageError
from voice_agent.providers.whisper_weights import whisper_folder

RATE = 16_000
FULL_WINDOW = 30
SHORT_WINDOW = 15
"""Seconds. As accurate as the full window on human speech, in half the time; tighter ones loop."""
_FFT, _HOP = 400, 160
_GLOSSARY_CHARACTERS = 130
_RECITED_WORDS, _RECITED_TERMS = 5, 3
_AFTER_GLOSSARY = "and so on. Hello, how can I help you today? What would you like to know."
"""Whisper copies its prompt's style. Ending on a bare list tripled the errors in benchmarks.recognition."""


class Whisper:
    """The model: one for the process, safe to call from any thread."""

    def __init__(self, name: str) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        folder = whisper_folder(name)
        self.name = name
        self.queue = ThreadPoolExecutor(1, "whisper")
        """One utterance takes every core. Waiting here, one that is no longer wanted can be cancelled."""
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=min(4, os.cpu_count() or 1)
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._filters = _mel_filters(self._model.n_mels)
        task = ["<|en|>", "<|transcribe|>"] if self._model.is_multilingual else []
        self._prompt = [self._id(token) for token in ("<|startoftranscript|>", *task, "<|notimestamps|>")]

    def transcribe(
        self, pcm: NDArray[np.int16], glossary: Sequence[str] = (), window: int = SHORT_WINDOW
    ) -> str:
        """The words in 16 kHz audio, or nothing where Whisper is only guessing."""
        longest = (FULL_WINDOW - 2) * RATE
        if len(pcm) > longest:
            tenths = np.abs(pcm[longest - 5 * RATE : longest].astype(np.int32)).reshape(50, -1).sum(axis=1)
            cut = longest - 5 * RATE + int(tenths.argmin()) * RATE // 10
            return " ".join(
                self.transcribe(part, glossary, window) for part in (pcm[:cut], pcm[cut:])
            ).strip()
        seconds = len(pcm) / RATE
        words = self._decode(pcm, glossary, max(window, math.ceil(seconds) + 2))
        if words is None and (glossary or window < FULL_WINDOW):
            words = self._decode(pcm, (), FULL_WINDOW)
        return words or ""

    def _decode(self, pcm: NDArray[np.int16], glossary: Sequence[str], window: int) -> str | None:
        """None when the decoder looped or recited its prompt, as a short window or a glossary can cause."""
        from ctranslate2 import StorageView

        prompt = self._prompt
        if glossary:
            terms = fitting(glossary, _GLOSSARY_CHARACTERS, lambda term: len(term) + 2)
            earlier = self._tokenizer.encode(
                f" {', '.join(terms)}, {_AFTER_GLOSSARY}", add_special_tokens=False
            )
            prompt = [self._id("<|startofprev|>"), *earlier.ids, *prompt]
        most_tokens = 12 + 8 * len(pcm) // RATE
        (result,) = self._model.generate(
            StorageView.from_array(self._features(pcm, window)),
            [prompt],
            beam_size=1,
            max_length=min(448, 2 * (len(prompt) + most_tokens)),
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = result.sequences_ids[0]
        text = str(self._tokenizer.decode(tokens)).strip()
        if result.no_speech_prob > 0.6 or result.scores[0] < -1.5 or not any(c.isalnum() for c in text):
            return ""
        looped = len(tokens) > most_tokens or len(text) > 2.2 * len(zlib.compress(text.encode()))
        return None if looped or (glossary and _recites_prompt(text, glossary)) else text

    def _features(self, pcm: NDArray[np.int16], window: int) -> NDArray[np.float32]:
        """Whisper's log-mel spectrogram. The padding is silence, so only the speech is transformed."""
        signal = np.pad(pcm.astype(np.float32) / 32768, (_FFT // 2, _FFT))
        frames = np.lib.stride_tricks.sliding_window_view(signal, _FFT)[::_HOP]
        power = np.abs(np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))) ** 2
        mel = np.zeros((len(self._filters), window * RATE // _HOP), np.float32)
        mel[:, : len(power)] = np.einsum("mf,tf->mt", self._filters, power)
        level = np.log10(np.maximum(mel, 1e-10))
        return np.asarray((np.maximum(level, level.max() - 8) + 4) / 4, np.float32)[None]

    def _id(self, token: str) -> int:
        number = self._tokenizer.token_to_id(token)
        if number is None:
            raise UsageError(
                f"{self.name} has no token {token}: set VOICE_RAG_WHISPER_MODEL to a Whisper model."
            )
        return number


def _recites_prompt(text: str, glossary: Sequence[str]) -> bool:
    """Whether `text` holds several of the prompt's words or terms in a row. Noise draws that from Whisper."""

    def plain(said: str) -> str:
        return " ".join(re.findall(r"\w+", said.lower()))

    runs = [
        plain(" ".join(parts[start : start + length]))
        for parts, length in ((_AFTER_GLOSSARY.split(), _RECITED_WORDS), (glossary, _RECITED_TERMS))
        for start in range(len(parts) - length + 1)
    ]
    said = f" {plain(text)} "
    return any(f" {run} " in said for run in runs)


def _mel_filters(count: int) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's mel scale, which is linear below 1 kHz."""
    step = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(RATE / 2000) / step, count + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    bins = np.fft.rfftfreq(_FFT, 1 / RATE)
    triangles = [
        np.interp(bins, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(count)
    ]
    return np.array(triangles, np.float32)


class WhisperSTT(stt.STT[None]):
    """Whisper as a LiveKit recogniser of whole utterances, primed with the documents' terms."""

    def __init__(
        self, whisper: Whisper, glossary: Callable[[], Sequence[str]] = tuple, window: int = SHORT_WINDOW
    ) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))
        self._whisper, self._glossary, self._window = whisper, glossary, window

    @property
    def model(self) -> str:
        return self._whisper.name

    async def _recognize_impl(
        self,
        buffer: utils.AudioBuffer,
        *,
        language: NotGivenOr[str] = NOT_GIVEN,
        conn_options: APIConnectOptions,
    ) -> stt.SpeechEvent:
        audio = rtc.combine_audio_frames(buffer)

        def transcribe() -> str:
            pcm = np.frombuffer(resample(bytes(audio.data), audio.sample_rate, RATE), np.int16)
            return self._whisper.transcribe(pcm, self._glossary(), self._window)

        words = stt.SpeechData(
            language=LanguageCode("en"),
            text=await asyncio.get_running_loop().run_in_executor(self._whisper.queue, transcribe),
        )
        return stt.SpeechEvent(type=stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])
