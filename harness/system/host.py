"""Facts about this machine: its cores, architecture and CPU features."""

import gc
import os
import platform
import re
from functools import cache
from pathlib import Path


def cores() -> int:
    """How many cores fieldsmith may keep busy."""
    if re.fullmatch("[1-9][0-9]{0,3}", jobs := os.environ.get("FIELDSMITH_JOBS", "")):
        return int(jobs)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def machine() -> str:
    """This machine's architecture, as QEMU names it."""
    name = platform.machine().lower()
    return {"amd64": "x86_64", "arm64": "aarch64", "i686": "i386", "armv7l": "arm"}.get(name, name)


def cpu_name() -> str:
    info = _cpuinfo()
    if "model name" not in info:
        return platform.processor() or platform.machine()
    # Virtual machines hide the product's name, but not these numbers.
    return f"{info['model name']} (family {info.get('cpu family')}, model {info.get('model')})"


def cpu_flags() -> set[str]:
    return set(_cpuinfo().get("flags", _cpuinfo().get("Features", "")).split())


@cache
def _cpuinfo() -> dict[str, str]:
    try:
        first_cpu = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    except OSError:
        return {}
    fields = (line.partition(":") for line in first_cpu.splitlines())
    return {key.strip(): value.strip() for key, _, value in fields}


def collect_seldom() -> None:
    """Makes garbage collection rare: scanning the long-lived IR takes a tenth of a run."""
    gc.set_threshold(50_000)
