"""What one call answers with, and what it leaves for later calls."""

from collections.abc import Callable
from contextlib import AsyncExitStack

from retrieval.types import Filters
from telemetry.turn import Turn
from voice_agent.call.reply import Reply
from voice_agent.providers.gpt import chat_model
from voice_agent.providers.hedge import Hedge
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.runtime import Runtime
from voice_agent.speaking.speech import Speech
from voice_agent.speaking.voice import Voice
from voice_agent.turn.conversation import Conversation
from voice_agent.turn.parts import Model, Parts, Room


class Answering:
    """Hosted parts belong to the call's event loop, so no two calls share them."""

    def __init__(
        self, runtime: Runtime, call_id: str, filters: Filters | None, room: Room | None, *, reuses: bool
    ) -> None:
        self._runtime, self._call_id, self._filters, self._room = runtime, call_id, filters, room
        self._opened = AsyncExitStack()
        self._speed, self._reuses = 1.0, reuses
        settings, extensions = runtime.settings, runtime.extensions
        self.hosted_speech = HostedSpeech(settings, extensions, runtime.tls)
        self._opened.push_async_callback(self.hosted_speech.aclose)
        self.voice = Voice(runtime.speech.piper, self.hosted_speech.synthesiser()) if runtime.speech else None
        if self.voice:
            self._opened.push_async_callback(self.voice.aclose)
        self.model = None
        if runtime.has_model and runtime.checker:
            health = runtime.model_health
            chat = (
                extensions.llm()
                if extensions.llm
                else chat_model(settings, runtime.tls, runtime.model_access, health, self._opened)
            )
            self.model = Model(Hedge(chat, health), runtime.checker, extensions.tools)
            self._opened.push_async_callback(self.model.hedge.aclose)

    def reply(self, conversation: Conversation, *, aloud: bool) -> Reply:
        runtime = self._runtime
        if self.voice and aloud:
            self.voice.warm_up()
        parts = Parts(
            call_id=self._call_id,
            playbook=runtime.playbook,
            library=runtime.library.scoped(self._filters),
            scope=tuple(sorted((self._filters or {}).items())),
            answers=runtime.answers if self._reuses else None,
            triage=runtime.triage,
            desk=runtime.desk,
            settings=runtime.settings,
            model=self.model,
            room=self._room,
        )
        return Reply(
            conversation, parts, runtime.tracing, lambda fallback: self.speech(fallback, aloud=aloud)
        )

    def speech(self, on_fallback: Callable[[str, str], None], *, aloud: bool) -> Speech:
        runtime = self._runtime
        speech = Speech(
            self.voice if aloud else None, runtime.recordings, runtime.playbook.pronounce, on_fallback
        )
        speech.speed = self._speed
        return speech

    def learn_from(self, turn: Turn, reply: Reply) -> None:
        """Keeps the pace for this call, and for later calls an answer and its sound."""
        self._speed = reply.speech.speed
        outcome, runtime = reply.outcome, self._runtime
        if not outcome or turn.faults:
            return
        if outcome.reusable:
            runtime.answers.keep(outcome.reusable, self._call_id)
        if outcome.reused and runtime.speech and not reply.speech.stretches:
            pronunciations, piper = runtime.playbook.pronounce, runtime.speech.piper
            runtime.ahead.ask_for(outcome.text, pronunciations, runtime.settings, runtime.tls, piper)
        is_personal = outcome.confidential or (turn.checks and not outcome.reusable)
        if not is_personal:
            reply.speech.keep_recording()

    async def aclose(self) -> None:
        await self._opened.aclose()
