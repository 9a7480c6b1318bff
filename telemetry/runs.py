"""Recording an evaluation run in MLflow, over traces that it already holds."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from telemetry.assessment import Assessment
from telemetry.backend import Backend, RefusedError

_LINKS_A_REQUEST = 100


def record_run(
    backend: Backend,
    name: str,
    *,
    params: Mapping[str, str],
    metrics: Mapping[str, float],
    trace_ids: Sequence[str],
    assessments: Sequence[Assessment],
    passed: bool,
) -> str | None:
    """Returns the run's page, or None if the backend is not MLflow."""
    if not (experiment := backend.connect()):
        return None
    now = round(time.time() * 1000)
    tags = {"mlflow.runType": "genai_evaluate", "gates": "passed" if passed else "failed"}
    run = {"experiment_id": experiment.id, "run_name": name, "start_time": now, "tags": _pairs(tags)}
    run_id = backend.api("POST", "2.0/mlflow/runs/create", json=run)["run"]["info"]["run_id"]
    status = "FAILED"
    try:
        measured = [metric | {"timestamp": now} for metric in _pairs(metrics)]
        batch = {"run_id": run_id, "params": _pairs(params), "metrics": measured}
        backend.api("POST", "2.0/mlflow/runs/log-batch", json=batch)
        for start in range(0, len(trace_ids), _LINKS_A_REQUEST):
            linked = [f"tr-{trace_id}" for trace_id in trace_ids[start : start + _LINKS_A_REQUEST]]
            backend.api("POST", "2.0/mlflow/traces/link-to-run", json={"run_id": run_id, "trace_ids": linked})
        for assessment in assessments:
            with suppress(RefusedError):  # Its trace was deleted, or left out by a sampler.
                backend.assess(replace(assessment, run_id=run_id))
        status = "FINISHED"
    finally:
        ending = {"run_id": run_id, "status": status, "end_time": round(time.time() * 1000)}
        backend.api("POST", "2.0/mlflow/runs/update", json=ending)
    return f"{experiment.url}/#/experiments/{experiment.id}/evaluation-runs/{run_id}/details"


def _pairs(values: Mapping[str, object]) -> list[dict[str, object]]:
    return [{"key": key, "value": value} for key, value in values.items()]
