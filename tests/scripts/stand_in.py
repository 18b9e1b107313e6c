"""Programs that pass at once with reports written beforehand, for tests of the benchmark tool."""

import json
import os
from unittest.mock import patch

from workspace import WorkspaceTest

# Each run takes the next of APP.1, APP.2 and so on, and without one the usual report. With
# APP.refusal, it has no single precision.
PROGRAM = """#!/bin/sh
echo 'cpu 0: stand-in (CPU, 1 GiB)'
[ -n "$ON_A_GPU_NODE" ] && echo 'cuda 0: stand-in (GPU, 1 GiB)' || echo 'cuda   none: no driver'
echo 'hip    none: no AMD driver is installed'
case $* in *--precision=single*) ! cat "$0.refusal" >&2 2>/dev/null || exit 2 ;; esac
echo "$*" >>"$0.log"
report=$0.$(($(wc -l <"$0.log")))
[ -f "$report" ] || report=$(dirname "$0")/report.json
while [ $# -gt 1 ]; do [ "$1" != --json ] || cp "$report" "$2"; shift; done
! grep -q '"verdict": "failed"' "$report"
"""
REPORT = {
    "verdict": "passed",
    "checksum": "0" * 16,
    "driver": "",
    "build": {"commit": "=1+1"},
    "kernels": {},
    "findings": [],
    "checks": [],
    "results": {},
    "traits": {"maths": "", "teams": "cpu", "compiler": ""},
    "energy": {"cpu_joules": None, "gpu_joules": None},
    "setup_seconds": -9,  # so that the times add up to less than a stand-in lasts
    "per_rank": [{"host": "elsewhere", "uuid": ""}],
    "rates": {
        "triad_gb_per_second": 1,
        "peak_gflop_per_second": 1,
        "single_peak_gflop_per_second": 4,
    },
    "communication": {"halo_messages": 0, "halo_wait_seconds": 0},
} | dict.fromkeys(("ranks", "threads", "work", "steps", "step_seconds"), 1)


class StandInTest(WorkspaceTest):
    def setUp(self):
        super().setUp()
        (self.here / "report.json").write_text(json.dumps(REPORT))
        for app in ("roof", "hydro", "bdf", "vms"):
            self.write_program(f"tercet-{app}", PROGRAM)
        environment = patch.dict(os.environ, TERCET_BIN=str(self.here))
        environment.start()
        self.addCleanup(environment.stop)

    def write_program(self, name, text):
        (self.here / name).write_text(text)
        (self.here / name).chmod(0o755)

    def arrange(self, app, *changes):
        """To the reports of the app's next runs."""
        (self.here / f"tercet-{app}.log").unlink(missing_ok=True)
        for number, change in enumerate(changes, 1):
            (self.here / f"tercet-{app}.{number}").write_text(json.dumps(REPORT | change))
