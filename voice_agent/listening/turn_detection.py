"""Asks the operator's turn detector, of either of LiveKit's kinds, whether the caller has finished."""

import asyncio
import logging
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from livekit import rtc
from livekit.agents import LanguageCode, llm, utils

from voice_agent.extensions import AudioTurnDetector, TextTurnDetector

logger = logging.getLogger(__name__)

_ENGLISH = LanguageCode("en")
_PATIENCE = 1.0
_EVEN_ODDS = 0.5


class TurnDetection:
    def __init__(
        self, detector: TextTurnDetector | AudioTurnDetector, history: Callable[[], llm.ChatContext]
    ) -> None:
        self._detector, self._history = detector, history
        self._pause: Hashable = None
        self._asking: asyncio.Task[bool | None] | None = None

    def push(self, sound: rtc.AudioFrame) -> None:
        if self._stream:
            self._stream.push_audio(sound)

    def is_finished(self, words: str, pause: Hashable) -> bool | None:
        """Asks once for each `pause` and wording. False until it has answered, and None if it has failed."""
        if not self._asking or self._pause != (pause, words):
            if self._asking:
                self._asking.cancel()
            self._pause, self._asking = (pause, words), asyncio.create_task(self._ask(words))
        return self._asking.result() if self._asking.done() else False

    def end_turn(self) -> None:
        if self._stream:
            self._stream.flush()

    async def aclose(self) -> None:
        await utils.aio.cancel_and_wait(*filter(None, [self._asking]))
        if self._stream:
            await self._stream.aclose()

    @cached_property
    def _stream(self) -> Any:
        return self._detector.stream() if isinstance(self._detector, AudioTurnDetector) else None

    async def _ask(self, words: str) -> bool | None:
        try:
            async with asyncio.timeout(_PATIENCE):
                if isinstance(self._detector, AudioTurnDetector):
                    chance = (await self._stream.predict()).end_of_turn_probability
                    threshold = await self._stream.unlikely_threshold(_ENGLISH)
                else:
                    conversation = self._history().copy()
                    conversation.add_message(role="user", content=words)
                    chance = await self._detector.predict_end_of_turn(conversation, timeout=_PATIENCE)
                    threshold = await self._detector.unlikely_threshold(_ENGLISH)
        except Exception:
            logger.exception("The turn detector failed, so the built-in rules end this turn")
            return None
        return bool(chance >= (_EVEN_ODDS if threshold is None else threshold))
