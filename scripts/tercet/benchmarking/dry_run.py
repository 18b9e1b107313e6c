"""The jobs that the benchmark would run, with the memory that each program says they need."""

from __future__ import annotations

import argparse
import shlex
import subprocess

from ..folders import PROGRAMS
from ..tool import Json
from .burn_in import burn_in_arguments
from .plan import Planner
from .precision import find_refusals
from .programs import Programs
from .results import label_of


def memory_options(planner: Planner, ranks: int) -> list[str]:
    """What each rank has."""
    options, device = planner.options, planner.device
    gibibytes = device["megabytes"] / 1024
    words = [f"--device-memory={gibibytes}"] if device["is_gpu"] else []
    if host := options.node_memory if device["is_gpu"] else gibibytes:
        words.append(
            f"--host-memory={host * (max(planner.share_of_node(), 1 / ranks) if ranks else 1)}"
        )
    return words


def show_job(planner: Planner, label: str, app: str, arguments: list[str], ranks: int) -> bool:
    """Returns whether the program accepts it."""
    device = planner.device
    programs = Programs(planner.options, device)
    check = [
        *(str(PROGRAMS / f"tercet-{app}"), *arguments, "--check", f"--for-ranks={max(ranks, 1)}"),
        f"--backend={device['backend'] if device['is_gpu'] else 'cpu'}",
        *memory_options(planner, ranks),
    ]
    done = subprocess.run(check, capture_output=True, text=True, errors="replace")
    is_accepted = done.returncode == 0
    answer = done.stdout if is_accepted else f"REFUSED: {done.stderr}"
    print(f"{label}: {'; '.join(answer.splitlines())}")
    print("  $", shlex.join(programs.command(app, arguments, ranks)), flush=True)
    return is_accepted


def show_jobs(options: argparse.Namespace, devices: list[Json]) -> bool:
    """Returns whether the programs accept them all."""
    accepted, refusals = [], find_refusals(options)
    extra = burn_in_arguments(options) if options.burn_in else []
    for device in devices:
        planner = Planner(options, device, refusals)
        print(f"{device['label']}: {device['name']}, {device['megabytes'] / 1024:.4g} GiB")
        if not options.burn_in:
            label = f"{device['label']}, roof"
            accepted.append(show_job(planner, label, "roof", planner.roof_arguments(), 0))
        for job in planner.jobs():
            workload, label = job.workload, label_of(job.row(device))
            arguments = job.arguments(job.steps or workload.clock.steps) + extra
            accepted.append(show_job(planner, label, workload.app, arguments, job.ranks))
            if job.note:
                print(f"  {job.note}")
    if options.seconds and not options.burn_in:
        print("A trial run will choose the numbers of steps.")
    print(f"{sum(accepted)} of {len(accepted)} jobs are accepted. Nothing was run.")
    return all(accepted)
