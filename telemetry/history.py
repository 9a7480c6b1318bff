"""The turns of past calls."""

from pathlib import Path
from typing import TYPE_CHECKING

from telemetry.assessment import THUMB
from telemetry.backend import Backend
from telemetry.delivery import deliver
from telemetry.mlflow_client import mlflow_client, search
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from telemetry.summary import Summary
from telemetry.turn import LIVE

if TYPE_CHECKING:
    from mlflow.entities import TraceInfo


def past_turns(settings: TelemetrySettings, home: Path, since: float = 0) -> list[Summary]:
    """Real callers' turns, oldest first.

    An external MLflow has every worker's, so it is asked. Otherwise the home's own record needs no server.
    """
    backend, spool = Backend(settings, home), Spool(home)
    if settings.traces_endpoint and (experiment := backend.connect()):
        deliver(spool, backend, wait=True)
        condition = f"tags.origin = '{LIVE}' AND trace.timestamp_ms >= {round(since * 1000)}"
        with mlflow_client(backend) as client:
            return [_summary(info) for info in search(client, experiment.id, condition)]
    return own_turns(home, since)


def own_turns(home: Path, since: float) -> list[Summary]:
    return [turn for turn in Spool(home).summaries(since) if turn.tags["origin"] == LIVE]


def _summary(info: TraceInfo) -> Summary:
    thumbs = [
        assessment.feedback.value
        for assessment in info.assessments
        if assessment.name == THUMB and assessment.feedback and assessment.valid is not False
    ]
    return Summary(
        trace_id=info.trace_id.removeprefix("tr-"),
        call_id=info.trace_metadata.get("mlflow.trace.session", ""),
        time=info.request_time / 1000,
        question=info.request_preview or "",
        answer=info.response_preview or "",
        tags=info.tags,
        helpful=all(thumbs) if thumbs else None,
    )
