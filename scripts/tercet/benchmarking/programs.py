"""Starting the programs for the benchmark, here or through its launcher."""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..folders import PROGRAMS
from ..tool import InputError, Json, read_json
from .energy import EnergyMeter

HOST_CPU: Json = {"backend": "cpu", "index": 0, "is_gpu": False, "is_remote": False}


class RunError(Exception):
    """A run that gave no verified answer. It has a report if the program wrote one."""

    def __init__(self, cause: str, report: Json | None = None) -> None:
        super().__init__(cause)
        self.report = report


FAILURES = (RunError, InputError, OSError)  # which fail one row, while the rest go on


def launch_words(options: argparse.Namespace, ranks: int) -> list[str]:
    """`env` runs on each host, to which a launcher need not pass our environment."""
    threads = f"OMP_NUM_THREADS={options.threads_per_rank}"
    return [*shlex.split(options.launcher), "-n", str(ranks), "env", threads]


def run_command(command: list[str], timeout: float) -> tuple[int, str]:
    """Returns the exit status and standard error."""
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
        )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired as error:
            raise RunError(f"timed out after {timeout:g} seconds") from error
        finally:
            stop(process)
        errors.seek(0)
        return status, errors.read()


def stop(process: subprocess.Popen[bytes]) -> None:
    """A launcher that is killed outright leaves its ranks running."""
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@dataclass
class Programs:
    """On one device."""

    options: argparse.Namespace
    device: Json

    def command(self, app: str, arguments: list[str], ranks: int) -> list[str]:
        command = [str(PROGRAMS / f"tercet-{app}"), *arguments, "--backend", self.device["backend"]]
        if not (ranks and self.device["is_gpu"]):  # ranks share out a node's GPUs by themselves
            command += ["--device", str(self.device["index"])]
        if ranks or self.device["is_remote"]:
            return [*launch_words(self.options, max(ranks, 1)), *command]
        return command

    def run(
        self,
        app: str,
        arguments: list[str],
        ranks: int = 0,
        reference: Json | None = None,
        needs_verdict: bool = True,
    ) -> Json:
        """With `ranks`, through the launcher. The report gains joules and warnings."""
        # In the output folder, which a cluster's other nodes can reach too.
        with tempfile.TemporaryDirectory(dir=self.options.output_dir) as name:
            folder = Path(name).resolve()
            path = folder / "report.json"
            command = self.command(app, arguments, ranks)
            command += ["--quiet", "--output-dir", str(folder), "--json", str(path)]
            if reference is not None:
                (folder / "reference.json").write_text(json.dumps(reference))
                command += ["--reference", str(folder / "reference.json")]
            asked_seconds = (self.options.burn_in or 0) + (self.options.seconds or 0)
            with EnergyMeter() as meter:
                status, errors = run_command(command, self.options.timeout + asked_seconds)
            failure = f"exit status {status}: {errors.strip()[:2000]}"
            if status != 0 and not (status == 1 and path.exists()):
                raise RunError(failure)
            report = read_json(path)
        # The VMS workloads are too coarse for wall shear, which no score uses. A burn-in's row has
        # its own list of slow ranks.
        told = [f for f in report["findings"] if f["code"] not in ("wall-shear", "slow-rank")]
        warnings = [f"warning: {finding['text']}" for finding in told[:20]]
        report |= meter.joules_of(report) | {"warnings": warnings}
        if status != 0:
            raise RunError(failure, report)
        if (needs_verdict and report["verdict"] != "passed") or report["ranks"] != max(ranks, 1):
            raise RunError(f"the verdict is {report['verdict']}, on {report['ranks']} ranks")
        return report
