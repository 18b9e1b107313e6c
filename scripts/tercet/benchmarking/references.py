"""The reference for a workload at any size and step count, from cpu runs of a few tiles."""

from __future__ import annotations

import argparse
import itertools
import math
from dataclasses import dataclass, field

from ..reference import Entry, entries_of, flattened, quantity_of
from ..tool import Json, blaming, read_json
from ..workloads import Shape, Workload
from .processes import Progress
from .programs import HOST_CPU, Programs, RunError


def lagrange_weight(sample: int, samples: tuple[int, ...], at: int) -> float:
    return math.prod((at - other) / (sample - other) for other in samples if other != sample)


@dataclass
class References:
    options: argparse.Namespace
    progress: Progress = field(default_factory=Progress)
    samples: dict[tuple[str, Shape, int], Json] = field(default_factory=dict)

    def results_of(self, workload: Workload, shape: Shape, steps: int) -> Json:
        key = (str(workload.deck_path), shape, steps)
        if key not in self.samples:
            report = Programs(self.options, HOST_CPU, self.progress).run(
                workload.app, workload.arguments(shape, steps), needs_verdict=False
            )
            self.samples[key] = flattened(report["results"])
        return self.samples[key]

    def predict(self, workload: Workload, name: str, shape: Shape, steps: int) -> float:
        sides = workload.sample_sides
        with blaming(workload.deck_path, "its tiles do not give the reference's quantities"):
            return math.fsum(
                self.results_of(workload, sample, steps)[name]
                * math.prod(lagrange_weight(side, sides, at) for side, at in zip(sample, shape))
                for sample in itertools.product(sides, repeat=len(shape))
            )

    def require_anchored(self, workload: Workload, entry: Entry, shipped: Json) -> None:
        """The tiles are trusted only if they predict the shipped value for the deck itself."""
        path = workload.reference_path(self.options.references)
        expected = quantity_of(path, entry, shipped)
        value = self.predict(workload, entry.name, workload.copy, workload.clock.steps)
        tolerance = expected.absolute + expected.relative * abs(expected.value)
        if not abs(value - expected.value) <= tolerance:
            raise RunError(
                f"cpu runs of a few tiles give {entry.name} = {value!r} for the deck, but"
                f" {path} gives {expected.value!r}, with a tolerance of {tolerance:.2g}"
            )

    def of(self, workload: Workload, shape: Shape, steps: int) -> Json | None:
        """None if the program checks itself."""
        if not workload.sample_sides:
            return None
        path = workload.reference_path(self.options.references)
        reference = read_json(path)
        if (shape, steps) == (workload.copy, workload.clock.steps):
            return reference
        reference.pop("checksum", None)
        has_only_averages = len(workload.sample_sides) == 1
        if has_only_averages and steps == workload.clock.steps:
            return reference
        for entry in itertools.chain(*entries_of(path, reference)):
            if entry.name == "steps":
                entry.set(steps)
            else:
                self.require_anchored(workload, entry, reference)
                entry.set(self.predict(workload, entry.name, shape, steps))
        return reference
