"""A LiveKit server's address and keys, and the tokens that let one caller into one new room."""

import json
import math
import secrets
import ssl
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from urllib.parse import urlsplit

import aiohttp
import certifi
from livekit import api

from retrieval.types import Filters
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.serving.listening import is_exposed, is_loopback
from voice_agent.settings.web import WebSettings

TOKEN_LIFE = timedelta(minutes=2)
DEADLINE_ATTRIBUTE = "voice-rag.widget-until"
"""Marks a caller at the widget with the Unix time at which their call ends. Rejoining does not move it."""
SEATS = 4
"""The caller, the agent (which some servers count), and staff, who may rejoin before they are missed."""
SHORTEST_SECRET = 32
"""What livekit-server itself asks of a secret outside its development mode."""


@dataclass(frozen=True)
class LiveKit:
    url: str
    public_url: str
    key: str
    secret: str = field(repr=False)
    agent_name: str = ""

    @classmethod
    def from_settings(cls, settings: WebSettings) -> LiveKit:
        url, key, secret = settings.livekit_url, settings.livekit_api_key, settings.livekit_api_secret
        if not (url and key and secret):
            values = {"LIVEKIT_URL": url, "LIVEKIT_API_KEY": key, "LIVEKIT_API_SECRET": secret}
            missing = ", ".join(name for name, value in values.items() if not value)
            other_way = "" if url else ", or run `voice-rag up`, which needs no server"
            raise UsageError(f"LiveKit is not configured: set {missing}{other_way}.")
        if is_exposed(settings) and (key == "devkey" or len(secret) < SHORTEST_SECRET):
            raise UsageError(
                f"LiveKit's development keys, and secrets under {SHORTEST_SECRET} characters, are for "
                "loopback only: make a pair with `livekit-server generate-keys`."
            )
        # Short secrets get this far only on loopback, where `livekit-server --dev` makes them usual.
        warnings.filterwarnings("ignore", "The HMAC key is")
        public_url = settings.livekit_public_url or url
        return cls(url, public_url, key, secret.get_secret_value(), settings.livekit_agent_name)

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def origins(self) -> str:
        """What a page's Content-Security-Policy must let it connect to."""
        url = urlsplit(self.public_url)
        # LiveKit Cloud moves a client on to a regional host.
        host = "*.livekit.cloud" if url.netloc.endswith(".livekit.cloud") else url.netloc
        secure = "s" if url.scheme in ("wss", "https") else ""
        return f"ws{secure}://{host} http{secure}://{host}"

    @asynccontextmanager
    async def client(self) -> AsyncIterator[api.LiveKitAPI]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=_tls()),
            timeout=aiohttp.ClientTimeout(total=5),
            trust_env=not self.is_local,
        ) as session:
            yield api.LiveKitAPI(self.url, self.key, self.secret, session=session)

    async def check(self) -> None:
        """Raise, naming the cause, unless the server answers and takes our keys."""
        try:
            async with self.client() as server:
                await server.room.list_rooms(api.ListRoomsRequest(names=["none"]))
        except api.TwirpError as error:
            if error.status in (401, 403):
                raise UsageError(
                    f"LiveKit at {self.url} refused the keys: check LIVEKIT_API_KEY and LIVEKIT_API_SECRET."
                ) from None
            raise VoiceRagError(f"{self.url} answered {error.status}: check LIVEKIT_URL.") from None
        except aiohttp.ClientConnectorCertificateError:
            raise VoiceRagError(
                f"The certificate of {self.url} is not trusted: name its authority in SSL_CERT_FILE."
            ) from None
        except aiohttp.ClientError, TimeoutError:
            raise VoiceRagError(
                f"No LiveKit server answers at {self.url}: start it, or check LIVEKIT_URL."
            ) from None

    def invite(self, filters: Filters, widget_deadline: float | None = None) -> dict[str, str]:
        """The body of LiveKit's standard token response. Nothing in it comes from the caller."""
        room = f"call-{secrets.token_hex(12)}"
        grants = api.VideoGrants(
            room_join=True, room=room, can_publish_sources=["microphone"], can_update_own_metadata=False
        )
        dispatch = api.RoomAgentDispatch(
            agent_name=self.agent_name, metadata=json.dumps({"filter": dict(filters)}) if filters else ""
        )
        token = (
            api.AccessToken(self.key, self.secret)
            .with_identity(f"caller-{secrets.token_hex(6)}")
            .with_attributes({DEADLINE_ATTRIBUTE: str(math.ceil(widget_deadline))} if widget_deadline else {})
            .with_ttl(TOKEN_LIFE)
            .with_grants(grants)
            .with_room_config(
                api.RoomConfiguration(max_participants=SEATS, empty_timeout=30, agents=[dispatch])
            )
        )
        return {"server_url": self.public_url, "participant_token": token.to_jwt()}


@cache
def _tls() -> ssl.SSLContext:
    """The system's authorities and certifi's, since Python from python.org finds none on macOS."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
