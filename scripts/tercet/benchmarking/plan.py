"""Which jobs the benchmark runs on a device, and at what sizes."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Container
from dataclasses import dataclass, replace

from ..machine import last_cache_megabytes
from ..tool import InputError, Json
from ..workloads import BURN_IN_WORKLOADS, HEADLINE_WORKLOADS, WORKLOADS, Shape, Workload
from .problems import PROBLEMS, Problem
from .shapes import near_cube, repeated, within_limits

LEAST_ROUNDS = 20  # of a burn-in: enough to show a trend
LONGEST_ROUND_SECONDS = 10
# The megabytes of any workload that a thread and a GPU take through a step in a second, roughly.
THREAD_RATE, GPU_RATE = 4e3, 8e5


@dataclass(frozen=True)
class Job:
    workload: Workload
    study: str
    shape: Shape  # of the whole job; in a burn-in, of each rank
    ranks: int  # 0 runs without the launcher
    note: str
    precision: str = "double"
    steps: int = 0  # if they are fixed beforehand
    problem: Problem | None = None

    @property
    def flags(self) -> list[str]:
        return ["--precision=single"] if self.precision == "single" else []

    def arguments(self, steps: int) -> list[str]:
        return self.workload.arguments(self.shape, steps) + self.flags

    def row(self, device: Json) -> Json:
        """What is known before it runs."""
        copies = math.prod(self.shape) / math.prod(self.workload.copy)
        return {
            "device": device["label"],
            "workload": self.workload.name,
            "precision": self.precision,
            "study": self.study,
            "copies": int(copies) if copies.is_integer() else round(copies, 3),
            "ranks": max(self.ranks, 1),
            "unit": self.workload.unit,
            "deck": self.workload.deck,
            "tiles": list(self.shape),
            "note": self.note,
        } | ({"problem": self.problem.name} if self.problem else {})


def chosen_workloads(options: argparse.Namespace) -> list[Workload]:
    offered = (
        BURN_IN_WORKLOADS
        if options.burn_in
        else HEADLINE_WORKLOADS
        if options.problem
        else WORKLOADS
    )
    return [w for w in offered if not options.workload or w.name in options.workload]


@dataclass
class Planner:
    options: argparse.Namespace
    device: Json
    without_single: Container[str]  # the workloads that refuse it

    def copies_for(self, megabytes: float) -> int:
        """Eight times the last cache, or enough to load a GPU, in at most a quarter of memory."""
        wanted = 4000 if self.device["is_gpu"] else 8 * last_cache_megabytes()
        copies = math.ceil(wanted / megabytes)
        if self.options.preset == "full":
            copies = max(4, 2 * copies)
        elif not self.device["is_gpu"]:  # a few cores may see a whole socket's cache
            copies = min(copies, len(os.sched_getaffinity(0)) // 2)
        return max(1, min(copies, 16, int(self.device["megabytes"] / 4 / megabytes)))

    def roof_arguments(self) -> list[str]:
        """The first repetition warms up, and the best counts."""
        repetitions = 1 + 3 * self.options.repeats
        points = self.copies_for(800) << 25
        if self.options.fill and not self.device["is_gpu"]:  # but never so few that a cache helps
            megabytes = max(
                self.options.fill * self.device["megabytes"], 8 * last_cache_megabytes()
            )
            points = min(points, math.ceil(megabytes / 24) << 20)
        return [f"--set=points={points}", f"--set=repetitions={repetitions}"]

    def share_of_node(self) -> float:
        """That one of the launcher's ranks has."""
        options = self.options
        if options.ranks_per_node:
            return float(1 / options.ranks_per_node)
        if not options.node_cores and (options.node_memory or options.device_memory):
            raise InputError(
                "to share a stated memory among ranks, give --ranks-per-node or --node-cores"
            )
        return float(min(1, options.threads_per_rank / (options.node_cores or os.cpu_count() or 1)))

    def with_round_steps(self, job: Job) -> Job:
        """They follow from the options alone, so that two burn-ins share their checksums."""
        options, clock = self.options, job.workload.clock
        threads = options.threads_per_rank if job.ranks else len(os.sched_getaffinity(0))
        rate = GPU_RATE if self.device["is_gpu"] else THREAD_RATE * min(threads, 16)
        seconds = options.seconds or min(options.burn_in / LEAST_ROUNDS, LONGEST_ROUND_SECONDS)
        steps = int(seconds * rate / (job.workload.tile_megabytes * math.prod(job.shape)))
        return replace(job, steps=max(clock.steps, min(steps, clock.most_steps)))

    def block(self, workload: Workload, is_one_of_many: bool) -> Shape:
        """One rank's tiles. A rank has a GPU to itself, but only its threads' share of a CPU."""
        shares_device = is_one_of_many and not self.device["is_gpu"]
        if not self.options.fill:
            copies = 1 if shares_device else self.copies_for(workload.megabytes)
            return repeated(workload.copy, copies)
        megabytes = self.options.fill * self.device["megabytes"]
        if shares_device:
            megabytes *= self.share_of_node()
        tiles = int(megabytes / workload.tile_megabytes)
        return near_cube(tiles, len(workload.copy), workload.limits)

    def jobs(self) -> list[Job]:
        """One in single precision follows its twin in double, and has the same size."""
        jobs = []
        for job in (job for w in chosen_workloads(self.options) for job in self.jobs_of(w)):
            jobs.append(job)
            if self.options.precision == "single" and job.workload.name not in self.without_single:
                jobs.append(replace(job, precision="single"))
        return jobs

    def jobs_of(self, workload: Workload) -> list[Job]:
        def job(study: str, wanted: Shape, ranks: int = 0) -> Job:
            shape = within_limits(wanted, ranks if study == "weak" else 1, workload.limits)
            share = math.prod(shape) / math.prod(wanted)
            note = f"shrunk to {100 * share:.3g}%: {workload.limits.reason}" if share < 1 else ""
            return Job(workload, study, shape, ranks, note)

        counts = self.options.ranks if self.device["leads_backend"] else []
        launched = counts if self.options.ranks else [0]
        if problem := PROBLEMS.get(self.options.problem):
            shape, steps = problem.size_for(workload)
            return [
                Job(workload, "problem", shape, n, "", steps=steps, problem=problem)
                for n in launched
            ]
        whole = self.block(workload, False)
        part = self.block(workload, True) if counts else whole
        if self.options.burn_in:
            return [self.with_round_steps(job("burn-in", part, ranks)) for ranks in launched]
        return [
            job("single", whole),
            *(job("sweep", repeated(workload.copy, copies)) for copies in self.options.sweep),
            *(job("strong", whole, ranks) for ranks in counts),
            *(job("weak", repeated(part, ranks), ranks) for ranks in counts),
        ]
