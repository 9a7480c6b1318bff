"""What Cartesia refuses, and what the operator is then told."""

import ssl
from contextlib import aclosing

import pytest

from tests.fakes.cartesia import KEY
from tests.fakes.server import Providers
from voice_agent.extensions import Extensions
from voice_agent.providers.hosted_speech import HostedSpeech
from voice_agent.providers.speech_checks import check_speech
from voice_agent.settings import Settings

TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@pytest.fixture
def cartesia():
    with Providers() as providers:
        yield providers


def settings_for(cartesia, key=KEY, **settings):
    return Settings(CARTESIA_API_KEY=key, CARTESIA_BASE_URL=cartesia.url, **settings)


async def check(cartesia, **settings):
    findings = await check_speech(settings_for(cartesia, **settings), Extensions(), TLS)
    return [f"{finding.verdict}: {finding.detail}" for finding in findings]


async def test_ink_is_told_how_long_to_wait_for_more_words(cartesia):
    assert await check(cartesia) == ["ok: Cartesia ink-2", "ok: Cartesia sonic-3.6"]
    assert cartesia.ink.queries[0]["turn_end_timeout_ms"] == "1280"


async def test_a_refused_key_is_explained_in_cartesias_words(cartesia):
    for finding in await check(cartesia, key="sk_car_wrong"):
        assert finding.startswith("failed") and "Invalid API key" in finding


async def test_so_is_a_model_that_it_does_not_serve(cartesia):
    listening, speaking = await check(cartesia, stt_model="ink-9", tts_model="sonic-9")
    assert listening.startswith("failed") and "Invalid model" in listening
    assert speaking.startswith("failed") and "sonic-9 could not be used" in speaking


async def test_a_plan_at_its_limit_is_a_warning(cartesia):
    cartesia.ink.most_streams = cartesia.sonic.most_contexts = 0
    for finding in await check(cartesia):
        assert finding.startswith("warning") and "plan's concurrency limit" in finding


async def test_inks_whisper_model_is_not_given_options_that_it_refuses(cartesia):
    settings = settings_for(cartesia, stt_model="ink-whisper")
    async with aclosing(HostedSpeech(settings, Extensions(), TLS)) as hosted:
        assert hosted.recogniser(["FHA"]).model == "ink-whisper"
