"""The benchmark tool's plans, verdicts and files, without running the apps."""

import csv
import itertools
import json
import math
import re
import shutil
import sys
import unittest

from stand_in import StandInTest
from workspace import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
from tercet.benchmarking.plots import roofline_figure
from tercet.benchmarking.shapes import repeated, within_limits
from tercet.workloads import BDF_MULTIGRID, BDF_SOLVER

# Written by the tool at commit b162d9f. Never regenerate it.
OLD_RESULTS = ROOT / "tests/scripts/data/results_v1.json"


class Shapes(unittest.TestCase):
    def test_jobs_grow_in_every_direction(self):
        self.assertEqual(repeated((5, 5), 64), (40, 40))
        self.assertEqual(repeated((1, 1, 2), 27), (3, 3, 6))
        self.assertEqual(repeated((1, 1, 2), 4), (2, 2, 2))
        for ranks in range(1, 200):
            self.assertEqual(math.prod(repeated((2, 3, 4), ranks)), 24 * ranks)

    def test_a_job_shrinks_to_just_under_a_ceiling(self):
        for ranks in (59, 512, 4093, 4096, 100_000):
            wanted = repeated((10, 10, 10), ranks)
            direct = within_limits(wanted, ranks, BDF_SOLVER.limits)
            self.assertTrue(1500 < 8 * 7 * max(direct) <= 2048, direct)
            elements = 8**3 * math.prod(within_limits(wanted, ranks, BDF_MULTIGRID.limits))
            self.assertTrue(6e6 < elements <= 8e6, elements)


class Roofline(unittest.TestCase):
    def test_labels_of_crowded_points_do_not_overlap(self):
        kernel = {"flops": 1e9, "bytes": 1e9, "seconds": 0.1}
        kernels = {f"kernel_number_{n}": kernel for n in range(8)}
        rows = [{"workload": name, "step_seconds": 1, "kernels": kernels} for name in "abc"]
        figure = roofline_figure({"gb_per_second": 50, "peak_gflop_per_second": 100}, rows)
        figure.canvas.draw()
        boxes = [label.get_window_extent() for label in figure.axes[0].texts]
        self.assertEqual(len(boxes), 24)
        self.assertFalse(any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2)))

    def test_single_precision_has_its_own_roof(self):
        roof = {
            "gb_per_second": 5,
            "peak_gflop_per_second": 10,
            "single_peak_gflop_per_second": 640,
        }
        row = {"workload": "a", "step_seconds": 1, "kernels": {}}
        lines = roofline_figure(roof, [row, row | {"precision": "single"}]).axes[0].lines
        self.assertEqual([line.get_ydata()[-1] for line in lines], [10, 640])
        self.assertEqual(list(lines[1].get_xdata()), sorted(lines[1].get_xdata()))


class SinglePrecision(StandInTest):
    MEASURE = ("benchmark", "--precision=single", "--repeats=1", "--output-dir=out")

    def setUp(self):
        super().setUp()
        (self.here / "tercet-bdf.refusal").write_text("error: <b>only doubles")

    def arrange_vms(self, in_double, in_single):
        """The tool asks whether it has single precision, and then runs each twice."""
        self.arrange("vms", {}, in_double, in_double, in_single, in_single)

    def test_the_speedup_stands_beside_the_error_and_outside_the_headline(self):
        def report(seconds, checksum, **results):
            kernel = {"calls": 1, "seconds": 1, "bytes": 0, "flops": 0.84e9}
            checks = [
                {"name": name, "value": value, "expected": value} for name, value in results.items()
            ]
            facts = {"step_seconds": seconds, "checksum": checksum}
            return facts | {"checks": checks, "kernels": {"k": kernel}}

        self.arrange_vms(
            report(1, "0" * 16, mass=-200, energy=4, flux=0, bits="0" * 16),
            report(0.4, "1" * 16, mass=-200.002, energy=3.99988, flux=1e-9),
        )
        names = [f"--workload={name}" for name in ("hydro-fused", "bdf-multigrid", "vms")]
        output = self.script(*self.MEASURE, *names)
        self.assertRegex(output, r"vms in single .* 2\.50x double, with an error of 3\.0e-05")
        self.assertIn("bdf-multigrid is skipped in single precision: <b>only doubles", output)
        self.assertIn("device score: 1e-06", output)
        with (self.here / "out/results.csv").open() as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([row["precision"][0] for row in rows], list("dsdds"))
        self.assertEqual([row["speedup"] for row in rows[-2:]], ["", "2.5"])
        page = (self.here / "out/results.html").read_text()
        for part in (">2.50<", ">3.0e-05<", "&lt;b&gt;only doubles"):
            self.assertIn(part, page)
        self.assertEqual(re.findall(r">0\.840</td><td[^>]*>(\d+)<", page), ["84", "21"])

        runs = (self.here / "tercet-vms.log").read_text().splitlines()[1:]
        self.assertEqual(["--precision=single" in run for run in runs], [False] * 2 + [True] * 2)
        self.assertEqual(len({tuple(re.findall(r"--set=[^-]*", run)) for run in runs}), 1)

        results = json.loads((self.here / "out/results.json").read_text())
        for name, row in zip(("double", "single"), results["rows"][-2:]):
            (self.here / name).write_text(json.dumps(results | {"rows": [row]}))
        output = self.script("benchmark", "single", "double", "--fail-on-slowdown", status=2)
        self.assertIn("no row pairs up", output)

    def test_a_wrong_answer_in_either_precision_leaves_no_speedup(self):
        right = {"checks": [{"name": "mass", "value": 1, "expected": 1}]}
        for reports in itertools.permutations([right, right | {"verdict": "failed"}]):
            self.arrange("vms", {}, reports[0], *[right] * (reports[0] is right), *[reports[1]] * 2)
            output = self.script(*self.MEASURE, "--workload=vms", status=1)
            self.assertEqual((output.count(" passed "), output.count("x double")), (1, 0))

    def test_a_dry_run_lists_both_precisions(self):
        output = self.script("benchmark", "--precision=single", "--dry-run", "--burn-in=1")
        self.assertIn("5 of 5 jobs", output)
        self.assertEqual(output.count("--precision=single --burn-in"), 2)


