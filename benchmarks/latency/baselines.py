"""The designs that voice-rag is measured against, built from the framework's and LlamaIndex's defaults."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

import aiohttp
from livekit.agents import Agent, AgentSession, ModelSettings, TurnHandlingOptions, inference, llm
from livekit.plugins import cartesia, openai, silero
from llama_index.core import SimpleDirectoryReader, VectorStoreIndex

from benchmarks.ingest_baseline import Embedding, default_splitter
from benchmarks.latency.quoting import QuotingLLM
from retrieval.models.embedders import LocalEmbedder
from voice_agent.providers.piper import PiperTTS
from voice_agent.providers.whisper import FULL_WINDOW, WhisperSTT
from voice_agent.runtime import Runtime
from voice_agent.turn.prompt import instructions

DESIGNS = ("textbook", "recipe", "tuned")
Search = Callable[[str], Awaitable[str]]

_TUNED: TurnHandlingOptions = {
    "turn_detection": "stt",
    "endpointing": {"min_delay": 0.0},
    "interruption": {"mode": "vad"},
    "preemptive_generation": {"preemptive_tts": True},
}


class Recipe(Agent):
    """LiveKit's documented way: passages are added once the turn has ended."""

    search: Search

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        turn_ctx.items.append(await self._passages(new_message))

    async def _passages(self, question: llm.ChatMessage) -> llm.ChatMessage:
        passages = await self.search(question.text_content or "")
        return llm.ChatMessage(role="assistant", content=[f"Passages for the caller's question:\n{passages}"])


class Tuned(Recipe):
    """Adds the passages to a copy of the context, so that an answer begun early is not thrown away."""

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        pass

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[Any]:
        chat_ctx = chat_ctx.copy()
        question = next(message for message in reversed(chat_ctx.messages()) if message.role == "user")
        chat_ctx.items.insert(chat_ctx.items.index(question) + 1, await self._passages(question))
        async for chunk in Agent.default.llm_node(self, chat_ctx, tools, model_settings):
            yield chunk


class Baselines:
    def __init__(self, documents: Path, embedding_model: str) -> None:
        embedder = LocalEmbedder(embedding_model)
        self._vad = silero.VAD.load()
        self._index = VectorStoreIndex.from_documents(
            SimpleDirectoryReader(documents).load_data(),
            transformations=[default_splitter()],
            embed_model=Embedding(embed=lambda texts: embedder.passages(texts).tolist()),
        )

    def hosted(
        self, runtime: Runtime, http: aiohttp.ClientSession, *, design: str
    ) -> tuple[AgentSession[None], Agent]:
        settings, nearest = runtime.settings, self._nearest
        assert settings.cartesia_api_key
        account: dict[str, Any] = {
            "api_key": settings.cartesia_api_key.get_secret_value(),
            "base_url": settings.cartesia_base_url,
            "http_session": http,
        }

        @llm.function_tool
        async def query_info(query: str) -> str:
            """Search the documents."""
            return await nearest(query, 20 if design == "textbook" else 5)

        session = self._session(
            _TUNED if design == "tuned" else None,
            stt=cartesia.STT(model=settings.stt_model, **account),
            llm=openai.LLM(
                model=settings.llm_model,
                api_key=settings.openai_key,
                base_url=settings.openai_url,
                reasoning_effort="none",
            ),
            tts=cartesia.TTS(model=settings.tts_model, **account),
        )
        kind = {"textbook": Agent, "recipe": Recipe, "tuned": Tuned}[design]
        agent = kind(instructions=instructions(runtime.playbook), tools=[query_info])
        if isinstance(agent, Recipe):
            agent.search = lambda question: nearest(question, 5)
        return session, agent

    def local(self, runtime: Runtime) -> tuple[AgentSession[None], Agent]:
        """The product's own models and search, in the stock pipeline."""
        assert runtime.speech
        quoting = QuotingLLM(runtime.library)
        session = self._session(
            stt=WhisperSTT(runtime.speech.whisper, window=FULL_WINDOW),
            llm=quoting,
            tts=PiperTTS(runtime.speech.piper),
        )
        return session, Agent(instructions="", tools=[quoting.tool])

    def _session(self, turns: TurnHandlingOptions | None = None, **parts: Any) -> AgentSession[None]:
        """Both detectors are named only so that no audio can go to LiveKit Cloud."""
        turns = turns or {
            "turn_detection": inference.TurnDetector(version="v1-mini"),
            "interruption": {"mode": "vad"},
        }
        # The framework would otherwise send the recogniser silence during a call's first 3 s of answers.
        return AgentSession(vad=self._vad, turn_handling=turns, aec_warmup_duration=None, **parts)

    async def _nearest(self, query: str, count: int) -> str:
        nodes = await asyncio.to_thread(self._index.as_retriever(similarity_top_k=count).retrieve, query)
        return "\n\n".join(node.get_content() for node in nodes)
