import pytest
from aiohttp import web

from voice_agent.serving.guards import RateLimit


def test_an_allowance_is_spent_at_once_and_refills_evenly():
    now = 1000.0
    limit = RateLimit(6, clock=lambda: now)
    for _ in range(6):
        limit.spend("one")
    with pytest.raises(web.HTTPTooManyRequests) as refusal:
        limit.spend("one")
    assert refusal.value.headers["Retry-After"] == "10"
    limit.spend("another")

    now += 10
    limit.spend("one")
    with pytest.raises(web.HTTPTooManyRequests):
        limit.spend("one")
