"""Timing the benchmark's jobs on one device, and turning their reports into rows."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ..folders import PROGRAMS
from ..reference import is_finite
from ..tool import Json, read_json
from .audit import figures_of, hash_of_file
from .plan import Job
from .programs import FAILURES, Programs, RunError
from .references import References

KEPT_FROM_REPORT = (
    *("work", "steps", "step_seconds", "setup_seconds", "threads", "checksum", "traits", "checks"),
    *("communication", "warnings", "command", "build"),
)
KEPT_FROM_EACH_RUN = ("step_seconds", "setup_seconds", "wall_seconds", "checksum")


def steps_lasting(seconds: float, trial: Json, most: int) -> int:
    return min(math.ceil(seconds * trial["steps"] / max(trial["step_seconds"], 1e-9)), most)


def facts_of(job: Job, report: Json) -> Json:
    """The joules of a run on GPUs are whole only with the CPUs'."""
    cpu, gpu = (report["energy"][key] for key in ("cpu_joules", "gpu_joules"))
    is_on_gpus = any(rank["uuid"] for rank in report["per_rank"])
    results = report["results"].items()
    return {key: report[key] for key in KEPT_FROM_REPORT} | {
        "cpu_joules": cpu,
        "gpu_joules": gpu,
        "joules": cpu + (gpu or 0) if cpu and (gpu or not is_on_gpus) else None,
        "hosts": list(dict.fromkeys(rank["host"] for rank in report["per_rank"])),
        "iterations": {name: value for name, value in results if name.endswith("iterations")},
        "deck_sha256": hash_of_file(job.workload.deck_path),
        "program_sha256": hash_of_file(PROGRAMS / f"tercet-{job.workload.app}"),
    }


def failure_of(cause: object) -> Json:
    hosts = cause.hosts if isinstance(cause, RunError) else []
    return {"verdict": "failed", "score": None, "failure": str(cause), "drain": hosts}


def measure_roof(programs: Programs, arguments: list[str]) -> Json:
    try:
        report = programs.run("roof", arguments)
    except FAILURES as error:
        return {"failure": str(error)}
    rates = report["rates"]
    bandwidth = max(rate for name, rate in rates.items() if name.endswith("gb_per_second"))
    return {"roof": rates | {"gb_per_second": bandwidth}} | {
        key: report[key] for key in ("driver", "build", "threads")
    }


@dataclass
class Runner:
    programs: Programs
    references: References
    steps: dict[tuple[object, ...], int] = field(default_factory=dict)
    first_bits: dict[tuple[object, ...], tuple[str, int]] = field(default_factory=dict)

    def run(self, job: Job, steps: int, *extra: str) -> Json:
        """Every run of one problem and precision must have the first's bits, whatever its ranks."""
        workload = job.workload
        arguments = [*job.arguments(steps), *extra]
        if job.problem:
            folder = self.programs.options.references
            reference: Json | None = read_json(job.problem.reference_path(folder, workload))
        else:
            reference = self.references.of(workload, job.shape, steps)
        report = self.programs.run(workload.app, arguments, job.ranks, reference)
        self.programs.progress.share_done += 1 / (self.programs.options.repeats + 2)
        bits = (report["checksum"], report["ranks"])
        problem = (workload.name, job.precision, job.shape, steps)
        checksum, ranks = self.first_bits.setdefault(problem, bits)
        if report["checksum"] != checksum:
            raise RunError(
                f"the checksum is {report['checksum']}, but an earlier run of this problem"
                f" on {ranks} rank{'s' * (ranks > 1)} gave {checksum}"
            )
        return report

    def steps_for(self, job: Job) -> int:
        """A scaling study and both precisions keep one count, so that the rows can be compared."""
        seconds, clock = self.programs.options.seconds, job.workload.clock
        if not seconds:
            return job.steps or clock.steps
        series = (job.workload.name, "weak" if job.study == "weak" else job.shape)
        if series not in self.steps:
            trial = self.run(job, clock.steps)
            self.steps[series] = steps_lasting(seconds, trial, clock.most_steps)
        return self.steps[series]

    def measure(self, job: Job) -> Json:
        """The first run warms up, and gives the kernels' table. The median run gives the rest."""
        row, score = job.row(self.programs.device), job.workload.score
        try:
            steps = self.steps_for(job)
            profile = self.run(job, steps, "--profile")
            reports = [self.run(job, steps) for _ in range(self.programs.options.repeats)]
        except FAILURES as error:
            return row | failure_of(error)
        runs = [
            {key: run[key] for key in KEPT_FROM_EACH_RUN} | {"score": score(run)} for run in reports
        ]
        median = sorted(reports, key=score)[(len(reports) - 1) // 2]
        if max(map(score, reports)) > 1.25 * min(map(score, reports)):
            median["warnings"].append(
                "warning: the runs differ by over 25%, so the machine may be busy"
            )
        return row | {
            "verdict": "passed",
            **figures_of(runs),
            **facts_of(job, median),
            "runs": runs,
            "checked": {c["name"]: c["value"] for c in median["checks"] if is_finite(c["value"])},
            "kernels": profile["kernels"],
            "profile_seconds": profile["step_seconds"],
        }
