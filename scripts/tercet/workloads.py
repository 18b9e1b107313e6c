"""The benchmark's workloads. Each can be stretched to any whole number of copies of itself.

The results of a stretched deck are linear in that number, so one reference verifies every size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .folders import ROOT
from .reference import entries_of
from .tool import Json, blaming, read_json


def work_per_second(report: Json) -> float:
    return float(1e-6 * report["work"] * report["steps"] / report["step_seconds"])


@dataclass(frozen=True)
class Workload:
    name: str
    app: str
    deck: str
    unit: str
    megabytes: int  # of one copy
    settings: Callable[[int], Json]  # for a number of copies
    score: Callable[[Json], float] = work_per_second
    checks_itself: bool = False

    def arguments(self, copies: int) -> list[str]:
        settings = [f"--set={key}={value}" for key, value in self.settings(copies).items()]
        return [str(ROOT / "inputs" / self.app / self.deck), *settings]

    def reference_path(self, folder: Path) -> Path:
        return (folder / self.app / self.deck).with_suffix(".json")

    def reference(self, folder: Path, copies: int) -> Json:
        path = self.reference_path(folder)
        reference = read_json(path)
        results, beside = entries_of(path, reference)
        with blaming(path, "'per_copy' must give a number for some of its quantities"):
            for name, increase in reference.get("per_copy", {}).items():
                entries = [entry for entry in results + beside if entry.name == name]
                if not entries:
                    raise KeyError(name)
                for entry in entries:
                    entry.set(entry.stated["value"] + (copies - 1) * increase)
        if copies > 1:  # the bits are those of one copy
            reference.pop("checksum", None)
        return reference


def hydro(kernels: str, megabytes: int) -> Workload:
    return Workload(
        f"hydro-{kernels}",
        "hydro",
        "benchmark.in",
        "million cell-steps/s",
        megabytes,
        lambda k: {"y_cells": 1920 * k, "ymax": 10 * k, "kernels": kernels},
    )


WORKLOADS = [
    hydro("fused", 260),
    hydro("staged", 600),
    Workload(
        "bdf-update",
        "bdf",
        "update.toml",
        "GB/s",
        900,
        lambda k: {"update.points": 4_000_000 * k, "update.order": 3, "update.precision": "double"},
        lambda report: float(report["rates"]["updates"]["bdf3_velocity_double"]["gb_per_second"]),
        checks_itself=True,
    ),
    Workload(
        "bdf-solver",
        "bdf",
        "benchmark.toml",
        "million point-steps/s",
        280,
        lambda k: {"mesh.elements": [8, 8, 16 * k], "mesh.upper": ["pi", "pi", f"{4 * k - 1}*pi"]},
    ),
    Workload(
        "bdf-bp5",
        "bdf",
        "bp5.toml",
        "million DOF-iterations/s",
        800,
        lambda k: {"mesh.elements": [16, 16, 16 * k]},
        lambda report: 1e-6 * float(report["rates"]["dof_iterations_per_second"]),
        checks_itself=True,
    ),
    Workload(
        "vms",
        "vms",
        "benchmark.toml",
        "million element-steps/s",
        330,
        lambda k: {"mesh.cells": [48, 48, 80 * k], "mesh.upper": [1, 1, 2 * k]},
    ),
]
