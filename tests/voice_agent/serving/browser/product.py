"""The real program, run as a user would run it."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

from telemetry.server import Address
from tests.mlflow_server import RealMlflow
from voice_agent.serving.up.livekit_server import free_port

PATIENCE = 90


def eventually(condition, explain=lambda: "", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s\n{explain()}"
        time.sleep(0.05)
    return result


class Product:
    """One of the serving commands, on a free port. It starts at once; `wait_ready` waits for it."""

    def __init__(self, folder, *arguments, **settings):
        port = str(free_port())
        self.url = f"http://127.0.0.1:{port}"
        self._home = folder / "home"
        self._log = folder / f"{arguments[0]}-{port}.log"
        self._http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE)
        own = {"VOICE_RAG_HOME": str(self._home), "VOICE_RAG_PORT": port, "VOICE_RAG_WORKER_PORT": port}
        own["VOICE_RAG_PROCESSES"] = "1"
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "voice_agent", *map(str, arguments)],
                env=os.environ | own | settings,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.close()
        with suppress(psutil.NoSuchProcess):
            for process in (self.process, *self.process.children(recursive=True)):
                process.kill()
        self.process.wait()

    def output(self):
        return self._log.read_text()

    def get(self, path):
        return self._http.get(path)

    def wait_ready(self):
        def ready():
            assert self.process.poll() is None, self.output()
            with suppress(httpx.TransportError):
                return self.get("/healthz").is_success

        eventually(ready, self.output)
        return self

    def link(self, name):
        """What it printed after `name` when it was ready."""
        return eventually(lambda: re.search(rf"^{name} +(.+)", self.output(), re.MULTILINE), self.output)[1]

    def wait_for_mlflow(self):
        address = Address.current(self._home)
        eventually(lambda: address.answers(self._http), self.output)
        return RealMlflow(self._home, address.url)

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def wait_for_calls(self, count):
        eventually(lambda: self.metric("voice_rag_calls_held") == count, self.output)

    def child(self, word):
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                if word in " ".join(child.cmdline()):
                    return child
        return None
