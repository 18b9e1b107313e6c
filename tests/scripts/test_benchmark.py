import json
import os
import re
import shlex
import shutil
import sys
import unittest
from collections import Counter
from unittest.mock import patch

from workspace import MPIRUN, PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet import machine, scaling_model

# Stands in for every program: it lists one device, and passes at once.
STAND_IN = """#!/bin/sh
echo 'cpu 0: stand-in (CPU, 1 GiB)'
echo 'hip    none: no AMD driver is installed'
while [ $# -gt 1 ]; do [ "$1" != --json ] || cp "$(dirname "$0")/report.json" "$2"; shift; done
"""
REPORT = {
    "verdict": "passed",
    "checksum": "0" * 16,
    "driver": "",
    "build": {},
    "kernels": {},
    "rates": {"triad_gb_per_second": 1, "peak_gflop_per_second": 1},
    "communication": {"halo_messages": 0, "halo_wait_seconds": 0},
} | dict.fromkeys(("ranks", "threads", "work", "steps", "step_seconds"), 1)


class BenchmarkFiles(WorkspaceTest):
    MEASURE = ("benchmark", "--workload=vms", "--output-dir=out")

    def setUp(self):
        super().setUp()
        (self.here / "report.json").write_text(json.dumps(REPORT))
        for app in ("roof", "vms"):
            (self.here / f"tercet-{app}").write_text(STAND_IN)
            (self.here / f"tercet-{app}").chmod(0o755)
        environment = patch.dict(os.environ, TERCET_BIN=str(self.here))
        environment.start()
        self.addCleanup(environment.stop)

    def measure(self):
        self.script(*self.MEASURE)
        return json.loads((self.here / "out/results.json").read_text())

    def names_in(self, folder):
        return {path.name for path in (self.here / folder).iterdir()}

    def test_a_closed_pipe_loses_no_file(self):
        self.assertEqual(self.status_unread(*self.MEASURE), 0)
        self.assertEqual(self.names_in("out"), {"results.json", "results.csv", "results.html"})

    def test_a_failed_rerun_sets_the_earlier_results_aside(self):
        results = self.measure()
        set_aside = {f"{name}.previous" for name in self.names_in("out")}
        self.assertIn("no such device", self.script(*self.MEASURE, "--backend=hip", status=2))
        (self.here / "tercet-roof").write_text("#!/bin/sh\nexit 1")
        self.assertIn("--list-devices", self.script(*self.MEASURE, status=2))
        self.assertEqual(self.names_in("out"), set_aside)
        self.assertEqual(json.loads((self.here / "out/results.json.previous").read_text()), results)

    def test_fail_on_slowdown_needs_a_pair_in_each_file(self):
        results = self.measure()
        row = results["rows"][0]
        for name, rows in [
            ("other", [row | {"device": "cuda 0"}]),
            ("empty", []),
            ("failed", [row | {"verdict": "failed", "score": None, "failure": "diverged"}]),
        ]:
            (self.here / name).write_text(json.dumps(results | {"rows": rows}))
        self.script("benchmark", "out", "out", "--fail-on-slowdown")
        self.script("benchmark", "out", "other")
        self.script("benchmark", "out", "failed", "--fail-on-slowdown", status=1)
        for files in (["out", "out", "other"], ["out", "empty"], ["failed", "out"]):
            output = self.script("benchmark", *files, "--fail-on-slowdown", status=2)
            self.assertIn("no row pairs up", output)
        self.script("benchmark", "out", "--fail-on-slowdown", status=2)

    def test_bad_results_are_named_and_leave_no_earlier_page(self):
        results = self.measure()
        row = results["rows"][0]
        page = self.here / "benchmark-results/comparison.html"
        page.parent.mkdir()
        bad_rows = [3, [{}], *([row | {"score": bad}] for bad in (0, "1", float("nan")))]
        for change in [{"host": {}}, *({"rows": rows} for rows in bad_rows)]:
            page.write_text("passed")
            (self.here / "bad.json").write_text(json.dumps(results | change))
            self.assertIn("bad.json", self.script("benchmark", "out", "bad.json", status=2))
            self.assertFalse(page.exists())
        shutil.copy(self.here / "out/results.json", page)
        self.assertIn("would overwrite", self.script("benchmark", "out", page, status=2))
        self.assertEqual(json.loads(page.read_text()), results)


