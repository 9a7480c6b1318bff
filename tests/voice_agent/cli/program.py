"""The installed program, run as a user runs it."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "voice_agent"]


def run(*arguments, env=None, typed=""):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | (env or {}),
        input=typed,
        capture_output=True,
        text=True,
        timeout=200,
    )


def rows(*arguments, env=None):
    done = run(*arguments, "--json", env=env)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
