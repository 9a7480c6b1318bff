"""The embedded MLflow of a home: where it is, and running it as a child process."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import httpx
from filelock import FileLock, Timeout

from telemetry.errors import TelemetryError
from telemetry.settings import TelemetrySettings
from telemetry.spool import traces_folder

EXPERIMENT_ID = "0"
TOKEN_HEADER = "x-voice-rag-server"


@dataclass(frozen=True)
class Address:
    """Where a home's server listens. It signs each response with `token`, which no other program knows."""

    port: int
    token: str
    format: int = 1

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def answers(self, client: httpx.Client) -> bool:
        try:
            return bool(client.get(f"{self.url}/health", timeout=3).headers.get(TOKEN_HEADER) == self.token)
        except httpx.HTTPError:
            return False

    def save(self, home: Path) -> None:
        draft = traces_folder(home) / "server.new"
        draft.write_text(json.dumps(asdict(self)))
        draft.replace(draft.with_suffix(".json"))

    @classmethod
    def last(cls, home: Path) -> Self | None:
        try:
            return cls(**json.loads((home / "traces" / "server.json").read_text()))
        except OSError, ValueError, TypeError:
            return None

    @classmethod
    def current(cls, home: Path) -> Self | None:
        """The address of the server that is running or starting, if any."""
        if not (address := cls.last(home)):
            return None
        try:
            with server_lock(home).acquire(blocking=False):
                return None
        except Timeout:
            return address


def server_lock(home: Path) -> FileLock:
    return FileLock(traces_folder(home) / "server.lock")


def loopback_client() -> httpx.Client:
    """Ignores proxy variables, and loads no certificates, since it speaks plain HTTP to this machine."""
    return httpx.Client(trust_env=False, verify=False, timeout=30)


def traces_page(base_url: str, experiment_id: str = EXPERIMENT_ID) -> str:
    return f"{base_url}/#/experiments/{experiment_id}/traces"


class MlflowServer:
    """Keeps a home's MLflow running until `stop`, or until this process ends in any way.

    If another process already serves the home, the child waits, and takes over when that one ends.
    """

    def __init__(self, settings: TelemetrySettings, home: Path) -> None:
        self._home = home.resolve()
        self._port = settings.mlflow_port
        self._name = settings.service_name
        self.log = self._home / "traces" / "mlflow.log"

    @classmethod
    def start(cls, settings: TelemetrySettings, home: Path) -> Self | None:
        """Returns once `url` is known, well before MLflow is ready. None when traces go elsewhere."""
        if settings.traces_endpoint:
            return None
        server = cls(settings, home)
        server.launch()
        return server

    def launch(self) -> None:
        # No key and no exporter setting of ours reaches MLflow.
        ours = ("OTEL_", "OPENAI_", "CARTESIA_", "LIVEKIT_", "QDRANT_", "VOICE_RAG_", "MLFLOW_")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        try:
            traces_folder(self._home)
            if not Address.current(self._home):
                self.log.write_bytes(b"")
            with self.log.open("ab") as log:
                self._process = subprocess.Popen(
                    [
                        sys.executable,
                        "-P",
                        "-m",
                        "telemetry.serve",
                        self._home,
                        self._name,
                        str(self._port or 0),
                    ],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    env=environment,
                    start_new_session=True,
                )
        except OSError as error:
            raise TelemetryError(f"Cannot start MLflow in {self._home}: {error.strerror}.") from error
        while not (address := Address.current(self._home)):
            self.check()
            time.sleep(0.02)
        self._address = address

    @property
    def url(self) -> str:
        return (Address.current(self._home) or self._address).url

    @property
    def page(self) -> str:
        """The link to give a user: the list of traces."""
        return traces_page(self.url)

    def check(self) -> None:
        """Raises if the child has ended. `launch` starts it again."""
        if self._process.poll() is not None:
            self.stop()
            cause = (self.log.read_text(errors="replace").strip().splitlines() or ["no message"])[-1]
            raise TelemetryError(f"MLflow stopped: {cause} (see {self.log})")

    def ready(self) -> bool:
        with loopback_client() as client:
            return bool((address := Address.current(self._home)) and address.answers(client))

    def wait_ready(self, timeout: float = 180) -> None:
        deadline = time.monotonic() + timeout
        while not self.ready():
            self.check()
            if time.monotonic() > deadline:
                raise TelemetryError(f"MLflow did not start in {timeout:.0f} s. See {self.log}.")
            time.sleep(0.1)

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(0.4)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
