"""Weak scaling to 512 simulated ranks. scripts/check-many-ranks builds the programs for it."""

import csv
import re
import sys

from workspace import PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet import scaling_model

PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="all" prefix="node" suffix="" radical="0-511" speed="1Gf" bw="12GBps" lat="2.5us"
           sharing_policy="FATPIPE"/>
</platform>
"""
# The cheapest to simulate. SMPI's default collectives send a message for each pair of ranks.
SETTINGS = [
    "network/model:CM02",
    "network/crosstraffic:0",
    "contexts/stack-size:512",
    "smpi/simulate-computation:no",
    "smpi/display-timing:yes",
    "smpi/host-speed:1Gf",
    "smpi/allgather:rdb",
    "smpi/allgatherv:GB",
    "smpi/alltoall:bruck",
    "smpi/allreduce:redbcast",
    "smpi/send-is-detached-thresh:0",
    "smpi/reduce:binomial",
    "smpi/bcast:binomial_tree",
]
GRIDS = {8: (4, 2), 64: (8, 8), 512: (32, 16)}


class ManyRanks(WorkspaceTest):
    def simulate(self, ranks, app, *words):
        """The report, and for each rank the MiB and the CPU milliseconds outside the simulator."""
        (self.here / "platform.xml").write_text(PLATFORM)
        launcher = ["env", f"PMI_SIZE={ranks}", "OMP_NUM_THREADS=1", "time", "--format=%M KiB"]
        launcher += ["smpirun", "-no-privatize", "-np", ranks, "-platform", "platform.xml"]
        launcher += [f"--cfg={setting}" for setting in SETTINGS]
        words += ("--pin=false", "--json=report.json")
        said = self.run_command(*launcher, PROGRAMS / f"tercet-{app}", *words)
        seconds = float(re.search(r"(\S+) seconds were actual computation", said)[1])
        return self.read_report(), int(said.split()[-2]) / 1024, 1000 * seconds

    def costs_of(self, app, words_for):
        """Memory counts from that of a job of one rank, which has the simulator's own."""
        _, alone, _ = self.simulate(1, app, *words_for(1))
        costs = {}
        for ranks in 8, 64, 512:
            _, mebibytes, milliseconds = self.simulate(ranks, app, *words_for(ranks))
            costs[ranks] = ((mebibytes - alone) / (ranks - 1), milliseconds / ranks)
            print(
                f"{app}, {ranks} simulated ranks:",
                "{:.2f} MiB and {:.1f} ms each".format(*costs[ranks]),
            )
        return costs

    def assert_flat(self, costs):
        self.assertLess(costs[512][0], 1.25 * costs[8][0])

    def assert_model_holds(self, model, report):
        counted = {key: value / report["steps"] for key, value in report["communication"].items()}
        print(model, counted)
        self.assertEqual(len(report["per_rank"]), 512)
        self.assertAlmostEqual(counted["halo_bytes"] / model.halo_bytes, 1, delta=0.15)
        self.assertAlmostEqual(counted["reductions"] / model.reductions, 1, delta=0.05)
        self.assertAlmostEqual(counted["halo_messages"] / model.messages, 1, delta=0.25)

    def test_hydro(self):
        def words_for(ranks, steps=1):
            across, up = GRIDS.get(ranks, (1, 1))
            sizes = [f"--set=x_cells={160 * across}", f"--set=y_cells={160 * up}"]
            return [ROOT / "inputs/hydro/clover_bm.in", *sizes, f"--set=end_step={steps}"]

        self.assert_flat(self.costs_of("hydro", words_for))
        report, _, _ = self.simulate(512, "hydro", *words_for(512, 20))
        self.assert_model_holds(scaling_model.hydro(160), report)

    def test_vms(self):
        def words_for(ranks, steps=1):
            side = 24 * round(ranks ** (1 / 3))
            return [f"--set=mesh.cells=[{side},{side},{side}]", f"--set=time.steps={steps}"]

        self.assert_flat(self.costs_of("vms", words_for))
        report, _, _ = self.simulate(512, "vms", *words_for(512, 3))
        self.assert_model_holds(scaling_model.vms(24), report)

    def test_bdf(self):
        def words_for(ranks, steps=0):
            side = round(ranks ** (1 / 3))
            sizes = [f"--set=mesh.elements=[{side},{side},{side}]", f"--set=time.steps={steps}"]
            return [*sizes, "--set=solver.preconditioner=multigrid", "--set=output.history_every=1"]

        self.assert_flat(self.costs_of("bdf", words_for))
        # By default a first step is taken in seven parts.
        report, _, _ = self.simulate(512, "bdf", *words_for(512, 1), "--set=time.start=ramp")
        last_row = list(csv.reader((self.here / "history.csv").read_text().split()))[-1]
        iterations = map(float, last_row[-3:])
        self.assert_model_holds(scaling_model.bdf_multigrid(8, 512, *iterations), report)
