"""Recording an evaluation run in MLflow, over traces that it already holds."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import batched

from telemetry.assessment import Assessment
from telemetry.backend import Backend
from telemetry.errors import RefusedError
from telemetry.mlflow_client import mlflow_client

_LINKS_A_REQUEST = 100
_LONGEST_TAG = 5000


@dataclass(frozen=True)
class Run:
    name: str
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    description: str
    """Markdown, which MLflow shows at the top of the run's page."""
    trace_ids: Sequence[str]
    assessments: Sequence[Assessment]


def record_run(backend: Backend, run: Run) -> str | None:
    """Returns the run's page, or None if the backend is not MLflow."""
    if not (experiment := backend.connect()):
        return None
    with mlflow_client(backend) as client:
        from mlflow.entities import Metric, Param

        tags = {"mlflow.runType": "genai_evaluate", "mlflow.note.content": run.description, **run.tags}
        tags = {
            name: text if len(text) <= _LONGEST_TAG else f"{text[: _LONGEST_TAG - 1]}…"
            for name, text in tags.items()
        }
        run_id = client.create_run(experiment.id, tags=tags, run_name=run.name).info.run_id
        status, now = "FAILED", round(time.time() * 1000)
        try:
            metrics = [Metric(name, value, now, 0) for name, value in run.metrics.items()]
            client.log_batch(run_id, metrics, [Param(name, value) for name, value in run.params.items()])
            for trace_ids in batched(run.trace_ids, _LINKS_A_REQUEST, strict=False):
                client.link_traces_to_run([f"tr-{trace_id}" for trace_id in trace_ids], run_id)
            for assessment in run.assessments:
                with suppress(RefusedError):  # Its trace was deleted, or left out by a sampler.
                    backend.assess(replace(assessment, run_id=run_id))
            status = "FINISHED"
        finally:
            client.set_terminated(run_id, status)
    return f"{experiment.url}/#/experiments/{experiment.id}/evaluation-runs/{run_id}/details"
