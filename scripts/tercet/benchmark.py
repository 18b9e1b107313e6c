"""Measures a machine, runs an official problem, burns a cluster in, or judges earlier results.

Exit status: 0 if all passed; 1 if a run, a dry run, the gate or an audit failed; 2 on bad input;
3 if a signal cut it short.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from .benchmarking.audit import seal_of, validate
from .benchmarking.comparison import objections, print_changes, require_pairs
from .benchmarking.devices import choose_devices
from .benchmarking.dry_run import show_jobs
from .benchmarking.measurement import Measurement
from .benchmarking.options import parse_options
from .benchmarking.page import write_page
from .benchmarking.results import failures_of, read_results
from .folders import prepare_programs
from .tool import refuse_to_overwrite, warn

ENDINGS = {0: "Done", 1: "FAILED", 3: "CUT SHORT"}


def compare_files(options: argparse.Namespace, page: Path) -> int:
    refuse_to_overwrite(page, options.results)
    page.unlink(missing_ok=True)
    results = [read_results(path) for path in options.results]
    found = objections(results, options.allow)
    page.parent.mkdir(parents=True, exist_ok=True)
    write_page(page, results, found)
    print_changes(results)
    for result in (
        result for result in results if result.get("seal", seal_of(result)) != seal_of(result)
    ):
        warn(f"{result['file']} was edited after it was written")
    if options.fail_on_slowdown:
        require_pairs(results)
    for line in found:
        print(f"{'not accepted' if options.fail_on_slowdown else 'warning'}: {line}")
    return 1 if found and options.fail_on_slowdown else 0


def measure(options: argparse.Namespace, page: Path) -> int:
    result = Measurement(options, page).run()
    return 1 if failures_of(result) else 3 if result["cut_short"] else 0


def main() -> int:
    options = parse_options(__doc__)
    if options.validate:
        return 0 if validate(read_results(options.validate)) else 1
    if options.dry_run:
        prepare_programs()
        return 0 if show_jobs(options, choose_devices(options)) else 1
    page = options.output_dir / ("comparison.html" if options.results else "results.html")
    status = (compare_files if options.results else measure)(options, page)
    print(f"{ENDINGS[status]}. See {page}")
    return status
