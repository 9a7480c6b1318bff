"""Erasing calls from the spool, the home's record of turns, and MLflow, where any audio is too.

MLflow's part runs as `python -m telemetry.erasure`, so that a process with calls need not import its client.
"""

import json
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from telemetry.backend import Backend
from telemetry.errors import TelemetryError
from telemetry.privacy import Privacy
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool

_TRACES_A_REQUEST = 100


@dataclass(frozen=True)
class Erased:
    turns: int
    unreached: tuple[str, ...] = ()
    """A sentence for each place that may still hold some of it."""


def forget(settings: TelemetrySettings, home: Path, call_id: str) -> Erased:
    """Erases one call, named by its own id or by the pseudonym under which it is stored."""
    if not call_id:
        return Erased(0)
    spool = Spool(home)
    stored = Privacy(settings, spool.key()).name(call_id)
    erased = _erase(settings, home, sorted({call_id, stored}), before=0)
    copies = [
        f"The damaged trace store {path} may hold it: delete that file." for path in spool.damaged_copies()
    ]
    return Erased(erased.turns, (*erased.unreached, *copies))


def forget_before(settings: TelemetrySettings, home: Path, before: float) -> Erased:
    """Erases every turn that began before a time, in seconds since the epoch."""
    for path in Spool(home).damaged_copies():
        if path.stat().st_mtime < before:
            path.unlink()
    return _erase(settings, home, [], before)


def _erase(settings: TelemetrySettings, home: Path, call_ids: list[str], before: float) -> Erased:
    spool = Spool(home)
    spool.waiting()  # Makes the folder that the lock is in.
    with spool.delivery_lock():  # A trace on its way would arrive after MLflow had been cleared.
        trace_ids = set(spool.erase(call_ids, before))
    own = {name: getattr(settings, name) for name in TelemetrySettings.model_fields}
    places = [own] if settings.traces_endpoint else []
    if (home / "traces" / "mlflow.db").exists():
        places.append(own | {"otlp_endpoint": None, "otlp_traces_endpoint": None})
    unreached = []
    for place in places:
        request = pickle.dumps((TelemetrySettings.model_construct(**place), home, call_ids, before))
        child = subprocess.run([sys.executable, "-P", "-m", __name__], input=request, capture_output=True)
        last_line = (
            (child.stderr if child.returncode else child.stdout).decode(errors="replace").splitlines() or [""]
        )[-1]
        if child.returncode:
            unreached.append(f"Traces that were already delivered are not erased. {last_line}")
        else:
            trace_ids |= set(json.loads(last_line))
    return Erased(len(trace_ids), tuple(unreached))


def erase_in_mlflow(
    settings: TelemetrySettings, home: Path, call_ids: Sequence[str], before: float
) -> list[str]:
    """Returns the ids of the traces that it deleted. Starts the embedded MLflow if need be."""
    from telemetry.mlflow_client import mlflow_client, search

    backend = Backend(settings, home)
    # MLflow's filters cannot escape a quotation mark, so such an id is matched loosely and then compared.
    conditions = [
        "metadata.`mlflow.trace.session` LIKE '{}'".format(
            "".join(c if c.isalnum() or c == "-" else "_" for c in name)
        )
        for name in call_ids
    ]
    with MlflowServer.start(settings, home) or nullcontext() as server:
        if server:
            server.wait_ready()
        if not (experiment := backend.connect()):
            raise TelemetryError(f"{backend.name} is not MLflow, so delete them there.")
        with mlflow_client(backend) as client:
            found = [
                info
                for condition in conditions
                for info in search(client, experiment.id, condition)
                if info.trace_metadata["mlflow.trace.session"] in call_ids
            ]
            if before:
                # Other programs may share the experiment. Only our traces have this tag.
                ours = f"tags.origin LIKE '%' AND trace.timestamp_ms < {round(before * 1000)}"
                found += search(client, experiment.id, ours)
            for some in batched(found, _TRACES_A_REQUEST, strict=False):
                client.delete_traces(experiment.id, trace_ids=[info.trace_id for info in some])
    return [info.trace_id.removeprefix("tr-") for info in found]


if __name__ == "__main__":
    try:
        print(json.dumps(erase_in_mlflow(*pickle.load(sys.stdin.buffer))))
    except TelemetryError as error:
        sys.exit(str(error))
