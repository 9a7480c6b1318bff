"""What tracing costs a call, and how soon a trace is in a real MLflow.

python -m benchmarks.tracing [--turns N] [--backlog N]
python -m benchmarks.tracing --grouping QUESTIONS.jsonl
"""

import argparse
import socket
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from evaluation.questions import read_questions
from retrieval.models.embedders import open_embedder
from retrieval.settings import RetrievalSettings
from telemetry.gaps import group_by_topic
from telemetry.server import MlflowServer
from telemetry.settings import TelemetrySettings
from telemetry.spool import Spool
from telemetry.tracing import Tracing
from tests.mlflow_server import RealMlflow
from tests.telemetry.turns import usual_turn


def with_mlflow(home: Path, turns: int, backlog: int) -> None:
    settings = TelemetrySettings()
    tracing, waiting = Tracing.open(settings, home), [usual_turn() for _ in range(backlog)]
    cpu = time.process_time()
    for turn in waiting:
        tracing.record(turn)
    while Spool(home).waiting() < backlog:
        time.sleep(0.1)
    print(f"CPU to mask, encode and store a turn: {(time.process_time() - cpu) / backlog * 1000:.1f} ms")
    print(f"Size of a trace: {len(Spool(home).due('trace', 1)[0].body) / 1000:.1f} KB")

    start = time.perf_counter()
    server = MlflowServer.start(settings, home)
    assert server
    with server:
        server.wait_ready()
        memory = psutil.Process().children()[0].memory_info().rss / 1e6
        print(f"First start of MLflow: {time.perf_counter() - start:.1f} s, {memory:.0f} MB")
        start = time.perf_counter()
        tracing.flush()
        print(f"Delivering {backlog} waiting traces with their scores: {time.perf_counter() - start:.1f} s")

        mlflow, handing, visible = RealMlflow(home, server.url), [], []
        for _ in range(turns):
            turn, start = usual_turn(), time.perf_counter()
            tracing.record(turn)
            handing.append(time.perf_counter() - start)
            mlflow.wait(turn.trace_id)
            visible.append(time.perf_counter() - start)
        print(f"The call's wait to hand over a turn: median {statistics.median(handing) * 1000:.2f} ms")
        print(
            f"End of turn to visible: median {statistics.median(visible):.2f} s, worst {max(visible):.2f} s"
        )
        print(f"Size as MLflow stores it: {len(mlflow.trace(turn.trace_id).to_json()) / 1000:.1f} KB")
        tracing.close()


def with_hung_backend(home: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = TelemetrySettings(otlp_endpoint=f"http://127.0.0.1:{silent.getsockname()[1]}")
        tracing = Tracing.open(settings, home)
        tracing.record(usual_turn())
        start = time.perf_counter()
        tracing.close()
        print(f"Exit, backend hung: {time.perf_counter() - start:.2f} s, {Spool(home).waiting()} trace kept")


def grouping(path: Path) -> None:
    """Of the pairs of opening questions that `report` would group, how many need the same document."""
    questions = [row for row in read_questions(path) if row.sources and not row.history]
    vectors = open_embedder(RetrievalSettings()).passages([row.question for row in questions])
    sources = np.array([row.sources[0] for row in questions])
    alike = np.triu(sources[:, None] == sources, 1)
    for same_topic in (0.5, 0.55, 0.6, 0.65, 0.7, 0.75):
        groups = np.zeros(len(questions))
        for number, members in enumerate(group_by_topic(vectors, np.ones(len(questions)), same_topic)):
            groups[members] = number
        grouped = np.triu(groups[:, None] == groups, 1)
        right = (grouped & alike).sum()
        print(f"{same_topic}: precision {right / grouped.sum():.2f}, recall {right / alike.sum():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=30)
    parser.add_argument("--backlog", type=int, default=500)
    parser.add_argument("--grouping", type=Path)
    arguments = parser.parse_args()
    if arguments.grouping:
        grouping(arguments.grouping)
        return
    # The delivery that hung outlives its exit, and may still write to its spool.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with_mlflow(Path(folder) / "embedded", arguments.turns, arguments.backlog)
        with_hung_backend(Path(folder) / "hung")


if __name__ == "__main__":
    main()
