"""Measures each device with each app, or compares the results of earlier runs.

Exit status: 0 if all passed, 1 if a run failed or --fail-on-slowdown found one, 2 on bad input.
"""

import argparse
import csv
import datetime
import json
import shlex
from pathlib import Path

from .benchmark_page import change_of, comparison, label_of, write_page
from .benchmark_runs import Runner
from .folders import ROOT, prepare_programs
from .machine import describe_host, find_devices
from .reference import is_finite
from .tool import (
    InputError,
    Json,
    blaming,
    read_json,
    refuse_to_overwrite,
    replacing,
    write_text,
)
from .workloads import WORKLOADS

COLUMNS = [
    "device",
    "workload",
    "study",
    "copies",
    "ranks",
    "verdict",
    "score",
    "least",
    "most",
    "unit",
    "joules",
    "failure",
]


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def counts(text: str) -> list[int]:
    return [count(word) for word in text.split(",")]


def command(text: str) -> str:
    shlex.split(text)  # a ValueError for an open quotation
    return text


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
    add = parser.add_argument
    add(
        "results",
        type=Path,
        nargs="*",
        help="results.json files to compare with the first; nothing is run",
    )
    add("--preset", choices=["quick", "full"], default="quick")
    add("--output-dir", type=Path, default=Path("benchmark-results"))
    add("--backend", action="append", choices=["cpu", "opencl", "cuda", "hip"], help="default: all")
    add("--workload", action="append", choices=[w.name for w in WORKLOADS], help="default: all")
    add("--repeats", type=count, help="timed runs (quick: 3, full: 5)")
    add(
        "--sweep",
        type=counts,
        metavar="1,2,4",
        help="sizes, in copies of each deck (full: 1,2,4,8)",
    )
    add("--ranks", type=counts, default=[], metavar="1,2,4", help="for strong and weak scaling")
    add(
        "--launcher",
        type=command,
        default="mpirun --bind-to none",
        help="gets -n RANKS (default: %(default)s)",
    )
    add("--threads-per-rank", type=count, default=1)
    add("--timeout", type=count, default=3600, help="seconds for one run")
    add("--references", type=Path, default=ROOT / "reference_outputs", help="another such folder")
    add("--fail-on-slowdown", action="store_true", help="beyond the noise, when comparing")
    options = parser.parse_args()
    if options.fail_on_slowdown and len(options.results) < 2:
        parser.error("--fail-on-slowdown needs two results.json files to compare")
    is_full = options.preset == "full"
    options.repeats = options.repeats or (5 if is_full else 3)
    options.sweep = options.sweep or ([1, 2, 4, 8] if is_full else [])
    return options


def describe(row: Json) -> str:
    if row["verdict"] != "passed":
        return f"{label_of(row):<50} FAILED  {row['failure']}"
    spread = f"{row['least']:.4g} to {row['most']:.4g}"
    return f"{label_of(row):<50} passed  {row['score']:.4g} {row['unit']} ({spread})"


def measure_machine(options: argparse.Namespace) -> Json:
    prepare_programs()
    host = describe_host()
    devices = [d for d in find_devices() if d["backend"] in (options.backend or [d["backend"]])]
    if not devices:
        raise InputError("there is no such device: tercet-roof --list-devices says why")
    rows = []
    for device in devices:
        runner = Runner(options, device, host["last_cache_megabytes"])
        device |= {"label": runner.label} | runner.roof()
        roof = device.get("roof")
        limits = (
            f"{roof['gb_per_second']:.0f} GB/s, {roof['peak_gflop_per_second']:.0f} GFLOP/s"
            if roof
            else device["failure"]
        )
        print(f"{runner.label}: {device['name']}: {limits}", flush=True)
        for workload in WORKLOADS:
            if workload.name not in (options.workload or [workload.name]):
                continue
            copies = runner.copies_for(workload.megabytes)
            plan = [("single", copies, 0), *(("sweep", size, 0) for size in options.sweep)]
            if not options.ranks or device["index"] == 0:
                plan += [("strong", copies, ranks) for ranks in options.ranks]
                plan += [
                    ("weak", ranks * (copies if device["is_gpu"] else 1), ranks)
                    for ranks in options.ranks
                ]
            for study, size, ranks in plan:
                rows.append(runner.measure(workload, study, size, ranks))
                print("  " + describe(rows[-1]), flush=True)
    date = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    return {
        "schema": 1,
        "date": date,
        "preset": options.preset,
        "repeats": options.repeats,
        "launcher": options.launcher,
        "host": host,
        "devices": devices,
        "rows": rows,
    }


def write_csv(path: Path, rows: list[Json]) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            # A failure begins with words of our own, so no spreadsheet takes it for a formula.
            writer.writerow(row | {"joules": row.get("joules") or "not available"})


def read_results(path: Path) -> Json:
    results = read_json(path)
    with blaming(path, "this is not a results.json of the benchmark"):
        for row in results["rows"]:
            label, _unit, score = label_of(row), row["unit"], row["score"]
            speeds = [score, row["least"], row["most"]] if row["verdict"] == "passed" else []
            if not all(is_finite(speed) and speed > 0 for speed in speeds):
                raise InputError(f"{path}: the score and spread of {label} must be numbers above 0")
    return results | {"file": str(path)}


def compare_results(results: list[Json]) -> bool:
    """Prints each change from the first file, and returns whether any is for the worse."""
    worse = False
    for label, (base, *others) in comparison(results).items():
        changes = [change_of(base, row) for row in others]
        print(f"{label:<50}", "  ".join(f"{text:<18}" for text, _ in changes))
        worse |= any(is_worse for _, is_worse in changes)
    return worse


def require_pairs(results: list[Json]) -> None:
    """A file that shares no verified row with the first could never be found slower."""
    verified = {label_of(row) for row in results[0]["rows"] if row["verdict"] == "passed"}
    for result in results[1:]:
        if not verified & {label_of(row) for row in result["rows"]}:
            raise InputError(
                f"{result['file']}: no row pairs up with a verified one of {results[0]['file']},"
                " so --fail-on-slowdown has nothing to judge"
            )


def compare_files(options: argparse.Namespace, page: Path) -> bool:
    """Returns whether the comparison fails."""
    paths = [path / "results.json" if path.is_dir() else path for path in options.results]
    refuse_to_overwrite(page, paths)
    page.unlink(missing_ok=True)
    results = [read_results(path) for path in paths]
    page.parent.mkdir(parents=True, exist_ok=True)
    write_page(page, results)
    is_worse = compare_results(results)
    if options.fail_on_slowdown and not is_worse:
        require_pairs(results)
    return is_worse and bool(options.fail_on_slowdown)


def measure_into_files(options: argparse.Namespace, page: Path) -> bool:
    """Returns whether a run failed. Earlier results are set aside first, in case none follow."""
    record, table = page.with_suffix(".json"), page.with_suffix(".csv")
    page.parent.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.is_file, (record, table, page)):
        path.replace(f"{path}.previous")
    result = measure_machine(options)
    write_text(record, json.dumps(result, indent=1) + "\n")
    write_csv(table, result["rows"])
    write_page(page, [result | {"file": str(record)}])
    return any("failure" in entry for entry in result["rows"] + result["devices"])


def main() -> int:
    options = parse_options()
    page = options.output_dir / ("comparison.html" if options.results else "results.html")
    failed = (compare_files if options.results else measure_into_files)(options, page)
    print(f"{'FAILED' if failed else 'Done'}. See {page}")
    return 1 if failed else 0
