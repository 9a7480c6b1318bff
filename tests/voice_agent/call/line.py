"""A call as a test holds it."""

import asyncio

from tests.fakes.caller import Caller
from voice_agent.call import events
from voice_agent.call.session import Call

ESCROW = "What is an escrow account?"
POINTS = "How much does one discount point cost?"


class Line:
    """With `typed`, there is no audio. A `patient` caller listens to answers in real time."""

    def __init__(self, runtime, providers, recorded, *, typed=False, patient=False, greet=False, **options):
        self.events, self.caller = [], Caller(patient=patient)
        self.call = Call(runtime, on_event=self._on_event, listens=not typed, **options)
        self._providers, self._recorded, self._typed, self._greet = providers, recorded, typed, greet
        self._news, self._turns = asyncio.Event(), asyncio.Queue()

    async def __aenter__(self):
        await self.caller.__aenter__()
        audio = {} if self._typed else {"audio_in": self.caller.microphone, "audio_out": self.caller.ear}
        await self.call.start(greet=self._greet, **audio)
        return self

    async def __aexit__(self, *_):
        await self.call.aclose()
        await self.caller.__aexit__()

    async def say(self, text, **manner):
        clip = await asyncio.to_thread(self._recorded, text, **manner)
        self._providers.ink.learn(clip)
        await self.caller.say(bytes(6400) + clip.pcm)

    async def ask(self, text, **manner):
        self.caller.listen_afresh()
        await self.say(text, **manner)
        return await self.turn()

    async def type(self, text):
        self.caller.listen_afresh()
        self.call.type(text)
        return await self.turn()

    async def turn(self):
        return await asyncio.wait_for(self._turns.get(), 40)

    async def until(self, holds):
        """The first event, past or future, for which it `holds`."""
        async with asyncio.timeout(40):
            while not (found := next(filter(holds, self.events), None)):
                self._news.clear()
                await self._news.wait()
        return found

    async def says(self, words):
        return await self.until(
            lambda e: isinstance(e, events.Line) and e.role == "assistant" and words in e.text
        )

    @property
    def history(self):
        return [(m.role, m.text_content) for m in self.call.session.history.messages() if m.role != "system"]

    def _on_event(self, event):
        self.events.append(event)
        self._news.set()
        if isinstance(event, events.Answered):
            self._turns.put_nowait(event.turn)
