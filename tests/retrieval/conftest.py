import asyncio
import os
import warnings
from contextlib import ExitStack, closing, contextmanager
from functools import wraps
from threading import RLock
from uuid import uuid4

import pytest
from pydantic import SecretStr
from qdrant_client import QdrantClient

from retrieval.library import Library
from retrieval.settings import RetrievalSettings
from retrieval.stores import connection, server
from tests.retrieval.documents import index
from tests.retrieval.endpoint import KEY, Endpoint

STORES = ["edge", "memory", *(["server"] if os.environ.get("TEST_QDRANT_URL") else [])]


def in_memory_client():
    """One request at a time, and alive after `close`, as a server would be."""
    client, lock = QdrantClient(":memory:"), RLock()

    def serial(method):
        @wraps(method)
        def request(*args, **kwargs):
            with lock, warnings.catch_warnings(action="ignore"):
                return method(*args, **kwargs)

        return request

    for name in dir(client):
        if not name.startswith("_") and callable(getattr(QdrantClient, name, None)):
            setattr(client, name, serial(getattr(client, name)))
    client.close = lambda: None
    return client


@contextmanager
def store_settings(kind, home):
    if kind == "edge":
        yield RetrievalSettings(home=home)
        return
    settings = RetrievalSettings(
        home=home,
        qdrant_url=os.environ["TEST_QDRANT_URL"] if kind == "server" else "http://127.0.0.1:1",
        qdrant_api_key=os.environ.get("TEST_QDRANT_API_KEY"),
        qdrant_collection=f"voice-rag-test-{uuid4().hex}",
    )
    with pytest.MonkeyPatch.context() as patch:
        client = in_memory_client() if kind == "memory" else connection.connect(settings, 30)
        if kind == "memory":
            patch.setattr(server, "connect", lambda *_: client)
        yield settings
        for collection in client.get_collections().collections:
            if collection.name.startswith(settings.qdrant_collection):
                client.delete_collection(collection.name)
        client.close()


@pytest.fixture(params=STORES)
def settings(request, tmp_path):
    """An empty index in each kind of store."""
    with store_settings(request.param, tmp_path / "home") as settings:
        yield settings


@pytest.fixture(scope="module", params=STORES)
def library(request, tmp_path_factory):
    """The made-up documents in each kind of store."""
    with store_settings(request.param, tmp_path_factory.mktemp("home")) as settings:
        index(settings)
        with closing(Library.open(settings)) as library:
            yield library


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda settings: stack.enter_context(closing(Library.open(settings)))


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def texts(library, question="What does the note say?"):
    return sorted(passage.text for passage in (await library.search(question)).passages)


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as endpoint:
        yield endpoint


@pytest.fixture
def endpoint_settings(endpoint):
    return {
        "embedding_url": endpoint.url,
        "embedding_model": "simulated",
        "embedding_api_key": SecretStr(KEY),
    }
