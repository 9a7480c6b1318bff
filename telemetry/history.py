"""The turns of past calls."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from telemetry.assessment import THUMB
from telemetry.backend import Backend, Experiment
from telemetry.delivery import deliver
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from telemetry.summary import LIVE, Summary


def past_turns(settings: TelemetrySettings, home: Path, since: float = 0) -> list[Summary]:
    """Real callers' turns, oldest first.

    An external MLflow has every worker's, so it is asked. Otherwise the home's own record needs no server.
    """
    backend, spool = Backend(settings, home), Spool(home)
    if settings.traces_endpoint and (experiment := backend.connect()):
        deliver(spool, backend, wait=True)
        return list(_search(backend, experiment, since))
    return own_turns(home, since)


def own_turns(home: Path, since: float) -> list[Summary]:
    return [turn for turn in Spool(home).summaries(since) if turn.tags["origin"] == LIVE]


def _search(backend: Backend, experiment: Experiment, since: float) -> Iterator[Summary]:
    query: dict[str, object] = {
        "locations": [{"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": experiment.id}}],
        "filter": f"tags.origin = '{LIVE}' AND trace.timestamp_ms >= {round(since * 1000)}",
        "order_by": ["timestamp_ms ASC"],
        "max_results": 500,
    }
    while True:
        page = backend.api("POST", "3.0/mlflow/traces/search", json=query)
        yield from map(_summary, page.get("traces", []))
        if not page.get("next_page_token"):
            return
        query["page_token"] = page["next_page_token"]


def _summary(info: dict[str, Any]) -> Summary:
    thumbs = [
        assessment.get("feedback", {}).get("value")
        for assessment in info.get("assessments", [])
        if assessment["assessment_name"] == THUMB and assessment.get("valid", True)
    ]
    return Summary(
        trace_id=info["trace_id"].removeprefix("tr-"),
        call_id=info.get("trace_metadata", {}).get("mlflow.trace.session", ""),
        time=datetime.fromisoformat(info["request_time"]).timestamp(),
        question=info.get("request_preview", ""),
        answer=info.get("response_preview", ""),
        tags=info["tags"],
        helpful=all(thumbs) if thumbs else None,
    )
