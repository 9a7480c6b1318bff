"""Embedded text to speech: Piper."""

import asyncio
import atexit
import functools
import json
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIConnectOptions, tts, utils

from retrieval.model_cache import fetch, prepared
from voice_agent.audio.frames import SPEECH_RATE, resample
from voice_agent.english.pronounce import spoken
from voice_agent.errors import UsageError

_LONGEST_ESPEAK_PATH = 140
"""Bytes. espeak-ng keeps 159 on macOS, and ends the process when it then finds no data."""
_AUDIBLE = 0.02
_PAUSE_AFTER = {".": 0.25, "?": 0.25, "!": 0.25, ",": 0.1, ";": 0.15, ":": 0.15}
"""Seconds. A piece that ends in mid-phrase runs straight on into the next."""


class Piper:
    """The voice: one for the process, safe to call from any thread."""

    def __init__(self, name: str) -> None:
        import onnxruntime
        from piper_tts import PiperConfig, PiperVoice
        from piper_tts.phonemize_espeak import ESPEAK_DATA_DIR

        model = Path(name).expanduser()
        if not model.is_file():
            model = prepared(f"piper/{name}", lambda folder: _download(name, folder)) / "voice.onnx"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(4, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # The arena would keep the memory of the longest sentence ever spoken, for each thread that spoke.
        options.enable_cpu_mem_arena = False
        self.name = Path(name).stem
        self.queue = ThreadPoolExecutor(2, "piper")
        """More at once would be no faster, and each holds some 100 MB for a long sentence."""
        self._voice = PiperVoice(
            session=onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]),
            config=PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes())),
            espeak_data_dir=within_espeaks_reach(ESPEAK_DATA_DIR),
        )

    def speak(self, text: str, *, steady: bool = False) -> bytes:
        """`text` as 16-bit mono audio at `SPEECH_RATE`, with no silence before it.

        `steady` speech is flatter, and the same every time.
        """
        from piper_tts import SynthesisConfig

        manner = SynthesisConfig(noise_scale=0, noise_w_scale=0) if steady else None
        rate = self._voice.config.sample_rate
        # Piper reads what stands between double brackets as phonemes.
        sentences = [
            chunk.audio_float_array for chunk in self._voice.synthesize(text.replace("[[", "["), manner)
        ]
        pauses = [_PAUSE_AFTER["."]] * (len(sentences) - 1) + [_PAUSE_AFTER.get(text.rstrip()[-1:], 0)]
        pcm = b""
        for sound, pause in zip(sentences, pauses, strict=False):
            if len(audible := np.flatnonzero(np.abs(sound) > _AUDIBLE)):
                voiced = sound[max(0, audible[0] - rate // 100) : audible[-1] + rate // 30]
                pcm += (np.pad(voiced, (0, int(pause * rate))) * 26_000).astype(np.int16).tobytes()
        return resample(pcm, rate, SPEECH_RATE)


@functools.cache
def within_espeaks_reach(data: Path) -> Path:
    """`data`, or a copy of it for this process if its path is too long for espeak-ng, or not ASCII."""

    def is_plain(path: Path) -> bool:
        return str(path).isascii() and len(str(path)) <= _LONGEST_ESPEAK_PATH

    if is_plain(data):
        return data
    # On Windows the temporary folder is under the user's name, and the public one is not.
    for place in filter(None, [tempfile.gettempdir(), os.environ.get("PUBLIC")]):
        if is_plain(Path(place, "tmp12345678", data.name)):
            folder = tempfile.mkdtemp(dir=place)
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return shutil.copytree(data, Path(folder, data.name))
    raise UsageError(f"Piper cannot read {data}: set TMPDIR to a folder with a short path in plain letters.")


def _download(name: str, folder: Path) -> None:
    for file in fetch("rhasspy/piper-voices", [f"*/{name}.onnx", f"*/{name}.onnx.json"]).rglob(
        f"{name}.onnx"
    ):
        shutil.copy(file, folder / "voice.onnx")
        shutil.copy(f"{file}.json", folder / "voice.onnx.json")
        return
    raise UsageError(
        f"There is no Piper voice {name}: set VOICE_RAG_PIPER_VOICE to one, such as en_US-john-medium."
    )


class PiperTTS(tts.TTS[None]):
    """Piper as a LiveKit synthesiser."""

    def __init__(self, piper: Piper) -> None:
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=False), sample_rate=SPEECH_RATE, num_channels=1
        )
        self.piper = piper
        self.requests = 0

    @property
    def model(self) -> str:
        return self.piper.name

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        self.requests += 1
        return _Synthesis(tts=self, input_text=text, conn_options=conn_options)


class _Synthesis(tts.ChunkedStream):
    _tts: PiperTTS

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        output_emitter.initialize(
            request_id=utils.shortuuid(), sample_rate=SPEECH_RATE, num_channels=1, mime_type="audio/pcm"
        )
        piper = self._tts.piper
        pcm = await asyncio.get_running_loop().run_in_executor(
            piper.queue, piper.speak, spoken(self.input_text)
        )
        # LiveKit takes no audio for a failure, and a piece of bare punctuation has none.
        output_emitter.push(pcm or bytes(SPEECH_RATE // 25))
        output_emitter.flush()
