"""Measures each device with each app, burns a cluster in, or compares the results of earlier runs.

Exit status: 0 if all passed; 1 if a run failed, a dry run's job was refused, or --fail-on-slowdown
found one; 2 on bad input.
"""

from __future__ import annotations

import argparse
import datetime
import json
from pathlib import Path

from .benchmarking.burn_in import burn_in
from .benchmarking.comparison import has_slowdown, print_changes, require_pairs
from .benchmarking.dry_run import show_jobs
from .benchmarking.options import parse_options
from .benchmarking.page import write_page
from .benchmarking.plan import Planner
from .benchmarking.precision import against_double, find_refusals
from .benchmarking.programs import Programs, launch_words
from .benchmarking.references import References
from .benchmarking.results import (
    describe_roof,
    failures_of,
    headline_scores,
    label_of,
    name_of_score,
    read_results,
    write_csv,
)
from .benchmarking.runs import Runner, measure_roof
from .folders import prepare_programs
from .machine import describe_host, find_devices, stated_device
from .migration import SCHEMA
from .tool import InputError, Json, refuse_to_overwrite, write_text


def choose_devices(options: argparse.Namespace) -> list[Json]:
    """A login node may lack the backends asked for. Then the launcher's first node is asked."""
    if options.device_memory:
        devices = [stated_device(b, options.device_memory) for b in options.backend or ["cuda"]]
    else:
        devices = find_devices(options.backend or ())
    if not devices and options.ranks and not options.dry_run:
        devices = find_devices(options.backend or (), launch_words(options, 1))
    if not devices:
        advice = ", and --device-memory stands in for it" if options.dry_run else ""
        raise InputError(f"there is no such device: tercet-roof --list-devices says why{advice}")
    for device in devices:
        peers = [d for d in devices if d["backend"] == device["backend"]]
        device["label"] = f"{device['backend']} {device['index']}"
        device["leads_backend"] = device is max(peers, key=lambda peer: bool(peer["is_gpu"]))
    return devices


def describe(row: Json) -> str:
    if row["verdict"] == "passed":
        spread = f"{row['least']:.4g} to {row['most']:.4g}"
        outcome = f"passed  {row['score']:.4g} {row['unit']} ({spread})"
        if "speedup" in row:
            outcome += f": {row['speedup']:.2f}x double, with an error of {row['error']:.1e}"
    else:
        outcome = f"FAILED  {row['failure']}"
    remarks = filter(None, [row["note"], *row.get("warnings", [])])
    return "\n    ".join([f"  {label_of(row):<50} {outcome}", *remarks])


def measure_device(planner: Planner, references: References) -> list[Json]:
    """Adds the roof to the device, and returns its rows."""
    options, device = planner.options, planner.device
    programs = Programs(options, device)
    device |= measure_roof(programs, planner.roof_arguments())
    limits = describe_roof(device["roof"]) if "roof" in device else device["failure"]
    print(f"{device['label']}: {device['name']}: {limits}", flush=True)
    runner, rows = Runner(programs, references), []
    for job in planner.jobs():
        rows.append(burn_in(programs, job) if options.burn_in else runner.measure(job))
        if job.precision == "single":
            rows[-1] |= against_double(rows[-1], rows[-2])
        print(describe(rows[-1]), flush=True)
    return rows


def measure_machine(options: argparse.Namespace) -> Json:
    prepare_programs()
    devices, references = choose_devices(options), References(options)
    refusals = find_refusals(options)
    planners = [Planner(options, device, refusals) for device in devices]
    rows = [row for planner in planners for row in measure_device(planner, references)]
    return {
        "schema": SCHEMA,
        "date": datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        **{key: vars(options)[key] for key in ("preset", "repeats", "launcher", "fill", "seconds")},
        "precision": options.precision,
        "without_single": refusals,
        "burn_in_seconds": options.burn_in,
        "host": describe_host(),
        "devices": devices,
        "scores": headline_scores(rows),
        "rows": rows,
    }


def compare_files(options: argparse.Namespace, page: Path) -> bool:
    """Returns whether the comparison fails."""
    paths = [path / "results.json" if path.is_dir() else path for path in options.results]
    refuse_to_overwrite(page, paths)
    page.unlink(missing_ok=True)
    results = [read_results(path) for path in paths]
    page.parent.mkdir(parents=True, exist_ok=True)
    write_page(page, results)
    print_changes(results)
    if not options.fail_on_slowdown:
        return False
    if has_slowdown(results):
        return True
    require_pairs(results)
    return False


def measure_into_files(options: argparse.Namespace, page: Path) -> bool:
    """Returns whether a run failed. Earlier results are set aside first, in case none follow."""
    record, table = page.with_suffix(".json"), page.with_suffix(".csv")
    page.parent.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.is_file, (record, table, page)):
        path.replace(f"{path}.previous")
    result = measure_machine(options)
    write_text(record, json.dumps(result, indent=1) + "\n")
    write_csv(table, result)
    write_page(page, [result | {"file": str(record)}])
    for score in result["scores"]:
        print(f"{score['device']}, {name_of_score(score)}: {score['score']:.4g} {score['unit']}")
    return bool(failures_of(result))


def main() -> int:
    options = parse_options(__doc__)
    if options.dry_run:
        prepare_programs()
        return 0 if show_jobs(options, choose_devices(options)) else 1
    page = options.output_dir / ("comparison.html" if options.results else "results.html")
    failed = (compare_files if options.results else measure_into_files)(options, page)
    print(f"{'FAILED' if failed else 'Done'}. See {page}")
    return 1 if failed else 0
