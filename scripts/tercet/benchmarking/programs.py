"""Starting the programs for the benchmark, here or through its launcher."""

from __future__ import annotations

import argparse
import json
import re
import shlex
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..folders import PROGRAMS
from ..tool import InputError, Json, read_json
from .processes import Progress, run_command

HOST_CPU: Json = {"backend": "cpu", "index": 0, "is_gpu": False, "is_remote": False}

# How the programs, Open MPI, Slurm and PALS name a rank that has ended a job.
CULPRITS = (
    r"^error(?: on|:) rank (?P<rank>\d+) \((?P<host>\S+)\):? (?P<cause>.*)",
    r"rank (?P<rank>\d+) with PID \d+ on node (?P<host>\S+) (?P<cause>exited on signal .*)\.",
    r"^srun: error: (?P<host>[^\s:]+): task (?P<rank>\d+): (?!Exited|Terminated)(?P<cause>.*)",
    r"^(?P<host>[^\s:]+): rank (?P<rank>\d+) (?P<cause>died from signal (?!15).*)",
)
SUSPECT = r"^suspect: rank (?P<rank>\d+) \((?P<host>[^\s,]+),.*\) (?P<cause>has .*)"


class RunError(Exception):
    """A run that gave no verified answer. It has a report if the program wrote one."""

    def __init__(self, cause: str, report: Json | None = None, hosts: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.report = report
        self.hosts = list(hosts)  # to drain


class StoppedError(Exception):
    """A stop signal came before the run had an answer."""


FAILURES = (RunError, InputError, OSError)  # which fail one row, while the rest go on


def launch_words(options: argparse.Namespace, ranks: int) -> list[str]:
    """`env` runs on each host, to which a launcher need not pass our environment."""
    threads = f"OMP_NUM_THREADS={options.threads_per_rank}"
    return [*shlex.split(options.launcher), "-n", str(ranks), "env", threads]


def error_of(ending: str, errors: str, report: Json | None = None) -> RunError:
    """The rank at fault, or else the program's own lines, or else all that was said."""
    suspects = [] if report else list(re.finditer(SUSPECT, errors, re.MULTILINE))
    for pattern in CULPRITS:
        if found := list(re.finditer(pattern, errors, re.MULTILINE)):
            found += suspects
            causes = (f"rank {m['rank']} on {m['host']}: {m['cause']}" for m in found[:20])
            return RunError("\n".join(causes), report, [m["host"] for m in found])
    own = re.findall(r"^(?:error|mismatch|bad link): .*", errors, re.MULTILINE)
    own = own or re.findall(r"^verification failed: .*", errors, re.MULTILINE)
    if not own:
        hosts = [m["host"] for m in suspects]
        return RunError(f"{ending}: {errors.strip()[:2000]}".rstrip(": "), report, hosts)
    return RunError("\n".join(line.removeprefix("error: ") for line in own[:40]), report)


def stop_burn_in(folder: Path) -> bool:
    """Through the folder of its roll call, since launchers do not all pass signals on."""
    return bool([path.write_text("stop") for path in folder.glob("tercet-*/stop")])


@dataclass
class Programs:
    """On one device."""

    options: argparse.Namespace
    device: Json
    progress: Progress = field(default_factory=Progress)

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
        """With `ranks`, through the launcher. The report gains its command, time and warnings."""
        if self.progress.stop_signal:
            raise StoppedError
        # In the output folder, which a cluster's other nodes can reach too.
        with tempfile.TemporaryDirectory(dir=self.options.output_dir) as name:
            folder = Path(name).resolve()
            path = folder / "report.json"
            command = self.command(app, arguments, ranks)
            files = ["--quiet", "--output-dir", str(folder), "--json", str(path)]
            if reference is not None:
                (folder / "reference.json").write_text(json.dumps(reference))
                files += ["--reference", str(folder / "reference.json")]
            timeout = self.options.timeout + (self.options.burn_in or self.options.seconds or 0)
            start = time.monotonic()
            status, errors = run_command(
                command + files, timeout, self.progress, lambda: stop_burn_in(folder)
            )
            seconds = time.monotonic() - start
            report = read_json(path) if path.exists() else {}
        is_cut_short = report.get("burn_in", {}).get("cut_short")
        if self.progress.stop_signal and status != 0 and not is_cut_short:
            raise StoppedError
        ending = (
            f"timed out after {timeout:g} seconds" if status is None else f"exit status {status}"
        )
        if not report:
            raise error_of(ending, errors)
        if report["ranks"] != max(ranks, 1):
            raise RunError(
                f"the launcher was asked for {ranks} ranks, and the job had {report['ranks']}:"
                " give a --launcher that belongs to the MPI library of this build"
            )
        # The VMS workloads are too coarse for wall shear, which no score uses.
        told = [f for f in report["findings"] if f["code"] != "wall-shear"]
        warnings = [
            f"warning: {f['text']}" for f in told if f["allowed"] or f["severity"] != "wrong"
        ]
        report |= {"command": command, "wall_seconds": seconds, "warnings": warnings[:20]}
        if report["verdict"] == "failed" or (status != 0 and not is_cut_short):
            raise error_of(ending, errors, report)
        if needs_verdict and report["verdict"] != "passed" and not is_cut_short:
            raise RunError("nothing checked the answer")
        return report
