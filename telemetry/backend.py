"""The place that traces go to: the home's MLflow, another MLflow, or any other OTLP backend."""

import os
import ssl
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx

from telemetry.assessment import Assessment
from telemetry.errors import TelemetryError
from telemetry.server import EXPERIMENT_ID, Address, loopback_client, traces_page
from telemetry.settings import TelemetrySettings

EXPERIMENT_HEADER = "x-mlflow-experiment-id"


class RefusedError(TelemetryError):
    """The backend is up, and will not take this one request."""


@dataclass(frozen=True)
class Experiment:
    url: str
    id: str

    @property
    def page(self) -> str:
        return traces_page(self.url, self.id)


class Backend:
    def __init__(self, settings: TelemetrySettings, home: Path) -> None:
        self._settings = settings
        self._home = home
        self._endpoint = settings.traces_endpoint
        self._experiment: Experiment | None = None
        self._identified = False

    @property
    def name(self) -> str:
        return _public(self._endpoint).removesuffix("/v1/traces") if self._endpoint else "the embedded MLflow"

    @property
    def experiment(self) -> Experiment | None:
        """Where the traces are in MLflow, as far as is known without asking. None for other backends."""
        if self._endpoint:
            return self._experiment
        address = Address.current(self._home)
        return Experiment(address.url, EXPERIMENT_ID) if address else None

    @cached_property
    def _client(self) -> httpx.Client:
        if not self._endpoint:
            return loopback_client()
        authority = os.environ.get("OTEL_EXPORTER_OTLP_CERTIFICATE")
        url = httpx.URL(self._endpoint)
        return httpx.Client(
            headers=self._settings.trace_headers,
            auth=(url.username, url.password) if url.userinfo else None,
            verify=ssl.create_default_context(cafile=authority) if authority else True,
            timeout=httpx.Timeout(30, connect=3),
        )

    def connect(self) -> Experiment | None:
        """Makes sure of who is listening. Call it before each round of requests."""
        if not self._endpoint:
            address = Address.current(self._home)
            if not address or not address.answers(self._client):
                raise TelemetryError("MLflow is not running. Start it with `voice-rag traces`.")
            self._experiment = Experiment(address.url, EXPERIMENT_ID)
        elif not self._identified and self._settings.otlp_protocol != "grpc":
            self._experiment = self._find_experiment()
            self._identified = True
        return self._experiment

    def _find_experiment(self, create: bool = True) -> Experiment | None:
        """MLflow takes no spans without an experiment, so one is found or made by the service's name."""
        api, name = f"{self.name}/api/2.0/mlflow/experiments", self._settings.service_name
        try:
            response = self._client.get(f"{api}/get-by-name", params={"experiment_name": name})
            if response.status_code in (502, 503, 504):
                raise self._unreachable(response.reason_phrase)
            found = response.json()
        except ValueError, httpx.RemoteProtocolError:
            return None
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error
        chosen = self._settings.trace_headers.get(EXPERIMENT_HEADER)
        match found:
            case {"experiment": {"experiment_id": identifier}}:
                return Experiment(self.name, chosen or identifier)
            case {"error_code": _} if chosen:
                return Experiment(self.name, chosen)
            case {"error_code": "RESOURCE_DOES_NOT_EXIST"} if create:
                with suppress(RefusedError):  # Another worker has just made it.
                    self._request("POST", f"{api}/create", json={"name": name})
                return self._find_experiment(create=False)
        return None

    def export(self, request: bytes) -> None:
        if self._endpoint and self._settings.otlp_protocol == "grpc":
            return self._export_grpc(httpx.URL(self._endpoint), request)
        headers = {"content-type": "application/x-protobuf"}
        endpoint = self._endpoint
        if self._experiment:
            headers[EXPERIMENT_HEADER] = self._experiment.id
            endpoint = endpoint or f"{self._experiment.url}/v1/traces"
        assert endpoint, "connect() comes first"
        try:
            self._request("POST", endpoint, content=request, headers=headers)
        except TelemetryError:
            self._identified = False
            raise
        return None

    def _export_grpc(self, url: httpx.URL, request: bytes) -> None:
        import grpc

        secure = url.scheme == "https"
        target = url.netloc.decode()
        channel = (
            grpc.secure_channel(target, grpc.ssl_channel_credentials())
            if secure
            else grpc.insecure_channel(target)
        )
        with channel:
            export = channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")
            try:
                export(request, timeout=30, metadata=tuple(self._settings.trace_headers.items()))
            except grpc.RpcError as error:
                if error.code() in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.RESOURCE_EXHAUSTED):
                    raise RefusedError(f"{self.name} refused a trace: {error.details()}") from error
                raise self._unreachable(error.code().name) from error

    def assess(self, assessment: Assessment) -> None:
        """Creates the assessment, or replaces it if it is there."""
        path = f"3.0/mlflow/traces/tr-{assessment.trace_id}/assessments"
        request = {"assessment": assessment.to_json()}
        try:
            self.api("POST", path, json=request)
        except TelemetryError:
            self.api("PATCH", f"{path}/{assessment.id}", json=request | {"update_mask": assessment.kind})

    def api(self, method: str, path: str, **options: Any) -> Any:
        """One call to MLflow's REST API."""
        assert self._experiment, "only MLflow has this API"
        return self._request(method, f"{self._experiment.url}/api/{path}", **options).json()

    def _request(self, method: str, url: str, **options: Any) -> httpx.Response:
        try:
            response = self._client.request(method, url, **options)
        except httpx.HTTPError as error:
            raise self._unreachable(error) from error
        if response.is_success:
            return response
        answer = f"{self.name} answered {response.status_code} {response.reason_phrase}"
        if response.status_code in (400, 413, 422) or "RESOURCE_DOES_NOT_EXIST" in response.text:
            raise RefusedError(f"{answer}: {' '.join(response.text.split())[:200]}")
        setting = "HEADERS" if response.status_code in (401, 403) else "ENDPOINT"
        raise TelemetryError(f"{answer}. Check the server and OTEL_EXPORTER_OTLP_{setting}.")

    def _unreachable(self, cause: object) -> TelemetryError:
        fix = (
            "Start it, or correct OTEL_EXPORTER_OTLP_ENDPOINT" if self._endpoint else "Run `voice-rag traces`"
        )
        return TelemetryError(f"Cannot reach {self.name} ({cause}). {fix}.")


def _public(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b"", query=None))
