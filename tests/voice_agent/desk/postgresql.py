"""A real PostgreSQL of the tests' own, reached by a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.programs import require

# Debian keeps the server's programs off PATH.
DEBIAN = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")), reverse=True)


class Postgresql:
    def __enter__(self):
        self._pg_ctl = require("pg_ctl", *DEBIAN)
        # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = tempfile.mkdtemp(prefix="postgresql-")
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("init", "-o", "--username=desk --auth=trust --encoding=UTF8 --locale=C --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._control("start", "-l", "log", "-o", f"-c listen_addresses= -c fsync=off -k {self._folder}")

    def stop(self):
        self._control("stop", "-m", "fast")

    def new_database(self):
        """The URL of an empty database."""
        name = f"desk_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://desk@/{name}?host={self._folder}"

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
