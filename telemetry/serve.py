"""The child process that is a home's MLflow: `python -m telemetry.serve HOME EXPERIMENT PORT`.

`mlflow server` would be two processes that each import MLflow, and one can outlive the other.
"""

import os
import secrets
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from telemetry.server import EXPERIMENT_ID, TOKEN_HEADER, Address, server_lock
from telemetry.spool import traces_folder

USUAL_PORT = 5000
QUIET_MLFLOW = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def serve(home: Path, experiment: str, port: int) -> None:
    _exit_with_parent()
    with server_lock(home):
        last = Address.last(home)
        listener = _listen([port] if port else [last.port if last else USUAL_PORT, USUAL_PORT, 0])
        # asyncio leaves this off on a socket that it did not make, which adds 40 ms to every request.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = Address(listener.getsockname()[1], secrets.token_hex(16))
        address.save(home)
        if hasattr(os, "nice"):
            os.nice(5)  # Calls come first.

        import uvicorn

        app = _mlflow_app(traces_folder(home), experiment)
        config = uvicorn.Config(app, log_level="warning", headers=[(TOKEN_HEADER, address.token)])
        uvicorn.Server(config).run([listener])


def _exit_with_parent() -> None:
    """The parent holds our standard input open. SQLite's transactions make an abrupt end safe."""
    pipe = os.dup(0)
    # On Windows, a read that is blocked on standard input itself stalls the loading of libraries.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def _listen(ports: list[int]) -> socket.socket:
    for port in ports:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    sys.exit(f"port {ports[0]} is in use. Set VOICE_RAG_MLFLOW_PORT to another, or unset it")


def _mlflow_app(folder: Path, experiment: str) -> Any:
    """The one place that uses the variables by which `mlflow server` configures its worker."""
    database = folder / "mlflow.db"
    os.environ.update(
        QUIET_MLFLOW,
        _MLFLOW_SERVER_FILE_STORE=_uri(database),
        _MLFLOW_SERVER_REGISTRY_STORE=_uri(database),
        _MLFLOW_SERVER_ARTIFACT_ROOT="mlflow-artifacts:/",
        _MLFLOW_SERVER_ARTIFACT_DESTINATION=(folder / "artifacts").as_uri(),
        _MLFLOW_SERVER_SERVE_ARTIFACTS="true",
        _MLFLOW_SGI_NAME="uvicorn",
    )
    os.chdir(folder)
    if not database.exists():
        _create(database, experiment)

    import sqlalchemy
    from mlflow.server.fastapi_app import create_fastapi_app
    from mlflow.server.handlers import initialize_backend_stores

    # An erased trace is overwritten, not only unlinked.
    sqlalchemy.event.listen(
        sqlalchemy.Engine, "connect", lambda db, _: db.execute("PRAGMA secure_delete = ON")
    )
    initialize_backend_stores(_uri(database), _uri(database), "mlflow-artifacts:/")
    return create_fastapi_app()


def _create(database: Path, experiment: str) -> None:
    """Builds the database aside: MLflow cannot open one whose migrations were cut short by a quick exit."""
    from mlflow.entities import ExperimentTag
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    for leftover in database.parent.glob("mlflow.new*"):
        leftover.unlink()
    draft = database.with_suffix(".new")
    store: Any = SqlAlchemyStore(_uri(draft), "mlflow-artifacts:/")  # type: ignore[no-untyped-call]
    store.rename_experiment(EXPERIMENT_ID, experiment)
    store.set_experiment_tag(EXPERIMENT_ID, ExperimentTag("mlflow.experimentKind", "genai_development"))
    store.engine.dispose()
    draft.replace(database)


def _uri(database: Path) -> str:
    """Relative to the working folder, since a home's path may hold characters that a URI cannot."""
    return f"sqlite:///{database.name}"


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
