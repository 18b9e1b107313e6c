"""Running the benchmark's programs, and turning their reports into rows."""

from __future__ import annotations

import argparse
import json
import math
import os
import shlex
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .folders import PROGRAMS
from .machine import EnergyMeter
from .tool import InputError, Json, read_json
from .workloads import Workload


class RunError(Exception):
    """A run that gave no verified answer."""


@dataclass
class Runner:
    options: argparse.Namespace
    device: Json
    cache_megabytes: float

    @property
    def label(self) -> str:
        return f"{self.device['backend']} {self.device['index']}"

    def copies_for(self, megabytes: int) -> int:
        """Eight times the last cache, and enough to fill a GPU, in at most a quarter of memory."""
        wanted = 4000 if self.device["is_gpu"] else 8 * self.cache_megabytes
        copies = math.ceil(wanted / megabytes)
        if self.options.preset == "full":
            copies = max(4, 2 * copies)
        elif not self.device["is_gpu"]:  # a few cores may see a whole socket's cache
            copies = min(copies, len(os.sched_getaffinity(0)) // 2)
        # The fast diagonalisation takes at most 2048 nodes along a side, which is 18 copies.
        return max(1, min(copies, 16, int(self.device["megabytes"] / 4 / megabytes)))

    def run(
        self, app: str, arguments: list[str], ranks: int = 0, reference: Json | None = None
    ) -> Json:
        """With `ranks`, through the launcher. Raises RunError unless the verdict is passed."""
        command = [str(PROGRAMS / f"tercet-{app}"), *arguments, "--backend", self.device["backend"]]
        environment = dict(os.environ)
        if ranks:
            command = [*shlex.split(self.options.launcher), "-n", str(ranks), *command]
            environment["OMP_NUM_THREADS"] = str(self.options.threads_per_rank)
        if not (ranks and self.device["is_gpu"]):  # ranks share out a node's GPUs by themselves
            command += ["--device", str(self.device["index"])]
        # In the output folder, which a cluster's other nodes can reach too.
        with tempfile.TemporaryDirectory(dir=self.options.output_dir) as name:
            folder = Path(name).resolve()
            command += [
                "--quiet",
                "--output-dir",
                str(folder),
                "--json",
                str(folder / "report.json"),
            ]
            if reference is not None:
                (folder / "reference.json").write_text(json.dumps(reference))
                command += ["--reference", str(folder / "reference.json")]
            meter = EnergyMeter()
            try:
                done = subprocess.run(
                    command,
                    env=environment,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=self.options.timeout,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise RunError(str(error)) from error
            if done.returncode != 0:
                raise RunError(f"exit status {done.returncode}: {done.stderr.strip()[:2000]}")
            report = read_json(folder / "report.json") | {"joules": meter.joules()}
        if report["verdict"] != "passed" or report["ranks"] != max(ranks, 1):
            raise RunError(f"the verdict is {report['verdict']}, on {report['ranks']} ranks")
        return report

    def roof(self) -> Json:
        try:
            report = self.run("roof", [f"--set=points={self.copies_for(800) << 25}"])
        except RunError as error:
            return {"failure": str(error)}
        rates = report["rates"]
        bandwidth = max(rate for name, rate in rates.items() if name.endswith("gb_per_second"))
        return {"roof": rates | {"gb_per_second": bandwidth}} | {
            k: report[k] for k in ("driver", "build", "threads")
        }

    def measure(self, workload: Workload, study: str, copies: int, ranks: int = 0) -> Json:
        """The first run warms up, and gives the kernels' table. The others give the score."""
        row = {
            "device": self.label,
            "workload": workload.name,
            "study": study,
            "copies": copies,
            "ranks": max(ranks, 1),
            "unit": workload.unit,
        }
        arguments = workload.arguments(copies)
        try:
            reference = (
                None
                if workload.checks_itself
                else workload.reference(self.options.references, copies)
            )
            profile = self.run(workload.app, [*arguments, "--profile"], ranks, reference)
            reports = [
                self.run(workload.app, arguments, ranks, reference)
                for _ in range(self.options.repeats)
            ]
        except (RunError, InputError, OSError) as error:
            return row | {"verdict": "failed", "score": None, "failure": str(error)}
        scores = [workload.score(report) for report in reports]
        joules = [report["joules"] for report in reports]
        return row | {
            "verdict": "passed",
            "score": statistics.median(scores),
            "least": min(scores),
            "most": max(scores),
            "joules": None if None in joules else statistics.median(joules),
            **{
                key: profile[key]
                for key in (
                    "work",
                    "steps",
                    "step_seconds",
                    "threads",
                    "checksum",
                    "kernels",
                    "communication",
                )
            },
        }
