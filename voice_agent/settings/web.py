"""Settings of the page and of the LiveKit worker."""

import re
from collections.abc import Iterable
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr
from pydantic_settings import NoDecode
from yarl import URL


def _url(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError(f"write a URL that starts with {schemes[0]}:// or {schemes[1]}://")
        return url.rstrip("/")

    return AfterValidator(check)


def _hard_to_guess(key: SecretStr) -> SecretStr:
    if len(key.get_secret_value().strip()) < 16:
        raise ValueError("use 16 characters or more")
    return SecretStr(key.get_secret_value().strip())


def _origins(given: str | Iterable[str]) -> tuple[str, ...]:
    """Commas, spaces or a JSON list may separate them."""
    written = re.findall(r"[^\s,;\"']+", given.strip("[] ")) if isinstance(given, str) else given
    return tuple(dict.fromkeys(map(_origin, written)))


def _origin(written: str) -> str:
    """As a browser sends it: in lower case and ASCII, with no slash and no default port."""
    try:
        url = URL(written).origin()
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[\w.-]+", url.raw_host or ""):
        raise ValueError(f"{written} is not a site: name each in full, such as https://www.example.com")
    if URL(written).path != "/":
        raise ValueError(f"a whole site is allowed, never one page of it: write {url}")
    return str(url)


LiveKitUrl = Annotated[str, _url("wss", "ws", "https", "http")]
PageUrl = Annotated[str, _url("https", "http")]
Port = Annotated[int, Field(ge=0, le=65535)]


class WebSettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    livekit_url: LiveKitUrl | None = Field(
        None,
        validation_alias="LIVEKIT_URL",
        description="A LiveKit server or LiveKit Cloud project. Unset: `up` starts `livekit-server` itself.",
    )
    livekit_api_key: str | None = Field(
        None, validation_alias="LIVEKIT_API_KEY", description="The API key of that server."
    )
    livekit_api_secret: SecretStr | None = Field(
        None, validation_alias="LIVEKIT_API_SECRET", description="The API secret of that server."
    )
    livekit_agent_name: str = Field(
        "",
        validation_alias="LIVEKIT_AGENT_NAME",
        description="Join only the rooms that dispatch an agent of this name. Unset: join every new room.",
    )
    livekit_public_url: LiveKitUrl | None = Field(
        None, description="Where browsers reach the LiveKit server, if not at LIVEKIT_URL."
    )
    mlflow_public_url: PageUrl | None = Field(
        None, description="Where the page's trace links find MLflow, if not at the OTLP endpoint."
    )
    host: str = Field(
        "127.0.0.1", description="The address to listen on. Beyond loopback, the page needs an access key."
    )
    port: Port = Field(8080, description="The page's port.")
    public_url: PageUrl | None = Field(
        None, description="The page's address behind an HTTPS proxy. It needs an access key."
    )
    access_key: Annotated[SecretStr, AfterValidator(_hard_to_guess)] | None = Field(
        None, description="What callers must enter to use the page; 16 characters or more."
    )
    worker_port: Port = Field(8081, description="The port of a worker's /healthz and /metrics.")
    allowed_origins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_origins)] = Field(
        (), description="The sites that may show the widget, with commas between: https://www.example.com."
    )
    widget_call_minutes: float = Field(10, gt=0, le=1440, description="The longest call through the widget.")
    widget_calls_an_hour: int = Field(
        10, ge=1, description="The most calls through the widget in an hour, from one address."
    )
    widget_calls_a_day: int = Field(
        500, ge=0, description="The most calls through the widget in a day (UTC), from everyone together."
    )
    max_calls: int | None = Field(
        None,
        ge=1,
        description="The most calls that one worker holds, if it has the headroom. Unset: 6 for each core, "
        "and at least 12.",
    )
    processes: int | None = Field(
        None, ge=1, description="The most processes that one worker runs. Unset: one for each core."
    )
    drain_seconds: int = Field(
        600, ge=0, description="How long calls may go on after SIGTERM, before the agent says goodbye."
    )
