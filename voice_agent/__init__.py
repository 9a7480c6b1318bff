"""The call: listening, answering and speaking, and the commands around it."""

import os
from importlib.util import find_spec
from pathlib import Path

# These libraries read their switches once, as they are imported, and would report to their makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
# Their idle threads would spin on cores that the calls need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

# Python looks beside a user's script first, and these are names that people give their own scripts.
for _name in ("evaluation", "ingest", "retrieval", "telemetry"):
    _spec = find_spec(_name)
    if _spec and _spec.origin and not Path(_spec.origin).with_name("py.typed").exists():
        raise ImportError(f"{_spec.origin} hides voice-rag's own `{_name}` package: rename that file.")
