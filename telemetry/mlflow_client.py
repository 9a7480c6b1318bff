"""MLflow's own client, for commands. A process that takes calls never imports it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from telemetry.backend import Backend
from telemetry.errors import TelemetryError
from telemetry.serve import QUIET_MLFLOW

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import TraceInfo

_PAGE = 500
# Out of the box, the client tries a server that is down for four minutes, and prints links of its own.
_CLIENT_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "60",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
_headers: ContextVar[Mapping[str, str] | None] = ContextVar("mlflow_headers", default=None)


@contextmanager
def mlflow_client(backend: Backend) -> Iterator[MlflowClient]:
    """A client for a backend that has connected to MLflow, with the exporter's headers and certificate."""
    variables = QUIET_MLFLOW | _CLIENT_DEFAULTS
    if authority := os.environ.get("OTEL_EXPORTER_OTLP_CERTIFICATE"):
        variables["MLFLOW_TRACKING_SERVER_CERT_PATH"] = authority
    variables = {name: value for name, value in variables.items() if name not in os.environ}
    if urlsplit(backend.login_url).hostname == "127.0.0.1":
        variables["no_proxy"] = "127.0.0.1"
    earlier = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)

    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    _send_our_headers()
    token = _headers.set(backend.headers)
    try:
        yield MlflowClient(backend.login_url)
    except MlflowException as error:
        cause = " ".join(error.message.replace(backend.login_url, backend.name).split())[:300]
        raise TelemetryError(f"A request to {backend.name} failed: {cause}") from error
    finally:
        _headers.reset(token)
        for name in variables.keys() - QUIET_MLFLOW.keys():
            if (value := earlier[name]) is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@cache
def _send_our_headers() -> None:
    """The client takes headers only from plug-ins, and this is the one way to add one at run time."""
    from mlflow.tracking.request_header.abstract_request_header_provider import RequestHeaderProvider
    from mlflow.tracking.request_header.registry import _request_header_provider_registry

    class ExportersHeaders(RequestHeaderProvider):
        def in_context(self) -> bool:
            return bool(_headers.get())

        def request_headers(self) -> dict[str, str]:
            return dict(_headers.get() or {})

    _request_header_provider_registry.register(ExportersHeaders)  # type: ignore[no-untyped-call]


def search(client: MlflowClient, experiment_id: str, condition: str) -> Iterator[TraceInfo]:
    """Every trace that meets the condition, oldest first, without its spans."""
    token = None
    while True:
        page = client.search_traces(
            locations=[experiment_id],
            filter_string=condition,
            order_by=["timestamp_ms ASC"],
            max_results=_PAGE,
            page_token=token,
            include_spans=False,
        )
        yield from (trace.info for trace in page)
        if not (token := page.token):
            return
