"""A call in the terminal."""

import asyncio
import sys
import threading
from contextlib import suppress

from rich.console import Console
from rich.live import Live
from rich.text import Text

from voice_agent.audio.device import SoundDevice
from voice_agent.call.events import Answered, Ended, Event, Line, State
from voice_agent.call.session import Call
from voice_agent.cli.display import footnotes, printable
from voice_agent.runtime import Runtime

_ECHO_WARMUP = 2.0
"""Seconds of the greeting from which the echo canceller learns the room."""
_SPEAKERS = {"user": ("You    ", "bold cyan"), "assistant": ("Agent  ", "bold green")}


class _Screen:
    """Finished lines scroll up. The line being spoken, or the agent's state, stays at the bottom."""

    def __init__(self, *, typed: bool) -> None:
        self.console = Console(highlight=False)
        self.live = Live(console=self.console, transient=True, auto_refresh=False)
        self.turn_over = asyncio.Event()
        self._echoes_caller = not (typed and sys.stdin.isatty())

    def show(self, event: Event) -> None:
        if isinstance(event, Line):
            line = Text.assemble(_SPEAKERS[event.role], printable(event.text))
            if event.final and (event.role == "assistant" or self._echoes_caller):
                self.console.print(line, soft_wrap=True)
            self.live.update("" if event.final else line, refresh=True)
        elif isinstance(event, State) and event.state in ("listening", "thinking"):
            self.live.update(Text(f"       {event.state}...", "dim"), refresh=True)
        elif isinstance(event, Answered):
            # The last words of the answer reach the transcript a moment after its turn ends.
            asyncio.get_running_loop().call_later(
                0.05 * self.live.is_started, self._end_turn, footnotes(event.turn)
            )
        elif isinstance(event, Ended):
            self.turn_over.set()

    def _end_turn(self, notes: list[str]) -> None:
        for note in notes:
            self.console.print(Text(f"       {note}", "dim"), soft_wrap=True)
        self.console.print()
        self.turn_over.set()


async def talk(runtime: Runtime) -> None:
    screen = _Screen(typed=False)
    call = Call(runtime, on_event=screen.show, echo_warmup=_ECHO_WARMUP)
    screen.console.print(
        "\nSpeak when you like, and interrupt when you like. Ctrl-C hangs up.\n", style="dim"
    )
    try:
        with SoundDevice() as device, screen.live:
            await call.start(audio_in=device.microphone, audio_out=device.speakers)
            await call.wait_closed()
    finally:
        await call.aclose()


async def type_lines(runtime: Runtime) -> None:
    screen = _Screen(typed=True)
    call = Call(runtime, on_event=screen.show, listens=False)
    screen.console.print("\nType a question. Ctrl-C hangs up.\n", style="dim")
    try:
        await call.start(greet=False)
        screen.show(Line("greeting", "assistant", runtime.playbook.greeting, final=True))
        while not call.is_leaving:
            if sys.stdin.isatty():
                screen.console.print(Text.assemble(_SPEAKERS["user"]), end="")
            if not (line := await _read_line()):
                break
            if line.strip():
                screen.show(Line("typed", "user", line.strip(), final=True))
                screen.turn_over.clear()
                call.type(line)
                await screen.turn_over.wait()
    finally:
        await call.aclose()


async def _read_line() -> str:
    """On a daemon thread, which unlike the loop's executor does not hold up Ctrl-C."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()

    def read() -> None:
        line = sys.stdin.readline()
        with suppress(RuntimeError):  # The call has ended meanwhile.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    return await lines.get()
