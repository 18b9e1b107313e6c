"""The official problems, which docs/run-rules.md has the rules for: fixed tiles and steps."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..workloads import HEADLINE_WORKLOADS, Shape, Workload

LEAST_REPEATS = 5


@dataclass(frozen=True)
class Problem:
    name: str
    shapes: tuple[Shape, Shape, Shape]  # of hydro, BDF and VMS
    steps: tuple[int, int, int] = (1000, 100, 1000)

    def size_for(self, workload: Workload) -> tuple[Shape, int]:
        place = HEADLINE_WORKLOADS.index(workload)
        return self.shapes[place], self.steps[place]

    def reference_path(self, folder: Path, workload: Workload) -> Path:
        return folder / "problems" / f"{self.name}_{workload.app}.json"


PROBLEMS = {
    problem.name: problem
    for problem in (
        Problem("laptop", ((28, 28), (1, 2, 2), (6, 7, 7)), steps=(20, 10, 60)),
        Problem("node", ((160, 160), (5, 5, 5), (22, 23, 24))),
        Problem("rack", ((640, 1280), (10, 20, 20), (46, 88, 96))),
        Problem("cluster", ((4000, 6400), (25, 25, 25), (220, 230, 240))),
        Problem("leadership", ((16000, 16000), (25, 25, 25), (460, 480, 550))),
    )
}
