"""The benchmark's burn-in of one app, as a row whose score is that of the median rank."""

from __future__ import annotations

import argparse
import re
import statistics

from ..tool import Json, read_json
from .plan import Job
from .programs import FAILURES, Programs, RunError, StoppedError
from .runs import facts_of, failure_of

LONGEST_HANG_LIMIT = 600


def burn_in_arguments(options: argparse.Namespace, is_first_check: bool = False) -> list[str]:
    """The first check is too short to judge speeds."""
    hang_limit = f"--hang-limit={min(options.timeout / 2, LONGEST_HANG_LIMIT):g}"
    if is_first_check:
        return ["--burn-in=0.001", hang_limit, "--allow=slow-rank,slow-link"]
    limit = [f"--slow-limit={options.slow_limit}"] if options.slow_limit else []
    allowed = [f"--allow={code}" for code in options.allow]
    return [f"--burn-in={options.burn_in}", hang_limit, *limit, *allowed]


def median_speed(burn_in: Json) -> float:
    """As the programs take it: of two ranks, the faster."""
    return float(statistics.median_high(rank["speed"] for rank in burn_in["ranks"]))


def attempt(programs: Programs, job: Job, is_first_check: bool) -> Json:
    """The first check runs the deck as shipped, which has a published checksum."""
    workload, options = job.workload, programs.options
    row: Json = {"verdict": "passed", "drain": []}
    try:
        arguments, reference = job.arguments(job.steps), None
        if is_first_check:
            arguments = [str(workload.deck_path), *job.flags]
            reference = read_json(workload.reference_path(options.references))
        arguments += burn_in_arguments(options, is_first_check)
        report: Json | None = programs.run(workload.app, arguments, job.ranks, reference)
    except FAILURES as error:
        row |= failure_of(error)
        report = error.report if isinstance(error, RunError) else None
    if not report or "burn_in" not in report:
        return row
    found = report["burn_in"]
    row |= facts_of(job, report) | {"burn_in": found, "drain": row["drain"] + found["drain"]}
    if row["verdict"] != "passed":
        return row
    speeds = [1e-6 * rank["speed"] for rank in found["ranks"]]
    score = 1e-6 * median_speed(found)
    return row | {
        "verdict": "stopped" if found["cut_short"] else "passed",
        "score": score,
        "least": min(speeds),
        "most": max(speeds),
        "step_seconds": 1e-6 * report["work"] * report["steps"] / score,
    }


def subject_of(line: str) -> str:
    """The rank or link that a line of a failure is about."""
    return re.split(" in round | corrupted ", line)[0]


def burn_in(programs: Programs, job: Job) -> Json:
    """Ranks that are all wrong alike would agree, so each is first held to the published answer.

    If half of them miss it, a vote would blame the others, so the burn-in ends there.
    """
    row = job.row(programs.device)
    first = attempt(programs, job, is_first_check=True)
    if (
        "burn_in" not in first
        or 2 * len({odd["rank"] for odd in first["burn_in"]["mismatches"]}) >= row["ranks"]
    ):
        return row | first
    try:
        row |= attempt(programs, job, is_first_check=False)
    except StoppedError:
        return row | first | ({"verdict": "stopped"} if first["verdict"] == "passed" else {})
    unheld = [text for text in first["warnings"] if "published checksum" in text]
    row |= {
        "warnings": list(dict.fromkeys(row.get("warnings", []) + unheld)),
        "first_check": first["checks"],
    }
    if first["verdict"] != "failed":
        return row
    causes = first["failure"].splitlines()
    named = set(map(subject_of, causes))
    causes += [
        line for line in row.get("failure", "").splitlines() if subject_of(line) not in named
    ]
    row |= failure_of("\n".join(causes)) | {"drain": sorted({*first["drain"], *row["drain"]})}
    return row