class BenchmarkFiles(StandInTest):
    MEASURE = ("benchmark", "--workload=vms", "--output-dir=out")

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
        self.assertIn("no backend hop", self.script(*self.MEASURE, "--backend=hop", status=2))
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

    def test_old_results_open_and_pair_with_new_ones(self):
        self.script("benchmark", "--workload=hydro-fused", "--output-dir=out")
        output = self.script("benchmark", OLD_RESULTS, "out", "--fail-on-slowdown", status=1)
        self.assertRegex(output, "hydro-fused .*SLOWER, .*other deck")
        page = (self.here / "benchmark-results/comparison.html").read_text()
        for part in ('class="slower"', "step_limit", "73.5"):
            self.assertIn(part, page)
        self.assertNotIn("<details open", page)

    def test_a_gpu_stands_beside_a_cpu(self):
        results = self.measure()
        row = results["rows"][0]
        faster = {key: 40 * row[key] for key in ("score", "least", "most")}
        gpu = results | {"rows": [row | faster | {"device": "cuda 0"}]}
        (self.here / "gpu.json").write_text(json.dumps(gpu))
        self.assertRegex(self.script("benchmark", "out", "gpu.json"), r"vms +40\.00x")

    def test_a_row_is_its_median_run_and_the_headline_is_the_geometric_mean(self):
        self.arrange("vms", *({"step_seconds": seconds} for seconds in (9, 0.5, 0.1, 0.125)))
        others = ["--workload=hydro-fused", "--workload=bdf-multigrid"]
        self.assertIn("device score: 2e-06", self.script(*self.MEASURE, *others))
        with (self.here / "out/results.csv").open() as file:
            row = list(csv.DictReader(file))[-1]
        self.assertEqual((float(row["score"]), float(row["step_seconds"])), (8e-6, 0.125))
        self.assertEqual((row["commit"], row["checksum"]), ("'=1+1", "0" * 16))
        self.assertTrue(row["host"] and row["date"])
        for key in ("joules", "cpu_joules", "gpu_joules"):
            self.assertRegex(row[key], r"^[\d.e+-]*$")
        self.arrange("vms", {"verdict": "failed"})
        self.assertNotIn("score", self.script(*self.MEASURE, *others, status=1))

    def test_a_trial_turns_seconds_into_steps(self):
        trial = {"steps": 1, "step_seconds": 0.25, "rates": {"dof_iterations_per_second": 1}}
        self.arrange("bdf", trial, trial, trial)
        self.script("benchmark", "--workload=bdf-bp5", "--seconds=30", "--repeats=1")
        log = (self.here / "tercet-bdf.log").read_text()
        self.assertEqual(re.findall(r"bp5.solves=(\d+)", log), ["1", "120", "120"])

    def test_a_repeat_or_a_rank_count_with_other_bits_fails(self):
        odd = {"checksum": "1" * 16}
        self.arrange("vms", {}, {}, odd)
        self.assertIn("the checksum is 1111", self.script(*self.MEASURE, status=1))
        self.write_program("launch", '#!/bin/sh\nshift 2; exec "$@"')
        self.arrange("vms", {}, {}, odd, odd)
        words = ["--repeats=1", "--ranks=1", "--launcher=./launch"]
        output = self.script(*self.MEASURE, *words, status=1)
        self.assertRegex(output, "strong on 1 rank +FAILED  the checksum is 1111")

    def test_a_login_node_finds_and_runs_its_gpus_through_the_launcher(self):
        self.write_program(
            "launch", '#!/bin/sh\necho "$*" >>launched; shift 4; ON_A_GPU_NODE=1 exec "$@"'
        )
        words = ["--backend=cuda", "--ranks=1", "--launcher=./launch --host a,b", "--repeats=1"]
        self.script(*self.MEASURE, *words)
        launched = (self.here / "launched").read_text().splitlines()
        self.assertEqual(len(launched), 8)  # the listing, the roof, and three rows of two runs
        for line in launched:
            self.assertTrue(line.startswith("--host a,b -n 1 env OMP_NUM_THREADS=1 "), line)

    def test_options_that_would_be_ignored_are_refused(self):
        for words, cause in [
            (["--fill=1.5"], "at most 1"),
            (["--seconds=nan"], "above 0"),
            (["old.json", "--precision=single"], "takes no --precision"),
            (["--device-memory=80"], "needs --dry-run"),
            (["--dry"], "unrecognized"),
            (["--problem=node", "--fill=0.5"], "takes no --fill"),
            (["--problem=node", "--ranks=1,2"], "one number of --ranks"),
            (["--diff=patch"], "needs --problem"),
            (["--allow=slow-rank"], "needs --burn-in"),
            (["--backend=cpu", "--backend=cuda"], "no such device as cuda"),
            (["--device=1", "--dry-run"], "no such device as 1"),
            (["--ranks=2", "--launcher=no-such-srun"], "no-such-srun was not found"),
            (["--burn-in=1", "--launcher=srun"], "needs --ranks"),
            (["--burn-in=1", "--workload=bdf-bp5"], "workloads of --burn-in"),
        ]:
            self.assertIn(cause, self.script("benchmark", *words, status=2))
