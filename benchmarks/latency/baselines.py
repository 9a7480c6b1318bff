"""The designs that voice-rag is measured against, built from the framework's and LlamaIndex's defaults."""

import asyncio
from pathlib import Path
from typing import Any

import aiohttp
from livekit.agents import Agent, AgentSession, inference, llm
from livekit.plugins import cartesia, openai, silero
from llama_index.core import SimpleDirectoryReader, VectorStoreIndex

from benchmarks.ingest_baseline import Embedding, default_splitter
from benchmarks.latency.quoting import QuotingLLM
from retrieval.models.embedders import LocalEmbedder
from voice_agent.providers.piper import PiperTTS
from voice_agent.providers.whisper import FULL_WINDOW, WhisperSTT
from voice_agent.runtime import Runtime
from voice_agent.turn.prompt import instructions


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
        self, runtime: Runtime, http: aiohttp.ClientSession, *, recipe: bool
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
            return await nearest(query, 5 if recipe else 20)

        class Recipe(Agent):
            async def on_user_turn_completed(
                self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage
            ) -> None:
                passages = await nearest(new_message.text_content or "", 5)
                turn_ctx.add_message(
                    role="assistant", content=f"Passages for the caller's question:\n{passages}"
                )

        session = self._session(
            stt=cartesia.STT(model=settings.stt_model, **account),
            llm=openai.LLM(
                model=settings.llm_model, api_key=settings.openai_key, base_url=settings.openai_url
            ),
            tts=cartesia.TTS(model=settings.tts_model, **account),
        )
        return session, (Recipe if recipe else Agent)(
            instructions=instructions(runtime.playbook), tools=[query_info]
        )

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

    def _session(self, **parts: Any) -> AgentSession[None]:
        """Both detectors are named only so that no audio can go to LiveKit Cloud."""
        detector = inference.TurnDetector(version="v1-mini")
        return AgentSession(
            vad=self._vad,
            turn_handling={"turn_detection": detector, "interruption": {"mode": "vad"}},
            **parts,
        )

    async def _nearest(self, query: str, count: int) -> str:
        nodes = await asyncio.to_thread(self._index.as_retriever(similarity_top_k=count).retrieve, query)
        return "\n\n".join(node.get_content() for node in nodes)
