"""The place that traces go to: the home's MLflow, another MLflow, or any other OTLP backend."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx

from telemetry.assessment import Assessment
from telemetry.errors import RefusedError, TelemetryError
from telemetry.server import EXPERIMENT_ID, Address, loopback_client, traces_page
from telemetry.settings import TelemetrySettings

if TYPE_CHECKING:
    from telemetry.exporting import CheckedSession

EXPERIMENT_HEADER = "x-mlflow-experiment-id"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Experiment:
    url: str
    id: str

    @property
    def page(self) -> str:
        return traces_page(self.url, self.id)


class Backend:
    """All that a process which takes calls asks of it.

    Importing MLflow's client would cost that process 135 MB and hold up its calls, so the few requests that
    delivery makes of MLflow's REST API are plain HTTP. All others go through `mlflow_client`.
    """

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

    @property
    def headers(self) -> dict[str, str]:
        return self._settings.trace_headers if self._endpoint else {}

    @property
    def login_url(self) -> str:
        """MLflow's address, with any user and password that the endpoint holds."""
        assert self._experiment, "connect() comes first"
        if not self._endpoint:
            return self._experiment.url
        return str(httpx.URL(self._endpoint).copy_with(query=None)).removesuffix("/v1/traces")

    @cached_property
    def _session(self) -> CheckedSession:
        from telemetry.exporting import CheckedSession

        session = CheckedSession(self.name, self._unreachable)
        session.headers.update(self.headers)
        session.verify = os.environ.get("OTEL_EXPORTER_OTLP_CERTIFICATE") or True
        session.trust_env = bool(self._endpoint)  # No proxy stands between us and the embedded MLflow.
        if self._endpoint and (url := httpx.URL(self._endpoint)).userinfo:
            session.auth = url.username, url.password
        return session

    @cached_property
    def _loopback(self) -> httpx.Client:
        return loopback_client()

    def connect(self) -> Experiment | None:
        """Makes sure of who is listening. Call it before each round of requests."""
        if not self._endpoint:
            address = Address.current(self._home)
            if not address or not address.answers(self._loopback):
                raise TelemetryError("MLflow is not running. Start it with `voice-rag traces`.")
            self._experiment = Experiment(address.url, EXPERIMENT_ID)
        elif not self._identified and self._settings.otlp_protocol != "grpc":
            self._experiment = self._find_experiment()
            self._identified = True
        return self._experiment

    def _find_experiment(self, create: bool = True) -> Experiment | None:
        """MLflow takes no spans without an experiment, so one is found or made by the service's name."""
        api, name = f"{self.name}/api/2.0/mlflow/experiments", self._settings.service_name
        chosen = self.headers.get(EXPERIMENT_HEADER)
        match self._probe(f"{api}/get-by-name", experiment_name=name):
            case {"experiment": {"experiment_id": identifier}}:
                return Experiment(self.name, chosen or identifier)
            case {"error_code": _} if chosen:
                return Experiment(self.name, chosen)
            case {"error_code": "RESOURCE_DOES_NOT_EXIST"} if create:
                with suppress(RefusedError):  # Another worker has just made it.
                    self._session.post(f"{api}/create", json={"name": name})
                return self._find_experiment(create=False)
        return None

    def _probe(self, url: str, **parameters: str) -> Any:
        """The JSON of an answer, good or bad. None from a backend that is up and speaks something else."""
        try:
            response = self._session.get(url, params=parameters)
        except TelemetryError as error:
            if error.response is None and "Connection aborted" in str(error.__cause__):
                return None
            if error.response is None or error.response.status_code in (502, 503, 504):
                raise
            response = error.response
        with suppress(ValueError):
            return response.json()

    def export(self, traces: Sequence[bytes]) -> None:
        """Sends stored traces in one request."""
        from telemetry.exporting import export_grpc, export_http

        if self._endpoint and self._settings.otlp_protocol == "grpc":
            return export_grpc(traces, _public(self._endpoint), self.headers, self._unreachable)
        headers, endpoint = self.headers, self._endpoint
        if self._experiment:
            headers[EXPERIMENT_HEADER] = self._experiment.id
            endpoint = endpoint or f"{self._experiment.url}/v1/traces"
        assert endpoint, "connect() comes first"
        try:
            return export_http(traces, endpoint, headers, self._session)
        except TelemetryError:
            self._identified = False
            raise

    def withdraw(self, trace_ids: Sequence[str]) -> None:
        """Deletes traces that are about to be sent again, since MLflow never updates a preview."""
        assert self._experiment, "only MLflow deletes traces"
        request = {"experiment_id": self._experiment.id, "request_ids": [f"tr-{name}" for name in trace_ids]}
        try:
            self._session.post(f"{self._experiment.url}/api/2.0/mlflow/traces/delete-traces", json=request)
        except TelemetryError as error:
            if error.response is None:
                raise
            logger.warning("A trace may keep a detail that its call revealed later. %s", error)

    def assess(self, assessment: Assessment) -> None:
        """Creates the assessment, or replaces it if it is there."""
        assert self._experiment, "only MLflow takes assessments"
        url = f"{self._experiment.url}/api/3.0/mlflow/traces/tr-{assessment.trace_id}/assessments"
        request: dict[str, Any] = {"assessment": assessment.to_json()}
        try:
            self._session.post(url, json=request)
        except TelemetryError:
            self._session.patch(f"{url}/{assessment.id}", json=request | {"update_mask": assessment.kind})

    def _unreachable(self, cause: object) -> TelemetryError:
        fix = (
            "Start it, or correct OTEL_EXPORTER_OTLP_ENDPOINT" if self._endpoint else "Run `voice-rag traces`"
        )
        return TelemetryError(f"Cannot reach {self.name} ({cause}). {fix}.")


def _public(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b"", query=None))
