from contextlib import AsyncExitStack, closing
from functools import partial
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from prometheus_client import CollectorRegistry

from voice_agent.extensions import Extensions
from voice_agent.playbook.source import PlaybookSource
from voice_agent.serving.desk.access import Access
from voice_agent.serving.tokens import LiveKit
from voice_agent.serving.web.app import page_app
from voice_agent.serving.web.lines import Lines
from voice_agent.serving.worker.metrics import Metrics
from voice_agent.serving.worker.pool import Pool
from voice_agent.settings import Settings

LIVEKIT = LiveKit("ws://livekit:7880", "wss://rooms.example", "key", "s" * 32, "voice-rag")
DESK_KEY = "a key for the staff alone"


@pytest.fixture
async def serve(monkeypatch):
    """The page's server, with no models and no desk behind it."""

    def bare_desk(runtime, _):
        desk = web.Application()
        desk.router.add_post("/unlock", Access(runtime.settings).unlock)
        return desk

    monkeypatch.setattr("voice_agent.serving.web.app.desk_app", bare_desk)

    async def start(ready=True, **given):
        async def is_ready():
            return ready

        ratings, settings = [], Settings(desk_key=DESK_KEY, **given)
        settings.home.mkdir(exist_ok=True)
        runtime = SimpleNamespace(
            settings=settings,
            library=SimpleNamespace(suggestions=lambda: ["What is escrow?"]),
            tracing=SimpleNamespace(
                trace_url=lambda trace_id: f"http://mlflow:5000/#/traces?id={trace_id}",
                feedback=lambda *rating: ratings.append(rating),
            ),
            desk=SimpleNamespace(rate=lambda *rating: ratings.append(rating)),
            playbook=stack.enter_context(closing(PlaybookSource(settings))).current(sample=False),
            extensions=Extensions(),
            places=(),
            using_sample=False,
        )
        monkeypatch.setattr(
            "voice_agent.serving.worker.pool.Metrics", partial(Metrics, registry=CollectorRegistry())
        )
        monkeypatch.setattr("voice_agent.serving.worker.process._set_up_logs", lambda _: None)
        pool = Pool(runtime, None, "quiet")
        app = page_app(runtime, Lines(is_ready, LIVEKIT, pool, has_other_workers=False))
        client = await stack.enter_async_context(TestClient(TestServer(app)))
        client.ratings, client.switchboard = ratings, pool.first.switchboard
        return client

    async with AsyncExitStack() as stack:
        yield start
