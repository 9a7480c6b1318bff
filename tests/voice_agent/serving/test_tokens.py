import time

import jwt
import pytest
from pydantic import ValidationError

from voice_agent.errors import UsageError
from voice_agent.serving.tokens import LiveKit
from voice_agent.settings.web import WebSettings

DEVELOPMENT = {
    "livekit_url": "ws://127.0.0.1:7880",
    "livekit_api_key": "devkey",
    "livekit_api_secret": "secret",
}


def test_development_keys_serve_only_on_loopback():
    assert LiveKit.from_settings(WebSettings(**DEVELOPMENT)).key == "devkey"
    with pytest.raises(UsageError, match="development keys"):
        LiveKit.from_settings(WebSettings(**DEVELOPMENT, host="0.0.0.0"))


def test_missing_settings_are_named():
    with pytest.raises(UsageError, match=r"set LIVEKIT_API_KEY, LIVEKIT_API_SECRET\.$"):
        LiveKit.from_settings(WebSettings(livekit_url="wss://rooms.example"))
    with pytest.raises(UsageError, match=r"LIVEKIT_URL.*voice-rag up"):
        LiveKit.from_settings(WebSettings())


@pytest.mark.parametrize("url", ["rooms.example", "localhost:7880", "ws://", "ws://host:port", "ftp://host"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ValidationError):
        WebSettings(livekit_url=url)


def test_a_token_lasts_two_minutes():
    livekit = LiveKit("ws://host", "ws://host", "key", "s" * 32)
    claims = jwt.decode(livekit.invite({})["participant_token"], livekit.secret, ["HS256"])
    assert claims["exp"] <= time.time() + 120
