"""Which workloads have single precision, and what it gains and loses beside double."""

from __future__ import annotations

import argparse
import subprocess

from ..folders import PROGRAMS
from ..tool import Json
from .plan import chosen_workloads

BAD_INPUT = 2


def find_refusals(options: argparse.Namespace) -> dict[str, str]:
    """Prints and returns why each workload that refuses --precision single does so."""
    refusals = {}
    for workload in chosen_workloads(options) if options.precision == "single" else []:
        check = [
            str(PROGRAMS / f"tercet-{workload.app}"),
            *workload.arguments(workload.copy, workload.clock.steps),
            *("--precision=single", "--check", "--for-ranks=1", "--quiet"),
        ]
        done = subprocess.run(check, capture_output=True, text=True, errors="replace")
        if done.returncode == BAD_INPUT:
            refusals[workload.name] = "; ".join(done.stderr.replace("error: ", "").splitlines())
    for line in lines_of_refusals(refusals):
        print(line, flush=True)
    return refusals


def lines_of_refusals(refusals: dict[str, str]) -> list[str]:
    return [f"{name} is skipped in single precision: {cause}" for name, cause in refusals.items()]


def against_double(single: Json, double: Json) -> Json:
    """Of two rows of one job. The error is the largest relative difference of a checked result."""
    if not single.get("checked") or not double.get("checked"):
        return {}
    errors = [
        abs(single["checked"][name] / value - 1)
        for name, value in double["checked"].items()
        if value and name in single["checked"]
    ]
    return {"speedup": single["score"] / double["score"], "error": max(errors, default=0.0)}
