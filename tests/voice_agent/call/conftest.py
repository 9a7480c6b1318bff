import asyncio
import copy
import functools
import gc
from contextlib import AsyncExitStack, ExitStack, closing

import pytest

from tests.fakes import clips
from tests.fakes.server import Providers
from tests.voice_agent.call.line import Line
from voice_agent.checking.checker import Checker
from voice_agent.extensions import Extensions
from voice_agent.playbook.source import PlaybookSource
from voice_agent.providers.gpt import ways_to_ask
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.settings.call import CallSettings


@pytest.fixture(scope="package")
def models(tmp_path_factory):
    """The real embedded parts, on the sample handbook."""
    with Runtime.open(Settings(home=tmp_path_factory.mktemp("home"))) as runtime:
        yield runtime


@pytest.fixture
def providers():
    with Providers() as simulated:
        yield simulated


@pytest.fixture
def runtime_for(models, providers):
    """The shared models under other settings, with nothing learned or stored yet."""

    def build(*hosted, extensions=None, **settings):
        keys = {name: value for name, value in providers.environment.items() if name.startswith(hosted)}
        runtime = copy.copy(models)
        chosen = CallSettings.model_validate(keys | settings).model_dump(exclude_unset=True)
        runtime.settings = models.settings.model_copy(update=settings | chosen)
        runtime.extensions = extensions or Extensions()
        runtime.checker = Checker.load(runtime.settings) if runtime.has_model else None
        runtime.playbooks = sources.enter_context(closing(PlaybookSource(runtime.settings)))
        runtime.model_access = ways_to_ask(runtime.settings)[0]
        runtime.forget()
        runtime.interim_lag.note(providers.ink.profile.interim)
        return runtime

    with ExitStack() as sources:
        yield build


@pytest.fixture(scope="package")
def recorded(models):
    return functools.cache(functools.partial(clips.record, models.speech.piper))


@pytest.fixture
async def dial(providers, recorded):
    """Places calls, and fails the test if one leaves a task behind."""
    before = asyncio.all_tasks()
    async with AsyncExitStack() as calls:

        async def place(runtime, **options):
            return await calls.enter_async_context(Line(runtime, providers, recorded, **options))

        yield place
    gc.collect()
    left = asyncio.all_tasks() - before - {asyncio.current_task()}
    assert not (left and (await asyncio.wait(left, timeout=2))[1])
