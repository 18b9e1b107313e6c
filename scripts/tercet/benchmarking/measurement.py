"""One run of the benchmark, from its jobs to its files."""

from __future__ import annotations

import argparse
import contextlib
import datetime
import json
import re
import sys
import time
from pathlib import Path

from ..folders import REFERENCES, prepare_programs
from ..machine import describe_host
from ..migration import SCHEMA
from ..tool import RELEASE, Json, write_text
from .audit import Standing, loosened_by, seal_of
from .burn_in import burn_in
from .devices import choose_devices
from .page import write_page
from .plan import Job, Planner
from .precision import against_double, find_refusals
from .processes import Progress
from .programs import Programs, StoppedError
from .references import References
from .results import (
    describe_roof,
    efficiency_of,
    headline_scores,
    hosts_to_drain,
    label_of,
    name_of_score,
    write_csv,
)
from .runs import Runner, measure_roof

KEPT_OPTIONS = ("preset", "problem", "repeats", "launcher", "fill", "seconds", "precision")


def describe(row: Json) -> str:
    if row["verdict"] == "failed":
        lines = re.split("\n|; (?=the first kernel|a replay)", row["failure"])
        outcome = "FAILED  " + lines[0] if len(lines) == 1 else "\n    ".join(["FAILED", *lines])
    else:
        spread = f"{row['least']:.4g} to {row['most']:.4g}"
        outcome = f"{row['verdict']}  {row['score']:.4g} {row['unit']} ({spread})"
        if "speedup" in row:
            outcome += f": {row['speedup']:.2f}x double, with an error of {row['error']:.1e}"
        if row["efficiency"]:
            outcome += f", at {row['efficiency']:.0%} efficiency"
        if "problem" in row:
            outcome += f", {row['solution_seconds']:.4g} s to solution"
    remarks = filter(None, [row["note"], *row.get("warnings", [])])
    return "\n    ".join([f"  {label_of(row):<50} {outcome}", *remarks])


def summary_of(result: Json) -> list[str]:
    lines = []
    for score in result["scores"]:
        time_taken = f", {score['solution_seconds']:.4g} s to solution" if result["problem"] else ""
        name = f"{score['device']}, {name_of_score(score)}"
        lines.append(f"{name}: {score['score']:.4g} {score['unit']}{time_taken}")
    if result["problem"]:
        lines.append("\n  ".join(Standing.of(result).lines()))
    if result["drain"]:
        lines.append(f"Hosts to drain: {','.join(result['drain'])}")
    return lines


class Measurement:
    """Earlier results are set aside first, in case none follow."""

    def __init__(self, options: argparse.Namespace, page: Path) -> None:
        self.options, self.page = options, page
        self.record, self.table = page.with_suffix(".json"), page.with_suffix(".csv")
        self.drain = page.with_name("drain.txt")
        diff = options.diff.read_text(errors="replace") if options.diff else None
        page.parent.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.is_file, (self.record, self.table, page, self.drain)):
            path.replace(f"{path}.previous")
        prepare_programs()
        devices, refusals = choose_devices(options), find_refusals(options)
        planners = [Planner(options, device, refusals) for device in devices]
        self.plans = [(planner, planner.jobs()) for planner in planners]
        self.progress = Progress(sum(len(jobs) for _, jobs in self.plans), options.burn_in or 0)
        self.references = References(options, self.progress)
        self.rows: list[Json] = []
        stated = json.loads(json.dumps(vars(options), default=str))
        if options.references.resolve() == REFERENCES.resolve():
            stated["references"] = None
        self.facts: Json = {
            "schema": SCHEMA,
            "release": RELEASE,
            "date": datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
            "command": ["tercet-benchmark", *sys.argv[1:]],
            **{key: stated[key] for key in KEPT_OPTIONS},
            "options": stated,
            "loosened": loosened_by(stated),
            "diff": diff,
            "without_single": refusals,
            "burn_in_seconds": options.burn_in,
            "planned_rows": self.progress.jobs,
            "host": describe_host(),
            "devices": devices,
        }

    def save(self, cut_short: str | None) -> Json:
        """All but the page, which is slow to draw."""
        result: Json = self.facts | {
            "cut_short": cut_short,
            "wall_seconds": time.monotonic() - self.progress.start,
            "scores": headline_scores(self.rows),
            "rows": self.rows,
        }
        result["drain"] = hosts_to_drain(result)
        result |= Standing.of(result).claims()
        write_text(self.record, json.dumps(result | {"seal": seal_of(result)}, indent=1) + "\n")
        write_csv(self.table, result)
        if result["drain"] or self.options.burn_in:
            write_text(self.drain, "".join(f"{host}\n" for host in result["drain"]))
        return result

    def measure_device(self, planner: Planner, jobs: list[Job]) -> None:
        """Adds the roof to the device. Each row is saved at once, in case the tool is killed."""
        device, rows = planner.device, self.rows
        programs = Programs(self.options, device, self.progress)
        device |= measure_roof(programs, planner.roof_arguments())
        limits = describe_roof(device["roof"]) if "roof" in device else device["failure"]
        print(f"{device['label']}: {device['name']}: {limits}")
        runner = Runner(programs, self.references)
        for job in jobs:
            self.progress.begin(label_of(job.row(device)))
            rows.append(burn_in(programs, job) if self.options.burn_in else runner.measure(job))
            rows[-1]["efficiency"] = efficiency_of(rows[-1], rows)
            if job.precision == "single":
                rows[-1] |= against_double(rows[-1], rows[-2])
            self.save("a crash or SIGKILL")
            print(describe(rows[-1]))
            if self.progress.stop_signal:
                return

    def run(self) -> Json:
        self.progress.watch_signals()
        with contextlib.suppress(StoppedError):
            for planner, jobs in self.plans:
                self.measure_device(planner, jobs)
        is_whole = sum(row["verdict"] != "stopped" for row in self.rows) == self.progress.jobs
        result = self.save(
            None if is_whole else self.progress.stop_signal or "a signal to the ranks"
        )
        write_page(self.page, [result | {"file": str(self.record)}])
        for line in summary_of(result):
            print(line)
        return result
