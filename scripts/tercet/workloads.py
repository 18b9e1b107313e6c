"""The benchmark's workloads. Each is a box of equal tiles, with any number along each side."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .folders import ROOT
from .tool import Json

Shape = tuple[int, ...]  # tiles along each side


def work_per_second(report: Json) -> float:
    return float(1e-6 * report["work"] * report["steps"] / report["step_seconds"])


@dataclass(frozen=True)
class Limits:
    """On tiles. The ceilings are the program's."""

    least_side: int = 1
    most_side: int = 10**9
    most_per_rank: int = 10**9
    most: int = 10**18
    reason: str = "the program takes no more"


@dataclass(frozen=True)
class Clock:
    """A run of many steps takes shorter ones, and so ends by a time at which it still verifies."""

    steps_key: str
    steps: int  # the deck's
    most_steps: int = 1_000_000
    dt_keys: tuple[str, ...] = ()
    dt: float = 0
    latest_time: float = 0

    def settings(self, steps: int) -> Json:
        dt = min(self.dt, self.latest_time / steps)
        return {self.steps_key: steps, **dict.fromkeys(self.dt_keys, dt)}


@dataclass(frozen=True)
class Workload:
    name: str
    app: str
    deck: str
    unit: str
    tile_megabytes: float
    copy: Shape  # the unit of --sweep
    settings: Callable[[Shape], Json]
    clock: Clock
    # Results are polynomials in the length of each side, which runs with these lengths determine.
    # With none, the program checks itself.
    sample_sides: tuple[int, ...] = ()
    limits: Limits = Limits()
    score: Callable[[Json], float] = work_per_second
    tile_work: int = 0  # cells, points or elements, if it is one of the official problems
    bits_depend_on: tuple[str, ...] = ("maths", "teams", "compiler")  # of a report's traits

    @property
    def megabytes(self) -> float:
        return self.tile_megabytes * math.prod(self.copy)

    @property
    def deck_path(self) -> Path:
        return ROOT / "inputs" / self.app / self.deck

    def arguments(self, shape: Shape, steps: int) -> list[str]:
        settings = self.settings(shape) | self.clock.settings(steps)
        return [str(self.deck_path), *(f"--set={key}={value}" for key, value in settings.items())]

    def reference_path(self, folder: Path) -> Path:
        return (folder / self.app / self.deck).with_suffix(".json")


def gas(kernels: str, shape: Shape) -> Json:
    x, y = (128 * tiles for tiles in shape)
    return {"x_cells": x, "y_cells": y, "xmax": x, "ymax": y, "kernels": kernels}


def vortex_periods(elements: int, shape: Shape) -> Json:
    return {
        "mesh.elements": [elements * tiles for tiles in shape],
        "mesh.upper": json.dumps([f"{2 * tiles - 1}*pi" for tiles in shape]),
    }


def update_points(shape: Shape) -> Json:
    return {"update.points": 100_000 * shape[0], "update.order": 3, "update.precision": "double"}


HYDRO_FUSED = Workload(
    "hydro-fused",
    "hydro",
    "benchmark_tiles.in",
    "million cell-steps/s",
    tile_megabytes=1.31,
    copy=(15, 15),
    settings=partial(gas, "fused"),
    clock=Clock(
        "end_step", 10, dt_keys=("initial_timestep", "max_timestep"), dt=0.1, latest_time=4
    ),
    sample_sides=(1, 2),
    limits=Limits(most_side=10**9 // 128),
    tile_work=128**2,
    bits_depend_on=(),
)
HYDRO_STAGED = replace(
    HYDRO_FUSED, name="hydro-staged", tile_megabytes=1.57, settings=partial(gas, "staged")
)
BDF_UPDATE = Workload(
    "bdf-update",
    "bdf",
    "update.toml",
    "GB/s",
    tile_megabytes=22.2,
    copy=(40,),
    settings=update_points,
    clock=Clock("update.repetitions", 10),
    limits=Limits(most_side=2**44 // 100_000),
    score=lambda report: float(report["rates"]["updates"]["bdf3_velocity_double"]["gb_per_second"]),
)
BDF_SOLVER = Workload(
    "bdf-solver",
    "bdf",
    "benchmark.toml",
    "million point-steps/s",
    tile_megabytes=144,
    copy=(1, 1, 2),
    settings=partial(vortex_periods, 8),
    clock=Clock("time.steps", 10, dt_keys=("time.dt",), dt=0.01, latest_time=1),
    sample_sides=(1,),
    limits=Limits(
        most_side=2048 // (8 * 7),
        most_per_rank=7000,
        reason="the fast diagonalisation takes at most 2,048 nodes a side",
    ),
)
BDF_MULTIGRID = replace(
    BDF_SOLVER,
    name="bdf-multigrid",
    deck="benchmark_multigrid.toml",
    tile_megabytes=271,
    tile_work=8**6,
    limits=Limits(
        most_side=10_000 // 8,
        most_per_rank=7000,
        most=8_000_000 // 8**3,
        reason="every rank sets up multigrid's whole coarse level, so it stops at 8M elements",
    ),
)
BDF_BP5 = Workload(
    "bdf-bp5",
    "bdf",
    "bp5.toml",
    "million DOF-iterations/s",
    tile_megabytes=13,
    copy=(4, 4, 4),
    settings=lambda shape: {"mesh.elements": [4 * tiles for tiles in shape]},
    clock=Clock("bp5.solves", 1),
    limits=Limits(most_side=10_000 // 4, most_per_rank=56_000),
    score=lambda report: 1e-6 * float(report["rates"]["dof_iterations_per_second"]),
)
VMS = Workload(
    "vms",
    "vms",
    "benchmark_tiles.toml",
    "million element-steps/s",
    tile_megabytes=2.72,
    copy=(4, 4, 7),
    settings=lambda shape: {"mesh.elements": [12 * n for n in shape], "mesh.upper": list(shape)},
    clock=Clock("time.steps", 30, dt_keys=("time.dt",), dt=4e-4, latest_time=30 * 4e-4),
    sample_sides=(2, 3),
    tile_work=6 * 12**3,
    bits_depend_on=("maths",),
    limits=Limits(
        least_side=2,
        most_side=100_000 // 12,
        most_per_rank=48_000,
        reason="VMS takes at most 500 million elements on a rank, and 100,000 cells a side",
    ),
)

WORKLOADS = [HYDRO_FUSED, HYDRO_STAGED, BDF_UPDATE, BDF_SOLVER, BDF_MULTIGRID, BDF_BP5, VMS]
HEADLINE_WORKLOADS = [HYDRO_FUSED, BDF_MULTIGRID, VMS]

# The same solvers on data that never repeats. Only their decks' own sizes have references.
BURN_IN_WORKLOADS = [
    replace(HYDRO_FUSED, deck="benchmark_burn_in.in", clock=Clock("end_step", 10, 3000)),
    replace(
        BDF_MULTIGRID,
        deck="benchmark_burn_in.toml",
        tile_megabytes=BDF_MULTIGRID.tile_megabytes / 8,
        copy=(2, 2, 4),
        settings=partial(vortex_periods, 4),
        clock=Clock("time.steps", 5, 200),
        limits=Limits(most_per_rank=56_000),
    ),
    replace(VMS, deck="benchmark_burn_in.toml", clock=Clock("time.steps", 10, 3000)),
]
