"""Measures each device with each app, or compares the results of earlier runs.

Exit status: 0 if all passed, 1 if a run failed or --fail-on-slowdown found one, 2 on bad input.
"""

import argparse
import csv
import datetime
import json
from pathlib import Path

from benchmark_page import change_of, comparison, label_of, write_page
from benchmark_runs import Runner
from machine import describe_host, find_devices
from tool import ROOT, InputError, Json, read_json, run_tool
from workloads import WORKLOADS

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
    add("--backend", action="append", choices=["cpu", "opencl", "cuda"], help="default: all")
    add("--workload", action="append", choices=[w.name for w in WORKLOADS], help="default: all")
    add("--repeats", type=count, help="timed runs (quick: 3, full: 5)")
    add(
        "--sweep",
        type=counts,
        metavar="1,2,4",
        help="sizes, in copies of each deck (full: 1,2,4,8)",
    )
    add("--ranks", type=counts, default=[], metavar="1,2,4", help="for strong and weak scaling")
    add("--launcher", default="mpirun --bind-to none", help="gets -n RANKS (default: %(default)s)")
    add("--threads-per-rank", type=count, default=1)
    add("--timeout", type=count, default=3600, help="seconds for one run")
    add("--references", type=Path, default=ROOT / "reference_outputs", help="another such folder")
    add("--fail-on-slowdown", action="store_true", help="beyond the noise, when comparing")
    options = parser.parse_args()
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
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            # A failure begins with words of our own, so no spreadsheet takes it for a formula.
            writer.writerow(row | {"joules": row.get("joules") or "not available"})


def read_results(path: Path) -> Json:
    path = path / "results.json" if path.is_dir() else path
    results = read_json(path)
    if not {"host", "devices", "rows"} <= results.keys():
        raise InputError(f"{path}: this is not a results.json of the benchmark")
    return results | {"file": str(path)}


def compare_results(results: list[Json]) -> bool:
    """Prints each change from the first file, and returns whether any is for the worse."""
    worse = False
    for label, (base, *others) in comparison(results).items():
        changes = [change_of(base, row) for row in others]
        print(f"{label:<50}", "  ".join(f"{text:<18}" for text, _ in changes))
        worse |= any(is_worse for _, is_worse in changes)
    return worse


def main() -> int:
    options = parse_options()
    folder: Path = options.output_dir
    results = [read_results(path) for path in options.results]
    folder.mkdir(parents=True, exist_ok=True)
    if results:
        failed = compare_results(results) and options.fail_on_slowdown
        page = folder / "comparison.html"
    else:
        results = [measure_machine(options)]
        (folder / "results.json").write_text(json.dumps(results[0], indent=1) + "\n")
        write_csv(folder / "results.csv", results[0]["rows"])
        failed = any("failure" in entry for entry in results[0]["rows"] + results[0]["devices"])
        page = folder / "results.html"
    write_page(page, results)
    print(f"{'FAILED' if failed else 'Done'}. See {page}")
    return 1 if failed else 0


if __name__ == "__main__":
    run_tool(main)
