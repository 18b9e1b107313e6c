"""What the benchmark records of the machine that it runs on."""

from __future__ import annotations

import os
import platform
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .folders import PROGRAMS
from .tool import InputError, Json


def find_devices(backends: Sequence[str] = (), launcher: Sequence[str] = ()) -> list[Json]:
    """Of these backends, or of all."""
    command = [*launcher, str(PROGRAMS / "tercet-roof"), "--list-devices"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace")
    if done.returncode != 0:
        raise InputError(f"{shlex.join(command)} ended with status {done.returncode}")
    listing = done.stdout
    known = dict.fromkeys(re.findall(r"^(\w+) +(?:\d+|none):", listing, re.MULTILINE))
    if unknown := [backend for backend in backends if backend not in known]:
        raise InputError(f"there is no backend {unknown[0]}: give one of {', '.join(known)}")
    units = {"MiB": 1, "GiB": 1024, "TiB": 1024**2}
    pattern = r"^(\w+) +(\d+): (.*) \((CPU|GPU), ([\d.]+) (\w+)\)$"
    return [
        {
            "backend": backend,
            "index": int(index),
            "name": name,
            "is_gpu": kind == "GPU",
            "megabytes": float(size) * units.get(unit, 0),
            "is_remote": bool(launcher),
        }
        for backend, index, name, kind, size, unit in re.findall(pattern, listing, re.MULTILINE)
        if not backends or backend in backends
    ]


def is_named(device: Json, wanted: str | None) -> bool:
    """By its number, or a part of its name."""
    if wanted and wanted.isdigit():
        return bool(device["index"] == int(wanted))
    return (wanted or "").lower() in device["name"].lower()


def stated_device(backend: str, gibibytes: float) -> Json:
    """One that this host need not have."""
    return {
        "backend": backend,
        "index": 0,
        "name": "as stated",
        "is_gpu": backend != "cpu",
        "megabytes": 1024 * gibibytes,
        "is_remote": False,
    }


def last_cache_megabytes() -> float:
    """Of all the caches of the highest level that this process may use."""
    caches: dict[tuple[str, str], int] = {}
    for core in os.sched_getaffinity(0):
        for cache in Path(f"/sys/devices/system/cpu/cpu{core}/cache").glob("index*/size"):
            level, sharers = (cache.with_name(n).read_text() for n in ("level", "shared_cpu_list"))
            caches[level, sharers] = int(cache.read_text().strip().removesuffix("K"))
    return sum(size for (level, _), size in caches.items() if level == max(caches)[0]) / 1024


def describe_host() -> Json:
    pinning = [f"{k}={v}" for k, v in os.environ.items() if re.match("OMP_|GOMP_CPU|POCL_AFF", k)]
    return {
        "name": platform.node(),
        "system": platform.platform(),
        "cores": sorted(os.sched_getaffinity(0)),
        "last_cache_megabytes": last_cache_megabytes(),
        "thread_pinning": " ".join(pinning) or "not set: the programs choose",
    }
