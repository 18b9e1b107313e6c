"""Running the scripts and programs as a user does, in a folder of their own."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("TERCET_BIN", ROOT / "build/bin"))
BUILD = PROGRAMS.parent


# Ranks that must share cores take half the time on one, where none spins for another core's.
CORES = sorted(os.sched_getaffinity(0))
MPIRUN = [
    *(["taskset", "-c", str(CORES[os.getpid() % len(CORES)])] if len(CORES) < 4 else []),
    "env",
    f"OMPI_MCA_orte_top_session_dir=/tmp/ompi.{os.getpid()}",  # jobs race for a shared one
    "OMPI_ALLOW_RUN_AS_ROOT=1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
    "OMP_NUM_THREADS=1",
    "OMPI_MCA_mpi_yield_when_idle=1",
    "OMPI_MCA_pml=ob1",
    "OMPI_MCA_btl=^ofi,openib,uct",
    "OMPI_MCA_rmaps_base_oversubscribe=1",
    "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
    os.environ.get("TERCET_MPIRUN", "mpirun"),
    "--bind-to",
    "none",
    "-n",
    "3",
]


def cached(name):
    """In the build that is being tested."""
    found = re.search(rf"(?m)^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
    return found[1] if found and "NOTFOUND" not in found[1] else ""


class WorkspaceTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tercet test ")
        self.addCleanup(folder.cleanup)
        self.here = Path(folder.name)

    def run_command(self, *words, status=0):
        """Returns all that the command printed."""
        done = subprocess.run(
            list(map(str, words)), cwd=self.here, capture_output=True, errors="replace"
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def script(self, name, *words, status=0):
        return self.run_command(ROOT / "scripts" / name, *words, status=status)

    def programs_with_a_small_roof(self):
        """A TERCET_BIN for the benchmark, whose roof would take a second to get past the cache."""
        folder = self.here / "programs"
        folder.mkdir()
        for app in ("hydro", "bdf", "vms"):
            (folder / f"tercet-{app}").symlink_to(PROGRAMS.resolve() / f"tercet-{app}")
        roof = shlex.quote(str(PROGRAMS.resolve() / "tercet-roof"))
        (folder / "tercet-roof").write_text(f'#!/bin/sh\nexec {roof} "$@" --set=points=65536\n')
        (folder / "tercet-roof").chmod(0o755)
        return f"TERCET_BIN={folder}"

    def status_unread(self, name, *words):
        """Of a script whose reader has gone, as after `2>&1 | head`."""
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            command = [ROOT / "scripts" / name, *words]
            return subprocess.run(command, cwd=self.here, stdout=pipe, stderr=pipe).returncode

    def report_of(self, app, *words, launcher=()):
        self.run_command(*launcher, PROGRAMS / f"tercet-{app}", "--json", "report.json", *words)
        return self.read_report()

    def read_report(self):
        return json.loads((self.here / "report.json").read_text())
