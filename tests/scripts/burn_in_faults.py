"""Faults that are planted in a running burn-in from outside, as failing hardware would."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
from workspace import MPIRUN, PROGRAMS, ROOT, WorkspaceTest

STEPS = 40
# Each app's options, and a field of its state.
RUNS = {
    "hydro": (
        [
            ROOT / "inputs/hydro/sod_x.in",
            "--set=y_cells=200",
            "--set=ymax=1",
            "--set=noise=0.1",
            f"--set=end_step={STEPS}",
        ],
        "density",
    ),
    "bdf": (["--set=mesh.elements=[2,2,2]", f"--set=time.steps={STEPS}"], "velocity"),
    "vms": (
        [
            ROOT / "inputs/vms/ethier_decaying.toml",
            "--set=mesh.cells=[12,12,12]",
            f"--set=time.steps={STEPS}",
        ],
        "velocity",
    ),
}


def process_of(launcher, rank):
    """The process number of one of the launcher's ranks, once it exists."""
    wanted = {f"{name}={rank}".encode() for name in ("PMIX_RANK", "PMI_RANK")}
    parents = [launcher.pid]
    for parent in parents:
        for listing in Path(f"/proc/{parent}/task").glob("*/children"):
            parents += map(int, listing.read_text().split())
        if parent != launcher.pid and wanted & set(
            Path(f"/proc/{parent}/environ").read_bytes().split(b"\0")
        ):
            return parent
    return None


def stop(process):
    os.kill(process, signal.SIGSTOP)
    while Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] not in "TZ":
        time.sleep(0.001)


def flip_newest(process, history):
    """Flips bit 26 of one value of the state, given its bits at each step. False between rounds."""
    found = []
    with open(f"/proc/{process}/mem", "r+b", buffering=0) as memory:
        for line in Path(f"/proc/{process}/maps").read_text().splitlines():
            span, access, _, _, _, *name = line.split()
            start, end = (int(address, 16) for address in span.split("-"))
            if access != "rw-p" or name not in ([], ["[heap]"]) or end - start > 1 << 28:
                continue
            words = np.frombuffer(os.pread(memory.fileno(), end - start, start), np.uint64)
            places = np.flatnonzero(words)
            for place in places[np.isin(words[places], history)]:
                found.append((history.index(words[place]), start + 8 * int(place)))
        # The last steps of the round before may linger in freed memory.
        step = max((step for step, _ in found if step < STEPS - 5), default=0)
        if not 2 <= step < STEPS // 2:
            return False
        flipped = (history[step] ^ np.uint64(1 << 26)).tobytes()
        for address in (address for its_step, address in found if its_step == step):
            os.pwrite(memory.fileno(), flipped, address)
    return True


def flip_while_it_runs(process, history):
    """Tries until a flip lands. False if the process ends first."""
    with contextlib.suppress(OSError):
        while True:
            time.sleep(0.03)
            stop(process)
            try:
                if flip_newest(process, history):
                    return True
            finally:
                os.kill(process, signal.SIGCONT)
    return False


class BurnInTest(WorkspaceTest):
    def history_of(self, app):
        """The bits, at each step, of a value that appears once in its field and always changes."""
        words, field = RUNS[app]
        self.report_of(app, *words, "--backend=cpu", "--fields-every=1", f"--output-dir={app}")
        frames = []
        for path in sorted((self.here / app).glob("fields/*[0-9].h5")):
            with h5py.File(path) as file:
                frames.append(file[field][...].ravel().view(np.uint64))
        values = np.array(frames)
        self.assertEqual(len(values), STEPS + 1)
        for place in range(values.shape[1] * 4 // 9, values.shape[1]):
            if np.isin(values[1:], values[1:, place]).sum() == STEPS:
                return list(values[:, place])
        raise AssertionError("no value is unique")

    def start(self, app, ranks, seconds, speeds="--allow=slow-rank,slow-link"):
        launcher = [*MPIRUN[:-1], str(ranks), PROGRAMS / f"tercet-{app}"]
        words = ["--backend=cpu", f"--burn-in={seconds}", "--json=burnt.json", "--quiet", speeds]
        return subprocess.Popen(
            launcher + RUNS[app][0] + words, cwd=self.here, stderr=subprocess.PIPE, text=True
        )

    def rank_in(self, job, rank):
        while not (process := process_of(job, rank)):
            self.assertIsNone(job.poll())
            time.sleep(0.01)
        return process

    def finish(self, job, status):
        """The findings, and the messages."""
        messages = job.communicate()[1]
        self.assertEqual(job.returncode, status, messages)
        return json.loads((self.here / "burnt.json").read_text())["burn_in"], messages

    def flipped_job(self, app, history, rank):
        """A burn-in with a bit flipped in one rank. One that ends before that is run for longer."""
        for seconds in (3, 6, 12, 24, 48, 96):
            job = self.start(app, 3, seconds)
            if flip_while_it_runs(self.rank_in(job, rank), history):
                return job
            self.assertEqual(self.finish(job, 0)[0]["mismatches"], [])
        raise AssertionError("the rank was never stopped in the first half of a round")

    def assert_flip_is_caught(self, app, history, rank):
        findings, messages = self.finish(self.flipped_job(app, history, rank), 1)
        named = [odd["rank"] for odd in findings["mismatches"]]
        if links := findings["corrupting_links"]:  # it fell in a shared round
            self.assertEqual((named, len(links)), ([], 1))
            self.assertIn(rank, [end["rank"] for end in links[0]["ends"]])
        else:
            self.assertEqual(named, [rank])
            self.assertIn(f"mismatch: rank {rank} (", messages)
