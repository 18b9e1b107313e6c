"""The benchmark's joules, from counters that behave as RAPL's and NVML's do."""

import socket
import sys
import time
from unittest.mock import patch

from workspace import ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet.benchmarking import energy


def report_of(*ranks):
    return {"per_rank": [{"host": host, "uuid": uuid} for host, uuid in ranks]}


HOST = socket.gethostname()


class Energy(WorkspaceTest):
    def setUp(self):
        super().setUp()
        for zone, name in [("0", "package-0"), ("0:0", "core")]:
            folder = self.here / f"intel-rapl:{zone}"
            folder.mkdir()
            (folder / "name").write_text(name)
            (folder / "max_energy_range_uj").write_text("10000000")
        self.set_counters(9)

    def set_counters(self, joules):
        for folder in self.here.iterdir():
            (folder / "new").write_text(str(joules % 10 * 10**6))
            (folder / "new").replace(folder / "energy_uj")

    def test_packages_are_counted_across_many_wraps(self):
        with energy.EnergyMeter(self.here, seconds=0.001) as meter:
            for joules in range(15, 46, 6):
                self.set_counters(joules)
                deadline = time.monotonic() + 10
                while meter.package_microjoules < (joules - 9) * 10**6:
                    self.assertLess(time.monotonic(), deadline, "the counter was not read")
                    time.sleep(0.001)
        expected = {"joules": 36, "cpu_joules": 36, "gpu_joules": None}
        self.assertEqual(meter.joules_of(report_of((HOST, ""))), expected)

    def test_only_this_host_and_the_runs_own_gpus_count(self):
        readings = [{"a": 1000, "b": 0, "c": 0}, {"a": 3000, "b": 5000, "c": 90000}]
        with patch.object(energy, "read_gpus", side_effect=readings):
            meter = energy.EnergyMeter(self.here)
            with meter:
                self.set_counters(12)
        joules = meter.joules_of(report_of((HOST, "a"), (HOST, "a"), (HOST, "b")))
        self.assertEqual(joules, {"joules": 10, "cpu_joules": 3, "gpu_joules": 7})
        for ranks in ([("node07", "a")], [(HOST, "a"), ("node07", "b")]):
            self.assertEqual(set(meter.joules_of(report_of(*ranks)).values()), {None})

    def test_a_host_without_counters_gives_nothing(self):
        with energy.EnergyMeter(self.here / "none") as meter:
            pass
        self.assertEqual(set(meter.joules_of(report_of((HOST, ""))).values()), {None})
