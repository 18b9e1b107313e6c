"""The joules of a run, from this host's CPU packages (RAPL) and NVIDIA GPUs (NVML)."""

from __future__ import annotations

import ctypes
import os
import socket
import threading
from pathlib import Path

from ..tool import Json

JOULES = ("joules", "cpu_joules", "gpu_joules")


class EnergyMeter:
    """Counts while it is entered. A package's counter can wrap in 164 s, so it is read often."""

    def __init__(self, powercap: Path = Path("/sys/class/powercap"), seconds: float = 10) -> None:
        self.ranges = {
            zone / "energy_uj": int((zone / "max_energy_range_uj").read_text())
            for zone in powercap.glob("intel-rapl:*")
            if os.access(zone / "energy_uj", os.R_OK)
            and (zone / "name").read_text().startswith("package")
        }
        self.readings = {counter: int(counter.read_text()) for counter in self.ranges}
        self.package_microjoules = 0
        self.gpu_millijoules: dict[str, int] = {}  # by UUID
        self.has_ended = threading.Event()
        self.reader = threading.Thread(target=self.read_packages_every, args=[seconds])

    def __enter__(self) -> EnergyMeter:
        self.gpus_at_start = read_gpus()
        self.reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.has_ended.set()
        self.reader.join()
        self.read_packages()
        start, end = self.gpus_at_start, read_gpus()
        self.gpu_millijoules = {uuid: end[uuid] - start[uuid] for uuid in start.keys() & end.keys()}

    def read_packages_every(self, seconds: float) -> None:
        while not self.has_ended.wait(seconds):
            self.read_packages()

    def read_packages(self) -> None:
        for counter, span in self.ranges.items():
            reading = int(counter.read_text())
            self.package_microjoules += (reading - self.readings[counter]) % span
            self.readings[counter] = reading

    def joules_of(self, report: Json) -> dict[str, float | None]:
        """Of the report's own GPUs. None without a counter, or if a rank ran on another host."""
        ranks = report["per_rank"]
        if {rank["host"] for rank in ranks} != {socket.gethostname()}:
            return dict.fromkeys(JOULES)
        cpu = 1e-6 * self.package_microjoules if self.ranges else None
        used = {rank["uuid"] for rank in ranks} & self.gpu_millijoules.keys()
        gpu = 1e-3 * sum(self.gpu_millijoules[uuid] for uuid in used) if used else None
        total = (cpu or 0) + (gpu or 0) if self.ranges or used else None
        return dict(zip(JOULES, (total, cpu, gpu)))


def read_gpus() -> dict[str, int]:
    """The millijoules since the driver started, by the UUID as a report gives it."""
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return {}
    readings: dict[str, int] = {}
    handle, energy = ctypes.c_void_p(), ctypes.c_ulonglong()
    uuid, count = ctypes.create_string_buffer(96), ctypes.c_uint()
    nvml.nvmlInit_v2()
    nvml.nvmlDeviceGetCount_v2(ctypes.byref(count))
    for index in range(count.value):
        if (
            nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(handle)) == 0
            and nvml.nvmlDeviceGetUUID(handle, uuid, len(uuid)) == 0
            and nvml.nvmlDeviceGetTotalEnergyConsumption(handle, ctypes.byref(energy)) == 0
        ):
            readings[uuid.value.decode().removeprefix("GPU-")] = energy.value
    nvml.nvmlShutdown()
    return readings
