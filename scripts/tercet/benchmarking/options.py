"""The benchmark's command line."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from ..folders import ROOT
from ..workloads import BURN_IN_WORKLOADS, WORKLOADS

DEFAULT_LAUNCHER = "mpirun --bind-to none"


def count(text: str) -> int:
    if not 1 <= int(text) < 2**31:
        raise ValueError
    return int(text)


def counts(text: str) -> list[int]:
    return [count(word) for word in text.split(",")]


def positive(text: str, most: float = 1e9) -> float:
    if not 0 < float(text) <= most:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most {most:g}, not {text}")
    return float(text)


def fraction(text: str) -> float:
    return positive(text, 1)


def percentage(text: str) -> float:
    return positive(text, 100)


def command(text: str) -> str:
    if not shlex.split(text):  # which raises a ValueError for an open quotation
        raise ValueError
    return text


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchmark", description=description)
    add = parser.add_argument
    add(
        "results",
        type=Path,
        nargs="*",
        help="results.json files to compare with the first; nothing is run",
    )
    add("--preset", choices=["quick", "full"], default="quick")
    add("--output-dir", type=Path, default=Path("benchmark-results"))
    add("--backend", action="append", help="as tercet-roof --list-devices names it (default: all)")
    add("--workload", action="append", choices=[w.name for w in WORKLOADS], help="default: all")
    add("--precision", choices=["double", "single"], default="double", help="single runs both")
    add("--repeats", type=count, help="timed runs (quick: 3, full: 5)")
    add("--fill", type=fraction, metavar="FRACTION", help="of a device's memory for each workload")
    add("--seconds", type=positive, help="of stepping in each timed run, or round of a burn-in")
    add("--sweep", type=counts, metavar="1,2,4", help="sizes, in copies (full: 1,2,4,8)")
    add("--ranks", type=counts, default=[], metavar="1,2,4", help="for scaling, or a burn-in")
    add("--launcher", type=command, help=f"gets -n RANKS (default: {DEFAULT_LAUNCHER})")
    add("--threads-per-rank", type=count, default=1)
    add("--burn-in", type=positive, metavar="SECONDS", help="for each of the three apps in turn")
    add("--slow-limit", type=percentage, metavar="PERCENT", help="below a burn-in's median (10)")
    add("--dry-run", action="store_true", help="print the jobs and their memory, and stop")
    add("--device-memory", type=positive, metavar="GIB", help="of the device that a dry run is for")
    add("--timeout", type=count, default=3600, help="seconds for one run, beyond those asked for")
    add("--references", type=Path, default=ROOT / "reference_outputs", help="another such folder")
    add("--fail-on-slowdown", action="store_true", help="beyond the noise, when comparing")
    return parser


def conflict_in(options: argparse.Namespace) -> str | None:
    if options.fail_on_slowdown and len(options.results) < 2:
        return "--fail-on-slowdown needs two results.json files to compare"
    if options.results and (options.burn_in or options.dry_run or options.fill or options.seconds):
        return "a comparison runs nothing, so it takes no --burn-in, --dry-run, --fill or --seconds"
    if options.results and options.precision == "single":
        return "a comparison takes no --precision: it pairs the rows of each precision"
    if options.device_memory and not options.dry_run:
        return "--device-memory needs --dry-run: a real run asks the device"
    if not options.burn_in:
        return "--slow-limit needs --burn-in" if options.slow_limit else None
    if options.sweep or options.repeats:
        return "--burn-in takes no --sweep or --repeats"
    if options.launcher and not options.ranks:
        return "--burn-in with --launcher needs --ranks"
    names = [workload.name for workload in BURN_IN_WORKLOADS]
    if set(options.workload or []) - set(names):
        return f"the workloads of --burn-in are {', '.join(names)}"
    return None


def parse_options(description: str | None) -> argparse.Namespace:
    parser = make_parser(description)
    options = parser.parse_args()
    if conflict := conflict_in(options):
        parser.error(conflict)
    is_full = options.preset == "full"
    options.launcher = options.launcher or DEFAULT_LAUNCHER
    options.repeats = options.repeats or (5 if is_full else 3)
    options.sweep = options.sweep or ([1, 2, 4, 8] if is_full else [])
    return options
