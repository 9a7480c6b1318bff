"""`voice-rag console`."""

import sys
from typing import Annotated

import typer


def console(text: Annotated[bool, typer.Option("--text", help="Type instead of talking.")] = False) -> None:
    """Talk to the agent through the microphone and speakers. Ctrl-C hangs up."""
    import asyncio
    from contextlib import nullcontext, suppress

    from telemetry.server import MlflowServer
    from voice_agent.audio.device import NoSoundDevice, sound_device_names
    from voice_agent.cli.conversation import talk, type_lines
    from voice_agent.cli.display import quiet_logs
    from voice_agent.runtime import Runtime
    from voice_agent.settings import load_settings

    settings = load_settings()
    if not text:
        try:
            sound_device_names()
        except NoSoundDevice as error:
            if not sys.stdin.isatty():
                raise
            text = typer.confirm(f"{error}\nType instead?", default=True, abort=True, err=True)
    quiet_logs()
    with (
        suppress(KeyboardInterrupt),
        MlflowServer.start(settings, settings.home) or nullcontext(),
        Runtime.open(settings, speech=not text) as runtime,
    ):
        runtime.print_parts()
        asyncio.run(type_lines(runtime) if text else talk(runtime))
