"""The benchmark's command line."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from ..folders import REFERENCES
from ..tool import RELEASE
from ..workloads import BURN_IN_WORKLOADS, HEADLINE_WORKLOADS, WORKLOADS
from .problems import LEAST_REPEATS, PROBLEMS

DEFAULT_LAUNCHER = "mpirun --bind-to none"
EXAMPLES = """examples:
  %(prog)s --backend cpu
  %(prog)s --problem rack --ranks 32 --launcher srun --backend cuda
  %(prog)s --validate bid/results.json
  %(prog)s bid/results.json delivered/results.json --fail-on-slowdown
  %(prog)s --burn-in 600 --fill 0.8 --ranks 256 --launcher srun --backend cuda
  %(prog)s --burn-in 600 --fill 0.8 --ranks 1024 --launcher srun --backend cpu \\
      --node-memory 512 --ranks-per-node 128 --dry-run
"""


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


def add_runs(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to run").add_argument
    add(
        "--preset",
        choices=["quick", "full"],
        help="full takes larger sizes, more repeats and a sweep (default: quick)",
    )
    add(
        "--problem",
        choices=list(PROBLEMS),
        metavar="NAME",
        help=f"an official problem: {', '.join(PROBLEMS)}",
    )
    add(
        "--diff",
        type=Path,
        metavar="FILE",
        help="the changes to the source, which put a problem in the optimised class",
    )
    add(
        "--burn-in",
        type=positive,
        metavar="SECONDS",
        help="seek faulty hardware, with each of the three apps for this long",
    )
    names = [workload.name for workload in WORKLOADS]
    add(
        "--workload",
        action="append",
        choices=names,
        metavar="NAME",
        help=f"only these of {', '.join(names)}; repeatable",
    )
    add("--precision", choices=["double", "single"], default="double", help="single runs both")
    add("--repeats", type=count, metavar="N", help="timed runs (quick: 3; full, and a problem: 5)")
    add("--fill", type=fraction, metavar="FRACTION", help="of a device's memory for each workload")
    add("--seconds", type=positive, help="of stepping in each timed run, or round of a burn-in")
    add("--sweep", type=counts, metavar="1,2,4", help="sizes, in copies (full: 1,2,4,8)")


def add_places(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("where to run").add_argument
    add(
        "--backend",
        action="append",
        help="as tercet-roof --list-devices names it; repeatable (default: all)",
    )
    add("--device", metavar="N|NAME", help="a device's number, or part of its name (default: all)")
    add(
        "--ranks",
        type=counts,
        default=[],
        metavar="1,2,4",
        help="for scaling, a problem or a burn-in",
    )
    add("--launcher", type=command, help=f"gets -n RANKS (default: {DEFAULT_LAUNCHER})")
    add(
        "--threads-per-rank",
        type=count,
        default=1,
        metavar="N",
        help="for the ranks of the launcher (default: 1)",
    )
    add(
        "--timeout",
        type=count,
        default=3600,
        metavar="SECONDS",
        help="for one run, beyond those asked for (default: 3600)",
    )
    add(
        "--output-dir",
        type=Path,
        default=Path("benchmark-results"),
        metavar="DIR",
        help="which every node must reach (default: %(default)s)",
    )

    add = parser.add_argument_group("sizing from a login node").add_argument
    add("--dry-run", action="store_true", help="print the jobs and their memory, and stop")
    add("--device-memory", type=positive, metavar="GIB", help="of the device that a dry run is for")
    add(
        "--node-memory",
        type=positive,
        metavar="GIB",
        help="of a compute node (default: this host's)",
    )
    add("--node-cores", type=count, metavar="N", help="of a compute node (default: this host's)")
    add(
        "--ranks-per-node",
        type=count,
        metavar="N",
        help="as the launcher places them (default: one for each --threads-per-rank cores)",
    )


def add_verdicts(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("judging earlier results, with nothing run").add_argument
    add("results", type=Path, nargs="*", help="results.json files to compare with the first")
    add(
        "--fail-on-slowdown",
        action="store_true",
        help="or on other checksums, missing rows, a slow rank or an inconsistent score",
    )
    add("--validate", type=Path, metavar="FILE", help="audit a results.json")

    add = parser.add_argument_group("loosening the checks, which the results record").add_argument
    add(
        "--allow",
        action="append",
        choices=["slow-rank", "slow-link"],
        default=[],
        help="let this pass in a burn-in or a comparison; repeatable",
    )
    add(
        "--slow-limit",
        type=percentage,
        metavar="PERCENT",
        help="how much slower a burn-in's rank may be (default: 10, and more in a short one)",
    )
    add(
        "--references",
        type=Path,
        default=REFERENCES,
        metavar="DIR",
        help="verify against this copy of reference_outputs",
    )


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tercet-benchmark",
        usage="%(prog)s [OPTION...] [RESULTS...]",
        description=description,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {RELEASE}")
    for add_group in (add_runs, add_places, add_verdicts):
        add_group(parser)
    return parser


def first_given(options: argparse.Namespace, names: str) -> str | None:
    return next(
        (f"--{name}" for name in names.split() if vars(options)[name.replace("-", "_")]), None
    )


def conflict_in(options: argparse.Namespace) -> str | None:
    to_run = "burn-in dry-run fill seconds problem"
    if options.validate and (options.results or first_given(options, to_run)):
        return "--validate runs nothing, and takes one file"
    if options.problem:
        if other := first_given(options, "preset burn-in fill seconds sweep"):
            return f"--problem fixes the sizes and steps, so it takes no {other}"
        if options.precision == "single" or max(len(options.ranks), len(options.backend or [])) > 1:
            return "--problem runs in double, on one --backend and one number of --ranks"
        names = [workload.name for workload in HEADLINE_WORKLOADS]
        if set(options.workload or []) - set(names):
            return f"the workloads of --problem are {', '.join(names)}"
    elif options.diff:
        return "--diff needs --problem"
    if options.allow and not (options.burn_in or options.results):
        return "--allow needs --burn-in, or results to compare"
    if options.fail_on_slowdown and len(options.results) < 2:
        return "--fail-on-slowdown needs two results.json files to compare"
    if options.results and (other := first_given(options, to_run)):
        return f"a comparison runs nothing, so it takes no {other}"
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


def parse_options(description: str | None, words: list[str] | None = None) -> argparse.Namespace:
    parser = make_parser(description)
    options = parser.parse_args(words)
    if conflict := conflict_in(options):
        parser.error(conflict)
    is_full = options.preset == "full"
    options.preset = options.preset or (None if options.problem else "quick")
    options.launcher = options.launcher or DEFAULT_LAUNCHER
    options.repeats = options.repeats or (LEAST_REPEATS if is_full or options.problem else 3)
    options.sweep = options.sweep or ([1, 2, 4, 8] if is_full else [])
    return options
