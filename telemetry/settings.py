"""Settings of tracing."""

from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, NonNegativeFloat, SecretStr

Endpoint = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]
PriceName = Literal[
    "input_per_1m_tokens",
    "cached_per_1m_tokens",
    "cache_write_per_1m_tokens",
    "output_per_1m_tokens",
    "stt_per_minute",
    "tts_per_1k_characters",
]


def _check_headers(headers: SecretStr) -> SecretStr:
    _parse_headers(headers)
    return headers


def _fits(header: str) -> bool:
    return header.isascii() and header.strip().isprintable()


def _parse_headers(headers: SecretStr) -> dict[str, str]:
    pairs = [unquote(pair).partition("=") for pair in headers.get_secret_value().split(",") if pair.strip()]
    if not all(name.strip() and equals and _fits(name + value) for name, equals, value in pairs):
        raise ValueError("write it as name=value,name=value")
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


Headers = Annotated[SecretStr, AfterValidator(_check_headers)]


class TelemetrySettings(BaseModel):
    model_config = ConfigDict(frozen=True, populate_by_name=True)

    otlp_endpoint: Endpoint | None = Field(
        default=None,
        validation_alias="OTEL_EXPORTER_OTLP_ENDPOINT",
        description="Send traces to this MLflow server or other OTLP backend. Unset: the embedded MLflow.",
    )
    otlp_traces_endpoint: Endpoint | None = Field(
        default=None,
        validation_alias="OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
        description="The full URL for traces, where it is not the endpoint followed by /v1/traces.",
    )
    otlp_headers: Headers | None = Field(
        default=None,
        validation_alias="OTEL_EXPORTER_OTLP_HEADERS",
        description="Headers for that backend, as name=value,name=value.",
    )
    otlp_traces_headers: Headers | None = Field(
        default=None,
        validation_alias="OTEL_EXPORTER_OTLP_TRACES_HEADERS",
        description="Headers for traces alone, in place of those.",
    )
    otlp_protocol: Literal["http/protobuf", "grpc"] = Field(
        default="http/protobuf",
        validation_alias="OTEL_EXPORTER_OTLP_PROTOCOL",
        description="How to reach that backend: http/protobuf or grpc.",
    )
    service_name: str = Field(
        default="voice-rag",
        validation_alias="OTEL_SERVICE_NAME",
        description="The service name on traces, and the name of their MLflow experiment.",
    )
    mlflow_port: int | None = Field(
        default=None,
        ge=1,
        le=65535,
        description="Port of the embedded MLflow. Unset: 5000, or a free one if that is taken.",
    )
    trace_content: bool = Field(
        default=True,
        description="Keep masked words in traces. With false, only times, counts and costs are kept.",
    )
    trace_audio: bool = Field(
        default=False, description="Keep both sides' audio in each trace. Audio is not masked."
    )
    name_model: str = Field(
        default="dslim/distilbert-NER",
        description="The cased tagger that finds people's names to mask: a Hugging Face name or a folder.",
    )
    prices: dict[PriceName, NonNegativeFloat] = Field(
        default_factory=dict,
        description='Your prices in US dollars, as JSON, such as {"tts_per_1k_characters": 0.03}.',
    )

    @property
    def traces_endpoint(self) -> str | None:
        """Where an external backend takes spans, or None for the embedded MLflow."""
        return self.otlp_traces_endpoint or (self.otlp_endpoint and f"{self.otlp_endpoint}/v1/traces")

    @property
    def trace_headers(self) -> dict[str, str]:
        headers = self.otlp_traces_headers or self.otlp_headers
        return _parse_headers(headers) if headers else {}
