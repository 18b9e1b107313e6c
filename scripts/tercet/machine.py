"""What the benchmark records of the machine that it runs on."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .folders import PROGRAMS
from .tool import InputError, Json

JOULES = ("joules", "cpu_joules", "gpu_joules")


def find_devices(launcher: Sequence[str] = ()) -> list[Json]:
    command = [*launcher, str(PROGRAMS / "tercet-roof"), "--list-devices"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace")
    if done.returncode != 0:
        raise InputError(f"{shlex.join(command)} ended with status {done.returncode}")
    listing = done.stdout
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
    ]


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


class EnergyMeter:
    """Joules of this node's CPU packages (RAPL) and NVIDIA GPUs (NVML) since it was made."""

    def __init__(self, powercap: Path = Path("/sys/class/powercap")) -> None:
        self.zones = [
            zone
            for zone in powercap.glob("intel-rapl:*")
            if os.access(zone / "energy_uj", os.R_OK)
            and (zone / "name").read_text().startswith("package")
        ]
        self.packages = self.package_microjoules()
        self.gpus = gpu_millijoules()

    def package_microjoules(self) -> list[int]:
        return [int((zone / "energy_uj").read_text()) for zone in self.zones]

    def joules(self) -> dict[str, float | None]:
        """None where there is no counter. A package's may have wrapped once."""
        ranges = [int((zone / "max_energy_range_uj").read_text()) for zone in self.zones]
        readings = zip(self.package_microjoules(), self.packages, ranges)
        packages = sum((now - before) % span for now, before, span in readings)
        cpu = 1e-6 * packages if self.packages else None
        gpu = 1e-3 * (sum(gpu_millijoules()) - sum(self.gpus)) if self.gpus else None
        total = (cpu or 0) + (gpu or 0) if self.packages or self.gpus else None
        return dict(zip(JOULES, (total, cpu, gpu)))


def gpu_millijoules() -> list[int]:
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return []
    readings: list[int] = []
    handle, energy = ctypes.c_void_p(), ctypes.c_ulonglong()
    nvml.nvmlInit_v2()
    while (
        nvml.nvmlDeviceGetHandleByIndex_v2(len(readings), ctypes.byref(handle)) == 0
        and nvml.nvmlDeviceGetTotalEnergyConsumption(handle, ctypes.byref(energy)) == 0
    ):
        readings.append(energy.value)
    nvml.nvmlShutdown()
    return readings
