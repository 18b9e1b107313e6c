"""The benchmark's burn-in of one app, as a row whose score is that of the median rank."""

from __future__ import annotations

import argparse
import statistics

from ..tool import Json, read_json
from .plan import Job
from .programs import FAILURES, Programs, RunError
from .runs import facts_of, failure_of, steps_lasting

LEAST_ROUNDS = 20  # enough to show a trend
LONGEST_ROUND_SECONDS = 10
MOST_NAMED = 20


def burn_in_arguments(options: argparse.Namespace) -> list[str]:
    limit = [f"--slow-limit={options.slow_limit}"] if options.slow_limit else []
    return [f"--burn-in={options.burn_in}", *limit]


def name_of(rank: Json) -> str:
    return f"rank {rank['rank']} on {rank['host']} ({rank['device']})"


def shortened(lines: list[str]) -> list[str]:
    rest = len(lines) - MOST_NAMED
    return lines[:MOST_NAMED] + ([f"and {rest} more in results.json"] if rest > 0 else [])


def mismatches_of(burn_in: Json) -> list[str]:
    """Each rank's first."""
    first: dict[int, Json] = {}
    for odd in burn_in["mismatches"]:
        first.setdefault(odd["rank"], odd)
    return shortened([f"{name_of(odd)} in round {odd['round']}" for odd in first.values()])


def median_speed(burn_in: Json) -> float:
    """As the programs take it: of two ranks, the faster."""
    return float(statistics.median_high(rank["speed"] for rank in burn_in["ranks"]))


def laggards_of(burn_in: Json) -> list[str]:
    ranks, median = burn_in["ranks"], median_speed(burn_in)
    slow = [
        f"slow: {name_of(ranks[n])}, {1 - ranks[n]['speed'] / median:.0%} below the median"
        for n in burn_in["slow_ranks"]
    ]
    sinking = [f"sinking: {name_of(ranks[n])}" for n in burn_in["sinking_ranks"]]
    return shortened(slow) + shortened(sinking)


def steps_of_a_round(programs: Programs, job: Job) -> int:
    """Long rounds keep the device loaded, since each begins by setting up again."""
    options, workload = programs.options, job.workload
    seconds = options.seconds or min(options.burn_in / LEAST_ROUNDS, LONGEST_ROUND_SECONDS)
    arguments = job.arguments(workload.clock.steps)
    trial = programs.run(workload.app, arguments, min(job.ranks, 1), needs_verdict=False)
    return max(steps_lasting(seconds, trial, workload.clock.most_steps), workload.clock.steps)


def burn_in(programs: Programs, job: Job) -> Json:
    """Ranks that are all wrong alike would agree, so one first verifies the deck as shipped."""
    options, workload, row = programs.options, job.workload, job.row(programs.device)
    try:
        reference = read_json(workload.reference_path(options.references))
        programs.run(
            workload.app, [str(workload.deck_path), *job.flags], min(job.ranks, 1), reference
        )
        arguments = job.arguments(steps_of_a_round(programs, job))
        report = programs.run(workload.app, arguments + burn_in_arguments(options), job.ranks)
    except FAILURES as error:
        failed = error.report if isinstance(error, RunError) else None
        if not failed or not failed.get("burn_in", {}).get("mismatches"):
            return row | failure_of(error)
        cause = "mismatch: " + "; ".join(mismatches_of(failed["burn_in"]))
        return row | findings_of(failed) | failure_of(cause)
    speeds = [1e-6 * rank["speed"] for rank in report["burn_in"]["ranks"]]
    score = 1e-6 * median_speed(report["burn_in"])
    return row | {
        "verdict": "passed",
        "score": score,
        "least": min(speeds),
        "most": max(speeds),
        **findings_of(report),
        "step_seconds": 1e-6 * report["work"] * report["steps"] / score,
    }


def findings_of(report: Json) -> Json:
    warnings = laggards_of(report["burn_in"]) + report["warnings"]
    return facts_of(report) | {"burn_in": report["burn_in"], "warnings": warnings}