class Benchmark(WorkspaceTest):
    def benchmark(self, *words, status):
        self.script(
            "benchmark", "--backend=cpu", "--repeats=1", "--output-dir=out", *words, status=status
        )
        return json.loads((self.here / "out/results.json").read_text())

    def test_a_wrong_reference_fails_its_row_and_the_rest_go_on(self):
        shutil.copytree(ROOT / "reference_outputs", self.here / "wrong")
        path = self.here / "wrong/hydro/benchmark.json"
        reference = json.loads(path.read_text())
        path.write_text(json.dumps(reference | {"mass": reference["mass"] * (1 + 1e-6)}))
        results = self.benchmark(
            "--workload=hydro-fused", "--workload=vms", "--references=wrong", status=1
        )
        hydro, vms = results["rows"]
        self.assertEqual(
            (hydro["verdict"], hydro["score"], vms["verdict"]), ("failed", None, "passed")
        )
        self.assertIn("mass", hydro["failure"])
        self.assertIn('class="failed">failed', (self.here / "out/results.html").read_text())

        results["host"]["name"] = "<script>"
        results["rows"] = [vms]
        for name, factor in [("base", 1), ("noisy", 0.97), ("slow", 0.8)]:
            scaled = vms | {key: vms[key] * factor for key in ("score", "least", "most")}
            (self.here / f"{name}.json").write_text(json.dumps(results | {"rows": [scaled]}))
        self.script("benchmark", "base.json", "noisy.json", "--fail-on-slowdown")
        self.assertIn(
            "SLOWER",
            self.script("benchmark", "base.json", "slow.json", "--fail-on-slowdown", status=1),
        )
        self.assertNotIn("<script>", (self.here / "benchmark-results/comparison.html").read_text())

    def test_stretched_decks_verify_through_a_launcher(self):
        workloads = ["--workload=hydro-fused", "--workload=bdf-solver", "--workload=vms"]
        rows = self.benchmark(
            *workloads, "--ranks=3", f"--launcher={shlex.join(MPIRUN[:-2])}", status=0
        )["rows"]
        self.assertEqual([row["copies"] for row in rows if row["study"] == "weak"], [3, 3, 3])

    def test_energy_counts_packages_across_a_wrap(self):
        for zone, name in [("0", "package-0"), ("0:0", "core")]:
            folder = self.here / f"intel-rapl:{zone}"
            folder.mkdir()
            for file, text in [
                ("name", name),
                ("energy_uj", "9000000"),
                ("max_energy_range_uj", "10000000"),
            ]:
                (folder / file).write_text(text)
        meter = machine.EnergyMeter(self.here)
        for counter in self.here.glob("*/energy_uj"):
            counter.write_text("2000000")
        if not meter.gpus:
            self.assertEqual(meter.joules(), 3)
            self.assertIsNone(machine.EnergyMeter(self.here / "none").joules())

    def assert_model_holds(self, model, report):
        counted = {key: value / report["steps"] for key, value in report["communication"].items()}
        print(report["app"], model, counted)
        self.assertAlmostEqual(counted["halo_bytes"] / model.halo_bytes, 1, delta=0.15)
        self.assertAlmostEqual(counted["reductions"] / model.reductions, 1, delta=0.05)
        self.assertAlmostEqual(counted["halo_messages"] / model.messages, 1, delta=0.25)

    def test_the_traffic_model_matches_the_counters(self):
        def on(ranks, app, *words):
            return self.report_of(app, *words, launcher=[*MPIRUN[:-1], str(ranks)])

        sizes = ["--set=x_cells=480", "--set=y_cells=480", "--set=end_step=20"]
        self.assert_model_holds(
            scaling_model.hydro(160), on(9, "hydro", ROOT / "inputs/hydro/clover_bm.in", *sizes)
        )
        self.assert_model_holds(
            scaling_model.vms(24, 3),
            on(8, "vms", "--set=mesh.cells=[48,48,48]", "--set=time.steps=3"),
        )
        for model, method, side, ranks, degree in [
            (scaling_model.bdf, "fdm", 6, 3, 7),
            (scaling_model.bdf, "fdm", 3, 9, 7),
            (scaling_model.bdf_multigrid, "multigrid", 6, 8, 7),
            (scaling_model.bdf_multigrid, "multigrid", 24, 8, 1),
        ]:
            settings = [
                f"--set=mesh.elements={[side] * 3}",
                f"--set=mesh.degree={degree}",
                f"--set=solver.preconditioner={method}",
                "--set=time.steps=4",
                "--set=output.history_every=1",
            ]
            report = on(ranks, "bdf", *settings)
            rows = [
                line.split(",")[-3:] for line in (self.here / "history.csv").read_text().split()[2:]
            ]
            iterations = [sum(map(float, column)) / 4 for column in zip(*rows)]
            self.assert_model_holds(model(side, ranks, *iterations, degree), report)

    @unittest.skipUnless(shutil.which("oclgrind"), "needs Oclgrind")
    def test_declared_flops_match_those_that_oclgrind_counts(self):
        runs = {
            "hydro": [
                "--set=kernels=staged",
                "--set=x_cells=64",
                "--set=y_cells=32",
                "--set=end_step=2",
            ],
            "bdf": ["--set=mesh.elements=[1,1,1]", "--set=time.steps=1"],
            "vms": ["--set=mesh.cells=[6,6,4]", "--set=time.steps=20"],
        }
        # These also run outside the steps, or are short of whole tiles at this size.
        uneven = {
            "curl",
            "field_summary",
            "transform_lines",
            "cg_norms",
            "cg_update",
            "cg_direction",
            "node_step",
            "ideal_gas",
            "viscosity",
            "calc_dt",
        }
        for app, words in runs.items():
            log = self.run_command(
                "oclgrind",
                "--inst-counts",
                PROGRAMS / f"tercet-{app}",
                *words,
                "--backend=opencl",
                "--profile",
                "--json=report.json",
            )
            counted = Counter()
            for kernel, body in re.findall(r"for kernel '(\w+)':\n((?: +[\d,]+ - .*\n)*)", log):
                for count, name in re.findall(
                    r"([\d,]+) - (f(?:add|sub|mul|div)|call _Z\d(?:fma|sqrt)d)", body
                ):
                    counted[kernel] += int(count.replace(",", "")) * (2 if "fma" in name else 1)
            kernels = json.loads((self.here / "report.json").read_text())["kernels"]
            declared = {
                name: k["flops"] for name, k in kernels.items() if k["flops"] and name not in uneven
            }
            self.assertTrue(declared)
            passes = 2 if app == "bdf" else 1  # it rehearses its one step
            for name, flops in declared.items():
                self.assertAlmostEqual(counted[name] / flops / passes, 1, delta=0.15, msg=name)
