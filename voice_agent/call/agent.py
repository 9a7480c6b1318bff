"""One turn: listen, search, answer, check, speak.

LiveKit runs these steps while the caller may still be talking, and lets out nothing of a draft until the
turn is committed. So a step changes nothing but its own draft.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Hashable, Sequence
from contextlib import aclosing

from livekit import rtc
from livekit.agents import Agent, ModelSettings, llm, stt

from retrieval.types import Evidence, Message, Passage
from voice_agent.call.ledger import Ledger
from voice_agent.english import phrases
from voice_agent.english.small_talk import Intent, intent
from voice_agent.english.utterance import has_caller_detail
from voice_agent.listening.listener import Listener
from voice_agent.providers.quoting import quoted_answer
from voice_agent.runtime import Runtime
from voice_agent.speaking.voice import Voice
from voice_agent.turn.draft import DRAFT, Draft
from voice_agent.turn.guard import CutShort, UnsupportedFigure, checked, clauses_of
from voice_agent.turn.prompt import Conversation, instructions
from voice_agent.turn.query_info import QueryInfo
from voice_agent.turn.reuse import AnswerKey, answer_key
from voice_agent.turn.tool_contract import LONGEST_QUERY

logger = logging.getLogger(__name__)

_REQUEST_LEAVES = 0.02
"""Seconds for which the reranker keeps off the cores, so as not to hold up the request."""

Parts = AsyncGenerator[str | llm.FunctionToolCall]


class DocumentAgent(Agent):
    def __init__(
        self,
        runtime: Runtime,
        query_info: QueryInfo,
        ledger: Ledger,
        listener: Listener | None,
        voice: Voice | None,
        *,
        scope: Hashable,
        history: Sequence[Message],
    ) -> None:
        super().__init__(
            instructions=instructions(runtime.settings.persona),
            tools=[query_info.tool, *runtime.extensions.tools],
            chat_ctx=llm.ChatContext([llm.ChatMessage(role=m.role, content=[m.text]) for m in history]),
        )
        self._query_info, self._ledger, self._listener, self._voice = query_info, ledger, listener, voice
        self._answers, self._scope, self._has_model = runtime.answers, scope, runtime.has_model
        # A second round of searching would not be heard within three seconds. Other tools may need a chain.
        self._tool_rounds = 3 if runtime.extensions.tools else 1

    def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterable[stt.SpeechEvent]:
        assert self._listener
        return self._listener.listen(audio)

    def tts_node(
        self, text: AsyncIterable[str], model_settings: ModelSettings
    ) -> AsyncIterable[rtc.AudioFrame]:
        assert self._voice
        return self._voice.speak(text, DRAFT.get())

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[str | llm.ChatChunk]:
        draft = DRAFT.get()
        draft.steps += 1
        try:
            async with aclosing(self._reply(draft, Conversation.of(chat_ctx), tools)) as reply:
                async for part in reply:
                    if isinstance(part, str):
                        yield draft.say(part)
                    else:
                        yield llm.ChatChunk(id=draft.trace_id, delta=llm.ChoiceDelta(tool_calls=[part]))
        except Exception as error:
            logger.exception("A turn failed")
            self._ledger.fault("llm", f"{type(error).__name__} in the agent", "an apology")
            yield draft.say(phrases.after(draft.text, phrases.WENT_WRONG))
        finally:
            if draft.head_start:
                await draft.head_start.aclose()

    async def _reply(self, draft: Draft, conversation: Conversation, tools: list[llm.Tool]) -> Parts:
        known = await self._without_a_model(draft, conversation, tools) if draft.steps == 1 else None
        if known is None and draft.searches[-1].evidence.status == "unavailable" and len(tools) == 1:
            known = await quoted_answer(self._query_info, conversation, draft.searches)
        if known is None:
            spoke = called = False
            try:
                async for part in self._from_model(draft, conversation, tools):
                    spoke, called = spoke or isinstance(part, str), called or not isinstance(part, str)
                    yield part
            except CutShort as failure:
                self._ledger.fault("llm", str(failure), "quoting answerer")
            except UnsupportedFigure:
                pass  # The verdict is in the draft's checks.
            else:
                if spoke and not (called or conversation.earlier or conversation.tool_results):
                    draft.reusable_as = self._reuse_key(draft, conversation)
                if spoke or called:
                    return
            known = await self._instead(draft, conversation)
        for clause in clauses_of(known):
            yield clause

    async def _from_model(self, draft: Draft, conversation: Conversation, tools: list[llm.Tool]) -> Parts:
        evidence, called = draft.searches[0].evidence, False
        head_start, draft.head_start = draft.head_start, None
        async with head_start or self._ask_model(draft, conversation, evidence, tools) as chunks:
            async for part in checked(chunks, draft, conversation):
                called |= not isinstance(part, str)
                if called and draft.steps > self._tool_rounds:
                    raise CutShort("endless tool calls")
                yield part
        said = "".join(request.output for request in draft.requests if request.used)
        if head_start and evidence.status == "no_match" and not called and not phrases.is_decline(said):
            # The model saw an answer where the reranker saw none. Told so, it can search in better words.
            async for part in self._from_model(draft, conversation, tools):
                yield part

    async def _instead(self, draft: Draft, conversation: Conversation) -> str:
        """What to say when the model has failed, fitted to what it has said so far."""
        quote = await quoted_answer(self._query_info, conversation, draft.searches)
        if quote == phrases.NOT_IN_DOCUMENTS and (draft.passages or conversation.tool_results):
            quote = phrases.CANNOT_CONFIRM
        elif draft.clauses and draft.passages:
            quote = f"{phrases.READING_INSTEAD} {quote}"
        return phrases.after(draft.text, quote)

    def _ask_model(
        self, draft: Draft, conversation: Conversation, evidence: Evidence, tools: list[llm.Tool]
    ) -> llm.LLMStream:
        assert isinstance(self.session.llm, llm.LLM)
        return self.session.llm.chat(
            chat_ctx=conversation.prompt(draft.call_id, evidence),
            tools=tools,
            tool_choice="auto" if draft.steps <= self._tool_rounds else "none",
        )

    async def _without_a_model(
        self, draft: Draft, conversation: Conversation, tools: list[llm.Tool]
    ) -> str | None:
        """Small talk, or an answer that another caller was given. Otherwise None, with the search done."""
        words, history = conversation.words, conversation.history
        if len(words) > LONGEST_QUERY:
            draft.status = "declined"
            return phrases.TOO_LONG
        last_heard = next((m.text for m in reversed(history) if m.role == "assistant"), "")
        kind = intent(words)
        if kind and not (kind == Intent.ACKNOWLEDGEMENT and phrases.asks_caller(last_heard)):
            draft.status, draft.ends_call = "small_talk", kind == Intent.GOODBYE
            return phrases.small_talk(kind, self._ledger.last_said or last_heard, self._ledger.last_source)
        if self._voice:
            self._voice.warm_up()

        async def start_model(passages: Sequence[Passage]) -> None:
            if self._has_model and not self._answers.may_hold(words):
                draft.head_start = self._ask_model(
                    draft, conversation, Evidence("found", tuple(passages)), tools
                )
                await asyncio.sleep(_REQUEST_LEAVES)

        await self._query_info.search(words, history, draft.call_id, preview=start_model)
        if key := self._reuse_key(draft, conversation):
            draft.reused = self._answers.get(key)
        return draft.reused.text if draft.reused else None

    def _reuse_key(self, draft: Draft, conversation: Conversation) -> AnswerKey | None:
        """None where the right answer may depend on this caller, or on what the call has been about."""
        evidence = draft.searches[0].evidence
        said = [conversation.words, *(m.text for m in conversation.history if m.role == "user")]
        if evidence.status != "found" or evidence.used_history or any(map(has_caller_detail, said)):
            return None
        return answer_key(conversation.words, evidence, (self._scope, self.instructions))
