"""A `livekit-server` of our own, on loopback, with keys that last only as long as we do."""

import json
import os
import secrets
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

from voice_agent.errors import VoiceRagError
from voice_agent.serving.tokens import LiveKit

PROGRAM = "livekit-server"
LOOPBACK = "127.0.0.1"
# We hold its standard input open, so it wakes however we end, `kill -9` included.
_KEEPER = "import psutil, sys; server = psutil.Process(int(sys.argv[1])); sys.stdin.read(); server.kill()"


class LiveKitServer:
    def __init__(self, program: str, log: Path, agent_name: str = "") -> None:
        self._program, self._log = program, log
        self._port, self._media_port = free_port(), free_port(socket.SOCK_DGRAM)
        url = f"ws://{LOOPBACK}:{self._port}"
        self.livekit = LiveKit(url, url, f"API{secrets.token_hex(6)}", secrets.token_urlsafe(32), agent_name)

    def launch(self) -> None:
        # Many variables override its configuration, REDIS_HOST and NODE_IP among them, so it inherits few.
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        try:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with self._log.open("ab") as log:
                # Out of the terminal's reach, so that on Ctrl-C it is still there to carry our goodbye.
                spawn = partial(
                    subprocess.Popen,
                    stdout=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
                env["LIVEKIT_CONFIG"] = json.dumps(self._config())
                self.process = spawn([self._program], env=env, stdin=subprocess.DEVNULL, stderr=log)
                keeper = [sys.executable, "-P", "-c", _KEEPER, str(self.process.pid)]
                self._keeper = spawn(keeper, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise VoiceRagError(f"Cannot start {self._program}: {error}") from error

    def check(self) -> None:
        if (status := self.process.poll()) is not None:
            self.stop()
            raise VoiceRagError(f"{PROGRAM} stopped with status {status} (see {self._log})")

    def stop(self) -> None:
        """It has no state to save, and on SIGTERM it would wait for every participant to leave."""
        for process in (self._keeper, self.process):
            with process:
                process.kill()

    def _config(self) -> dict[str, object]:
        return {
            "port": self._port,
            "bind_addresses": [LOOPBACK],
            "keys": {self.livekit.key: self.livekit.secret},
            "logging": {"level": "error"},
            "rtc": {
                "udp_port": self._media_port,
                # Its TCP port would listen on every interface.
                "tcp_port": 0,
                "node_ip": LOOPBACK,
                "use_external_ip": False,
                "enable_loopback_candidate": True,
                "ips": {"includes": [f"{LOOPBACK}/32"]},
                # With none named, it sends every client to Google's and Twilio's STUN servers. So we name
                # a dead end. The media port won't do: clients take no media from their STUN server's address.
                "stun_servers": [f"{LOOPBACK}:{self._port}"],
            },
        }


def free_port(kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])
