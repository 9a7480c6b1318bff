"""How much of this machine is ours. A container's limits count, where Linux states them."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def cores(cgroup: Path = CGROUP) -> float:
    visible = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):  # With no limit, the quota reads "max".
        quota, period = map(int, (cgroup / "cpu.max").read_text().split())
        return min(visible, quota / period)
    return visible


def free_bytes(cgroup: Path = CGROUP) -> int:
    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        limit, used = (int((cgroup / name).read_text()) for name in ("memory.max", "memory.current"))
        return min(free, limit - used)
    return free
