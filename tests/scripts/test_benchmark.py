import json
import re
import shlex
import shutil
import sys
import unittest
from collections import Counter

from workspace import MPIRUN, PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet import scaling_model

TINY = "--fill=1e-9"  # the least box of each workload
LAUNCHER = f"--launcher={shlex.join(MPIRUN[:-2])}"


class Benchmark(WorkspaceTest):
    def benchmark(self, *words, status):
        tool = ["env", self.programs_with_a_small_roof(), ROOT / "scripts/benchmark"]
        self.run_command(*tool, "--backend=cpu", "--output-dir=out", *words, status=status)
        return json.loads((self.here / "out/results.json").read_text())

    def test_a_wrong_reference_fails_its_row_and_the_rest_go_on(self):
        shutil.copytree(ROOT / "reference_outputs", self.here / "wrong")
        path = self.here / "wrong/hydro/benchmark_tiles.json"
        reference = json.loads(path.read_text())
        path.write_text(json.dumps(reference | {"mass": reference["mass"] * (1 + 1e-6)}))
        workloads = ["--workload=hydro-fused", "--workload=bdf-update", "--references=wrong"]
        results = self.benchmark(*workloads, TINY, "--repeats=1", status=1)
        hydro, update = results["rows"]
        self.assertEqual(
            (hydro["verdict"], hydro["score"], update["verdict"]), ("failed", None, "passed")
        )
        self.assertIn("mass", hydro["failure"])
        self.assertIn('class="failed">failed', (self.here / "out/results.html").read_text())

        results["host"]["name"] = "<script>"
        results["rows"] = [update]
        for name, factor in [("base", 1), ("noisy", 0.97), ("slow", 0.8)]:
            scaled = update | {key: update[key] * factor for key in ("score", "least", "most")}
            scaled["runs"] = [run | {"score": scaled["score"]} for run in update["runs"]]
            (self.here / f"{name}.json").write_text(json.dumps(results | {"rows": [scaled]}))
        self.script("benchmark", "base.json", "noisy.json", "--fail-on-slowdown")
        self.assertIn(
            "SLOWER",
            self.script("benchmark", "base.json", "slow.json", "--fail-on-slowdown", status=1),
        )
        self.assertNotIn("<script>", (self.here / "benchmark-results/comparison.html").read_text())

    def test_scaled_jobs_verify_through_a_launcher(self):
        workloads = [f"--workload={name}" for name in ("hydro-fused", "bdf-solver", "vms")]
        rows = self.benchmark(*workloads, TINY, "--repeats=1", "--ranks=2", LAUNCHER, status=0)[
            "rows"
        ]
        self.assertEqual(len(rows), 9)
        for single, strong, weak in zip(rows[::3], rows[1::3], rows[2::3]):
            self.assertEqual((single["efficiency"], strong["efficiency"]), (None, 1))
            self.assertEqual(strong["checksum"], single["checksum"])
            self.assertEqual((weak["ranks"], weak["work"]), (2, 2 * single["work"]))

    def test_a_timed_run_on_nine_ranks_verifies_and_has_eight_neighbours(self):
        words = ["--workload=hydro-fused", TINY, "--repeats=1", "--ranks=9", LAUNCHER]
        weak = self.benchmark(*words, "--seconds=0.02", status=0)["rows"][-1]
        self.assertEqual(weak["tiles"], [3, 3])
        self.assertGreaterEqual(weak["communication"]["halo_messages"], 8 * weak["steps"])

    def test_a_dry_run_for_4096_gpus_gives_only_jobs_that_the_programs_accept(self):
        gibibytes = 80e9 / 2**30
        words = ["--dry-run", f"--device-memory={gibibytes}", "--launcher=srun", "--backend=cuda"]
        for extra, count in [([], 22), (["--fill=0.6"], 22), (["--fill=0.6", "--burn-in=9"], 3)]:
            output = self.script("benchmark", *words, "--ranks=4096", *extra)
            jobs = re.findall(r"^cuda 0, (.*?): .*\n  \$ (.*)\n(  shrunk)?", output, re.MULTILINE)
            self.assertEqual(len(jobs), count)
            for label, line, is_shrunk in jobs:
                command = shlex.split(line)
                ranks, program = (command[2], 5) if command[0] == "srun" else (1, 0)
                check = ["--check", f"--for-ranks={ranks}", f"--device-memory={gibibytes}"]
                answer = self.run_command(*command[program:], *check)
                share = float(re.search(r"([\d.]+) GiB on its device", answer)[1]) / gibibytes
                if extra and not is_shrunk and not re.search("roof|strong", label):
                    self.assertTrue(0.5 < share <= 0.6, (label, share))
        self.assertEqual(list(self.here.iterdir()), [])
        refusal = self.script("benchmark", "--dry-run", "--device-memory=0.1", status=1)
        self.assertIn("REFUSED", refusal)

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
                "--set=time.start=ramp",
                "--set=output.history_every=1",
            ]
            report = on(ranks, "bdf", *settings)
            rows = [
                line.split(",")[-3:] for line in (self.here / "history.csv").read_text().split()[2:]
            ]
            iterations = [sum(map(float, column)) / 4 for column in zip(*rows)]
            self.assert_model_holds(model(side, ranks, *iterations, degree), report)

    def flop_ratios_in(self, app, *settings):
        """What Oclgrind counts for each kernel, over what the report declares."""
        log = self.run_command(
            "oclgrind",
            "--inst-counts",
            "--compute-units",
            "1",
            PROGRAMS / f"tercet-{app}",
            *(f"--set={text}" for text in settings),
            "--backend=opencl",
            "--profile",
            "--json=report.json",
        )
        flops = re.compile(r"([\d,]+) - (f(?:add|sub|mul|div)|call _Z\d(?:fma|sqrt)[df])").findall
        launches = [
            (kernel, sum(int(n.replace(",", "")) * (1 + ("fma" in op)) for n, op in flops(body)))
            for kernel, body in re.findall(r"for kernel '(\w+)':\n((?: +[\d,]+ - .*\n)*)", log)
        ]
        kernels = self.read_report()["kernels"]
        calls = Counter({name: kernel["calls"] for name, kernel in kernels.items()})
        # The steps are the last run of launches with the report's calls. Before them lie the set-up
        # and the warm-up.
        launches = [launch for launch in launches if launch[0] in calls]
        length = sum(calls.values())
        runs = (launches[end - length : end] for end in range(len(launches), length - 1, -1))
        steps = next(run for run in runs if Counter(name for name, _ in run) == calls)
        return {
            name: sum(count for launched, count in steps if launched == name) / kernel["flops"]
            for name, kernel in kernels.items()
            if kernel["flops"]
        }

    @unittest.skipUnless(shutil.which("oclgrind"), "needs Oclgrind")
    def test_declared_flops_match_those_that_oclgrind_counts(self):
        box = ["output.history_every=0", "mesh.elements=[1,1,1]"]
        runs = [
            ("hydro", "end_step=2", "kernels=staged", "x_cells=48", "y_cells=32"),
            ("hydro", "end_step=2", "x_cells=22", "y_cells=84", "summary_frequency=1"),
            ("bdf", "time.steps=3", "time.start=ramp", *box),
            (
                "bdf",
                "bp5.solves=1",
                "mode=bp5",
                "mesh.elements=[2,2,1]",
                "mesh.degree=3",
                "bp5.iterations=10",
            ),
            ("bdf", "bps5.solves=1", "mode=bps5", "mesh.elements=[1,1,1]", "define.eps=1"),
            (
                "bdf",
                "update.repetitions=1",
                "mode=update",
                "update.points=4096",
                "update.order=3",
                "update.precision=double",
            ),
            ("vms", "time.steps=2", "output.history_every=0", "mesh.cells=[6,6,4]"),
        ]
        ratios = {}
        for app, *settings in runs:
            for name, ratio in self.flop_ratios_in(app, *settings).items():
                # A solve's first call of cg_direction has no work, so only a long solve tests it.
                if (name == "cg_direction") == ("mode=bp5" in settings):
                    ratios[name] = ratio
        ratios["transform_lines"] /= (32 / 8) ** 2  # it computes whole tiles
        # Oclgrind counts an operation on a Record, as most of these are, once for four values.
        for name in ("node_step", "unloaded_flows"):
            self.assertTrue(0.25 < ratios.pop(name) < 0.5, name)
        self.assertLessEqual(
            {"step_xy", "step_yx", "curl", "cg_direction", "smoothing_step"}, set(ratios)
        )
        self.assertEqual({k: ratio for k, ratio in ratios.items() if abs(ratio - 1) > 0.15}, {})
