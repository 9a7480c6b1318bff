"""`voice-rag ask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from voice_agent.cli.questions import (
    AsJson,
    Batch,
    Filter,
    QuestionText,
    filters_of,
    gather,
    history_of,
    print_json,
)
from voice_agent.errors import UsageError

if TYPE_CHECKING:
    from evaluation.questions import Question
    from voice_agent.call.ask import Reply


def ask(
    question: QuestionText = None,
    audio: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask with this recording, played in real time.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the spoken reply as this WAV file.")
    ] = None,
    batch: Batch = None,
    filter: Filter = None,
    as_json: AsJson = False,
) -> None:
    """Put one question through the real call."""
    import asyncio

    from voice_agent.audio.frames import SPEECH_RATE, frame, read_recording
    from voice_agent.settings import load_settings

    settings, questions, filters = load_settings(), gather(question, batch, audio), filters_of(filter)
    if audio:
        read_recording(audio)  # A bad file is reported before the models load.
    if save:
        _check_destination(save, audio, batch)

    from voice_agent.call import ask as asking
    from voice_agent.cli.display import quiet_logs
    from voice_agent.runtime import Runtime

    async def run(runtime: Runtime) -> bool:
        succeeded = True
        for row in questions:
            try:
                reply = await asking.ask(
                    runtime,
                    row.audio or row.question,
                    history=history_of(row),
                    filters=filters,
                    aloud=bool(save),
                )
            except UsageError as error:
                if not batch:
                    raise
                print(f"voice-rag: question {row.id}: {error}", file=sys.stderr)
                succeeded = False
                continue
            _print(row, reply, as_json=as_json, with_question=question is None)
            succeeded &= reply.turn.status != "unavailable"
            if save:
                save.write_bytes(frame(reply.audio, SPEECH_RATE).to_wav_bytes())
        return succeeded

    quiet_logs()
    with Runtime.open(settings, speech=bool(save) or any(row.audio for row in questions)) as runtime:
        runtime.print_parts()
        if not asyncio.run(run(runtime)):
            raise typer.Exit(1)


def _check_destination(save: Path, audio: Path | None, batch: Path | None) -> None:
    if batch:
        raise UsageError("--save keeps one reply: leave out --save or --batch.")
    if save.suffix.lower() != ".wav" or save.is_dir() or not save.parent.is_dir():
        raise UsageError(f"Cannot save the reply as {save}: name a .wav file in a folder that exists.")
    if audio and save.exists() and save.samefile(audio):
        raise UsageError(f"Saving to {save} would overwrite the question: name another file.")


def _print(row: Question, reply: Reply, *, as_json: bool, with_question: bool) -> None:
    from voice_agent.call.events import turn_json
    from voice_agent.cli.display import footnotes, printable

    if as_json:
        print_json(row, turn_json(reply.turn))
        return
    if with_question:
        typer.secho(f"\n{printable(reply.turn.question)}", bold=True)
    typer.echo(printable(reply.turn.answer))
    for note in footnotes(reply.turn):
        typer.secho(f"  {note}", dim=True)
