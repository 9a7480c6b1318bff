"""One turn through the real call."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retrieval.types import Filters, Message
from telemetry.turn import LIVE, Turn
from voice_agent.audio.frames import CALLER_RATE, SPEECH_RATE, read_recording, resample
from voice_agent.audio.streams import PacedOutput, PushedInput
from voice_agent.call.events import Answered, Event
from voice_agent.call.session import Call
from voice_agent.english import pronounce
from voice_agent.errors import UsageError
from voice_agent.listening.activity import speech_end
from voice_agent.runtime import Runtime

_WORDS_DUE = 10
"""Seconds after a recording by which any recogniser has had its say."""


@dataclass(frozen=True)
class Reply:
    turn: Turn
    audio: bytes
    """The spoken answer, at `SPEECH_RATE`. Empty when the question was typed and `aloud` was not set."""


async def ask(
    runtime: Runtime,
    question: str | Path,
    *,
    history: Sequence[Message] = (),
    filters: Filters | None = None,
    spoken: bool = False,
    aloud: bool = False,
    origin: str = LIVE,
) -> Reply:
    """Ask in text, or with a recording played in real time. `spoken` has Piper say a typed question."""
    if isinstance(question, str) and not question.strip():
        raise UsageError("The question is empty: type one, in quotes.")
    recording = await _recording(runtime, question) if spoken or isinstance(question, Path) else None
    answered: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()

    def on_event(event: Event) -> None:
        if isinstance(event, Answered) and not answered.done():
            answered.set_result(event.turn)

    call = Call(
        runtime,
        on_event=on_event,
        filters=filters,
        history=history,
        listens=recording is not None,
        origin=origin,
    )
    microphone, speech = PushedInput() if recording else None, bytearray()
    speaker = PacedOutput(speech.extend) if recording or aloud else None
    try:
        await call.start(audio_in=microphone, audio_out=speaker, greet=False)
        if recording and microphone:
            await _play(call, microphone, *recording, answered)
            if not answered.done() and not call.agent_has_floor:
                raise UsageError(f"No words were heard in {question}: record the question more clearly.")
        else:
            call.type(str(question))
        return Reply(await answered, bytes(speech))
    finally:
        await call.aclose()


async def _recording(runtime: Runtime, question: str | Path) -> tuple[bytes, bytes]:
    """The question's audio, split where its last speech ends."""
    if not runtime.speech:
        raise UsageError("A spoken question needs the speech models: open the runtime with speech.")
    if isinstance(question, Path):
        pcm = await asyncio.to_thread(read_recording, question)
    else:
        said = await asyncio.to_thread(runtime.speech.piper.speak, pronounce.spoken(question), steady=True)
        pcm = bytes(CALLER_RATE // 2) + resample(said, SPEECH_RATE, CALLER_RATE)
    seconds = await speech_end(runtime.speech.vad, pcm)
    if seconds is None:
        raise UsageError(f"There is no speech in {question}: record the question again.")
    end = 2 * int(seconds * CALLER_RATE)
    return pcm[:end], pcm[end : end + CALLER_RATE // 2]


async def _play(
    call: Call, microphone: PushedInput, speech: bytes, tail: bytes, answered: asyncio.Future[Turn]
) -> None:
    assert call.hearing
    call.hearing.hold_turn_open(True)
    await microphone.play(speech)
    call.hearing.hold_turn_open(False)
    silence = asyncio.create_task(microphone.play(tail + bytes(2 * CALLER_RATE * _WORDS_DUE)))
    try:
        either: list[asyncio.Future[Any]] = [silence, answered]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    finally:
        silence.cancel()
