"""What a centre signs by: the audit of an official result, the gate, and the hosts to drain."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from stand_in import StandInTest
from workspace import MPIRUN, PROGRAMS, ROOT, WorkspaceTest

sys.path.insert(0, str(ROOT / "scripts"))
from tercet.benchmarking.audit import Standing, figures_of, seal_of
from tercet.benchmarking.comparison import objections
from tercet.benchmarking.programs import error_of
from tercet.benchmarking.results import efficiency_of, headline_scores, read_results

SAMPLE = ROOT / "docs/sample/results.json"


def sample(*changes):
    result = read_results(SAMPLE)
    for change in changes:
        change(result)
    return result


def in_row(place, **values):
    return lambda result: result["rows"][place].update(values)


def in_runs(place, change):
    """With the row's figures and the headline made to agree, as a careful forger would."""

    def forge(result):
        row = result["rows"][place]
        row["runs"] = [run | change(run) for run in row["runs"]]
        row |= figures_of(row["runs"])
        median = next(run for run in row["runs"] if run["score"] == row["score"])
        row |= {key: median[key] for key in ("step_seconds", "checksum")}
        result["scores"] = headline_scores(result["rows"])

    return forge


def slowed(factor):
    return lambda run: {
        "score": run["score"] / factor,
        "step_seconds": run["step_seconds"] * factor,
        "wall_seconds": run["wall_seconds"] * factor,
    }


def first_check(result):
    return result["rows"][1]["checks"][0]


class Audit(WorkspaceTest):
    def test_the_sample_is_official(self):
        output = self.script("benchmark", "--validate", SAMPLE)
        self.assertIn("Valid and official, in the base class", output)

    def test_each_way_of_doctoring_it_is_refused(self):
        for cause, change in [
            ("inconsistent with its work", in_runs(0, lambda run: {"score": 2 * run["score"]})),
            ("headline is inconsistent", lambda r: r["scores"][0].update(score=1e3)),
            ("with those of its runs", in_row(1, solution_seconds=0.1)),
            ("4 of its 5 runs", lambda r: (r["rows"][2]["runs"].pop(), in_runs(2, dict)(r))),
            ("2 of its 3 rows", lambda r: (r["rows"].pop(1), r.update(scores=[]))),
            (
                "each of the three apps",
                lambda r: (r["rows"].pop(), r.update(scores=[], planned_rows=2)),
            ),
            ("not the published", in_runs(0, lambda _: {"checksum": "0" * 16})),
            ("size or steps", in_row(0, tiles=[14, 56])),
            (
                "its command",
                lambda r: r["rows"][1]["command"].append("--set=solver.pressure_tolerance=1"),
            ),
            ("its deck", in_row(2, deck_sha256="0" * 64)),
            ("published value and tolerance", lambda r: first_check(r).update(tolerance=1)),
            ("published value and tolerance", in_row(2, checks=[])),
            ("and should be", lambda r: first_check(r).update(value=7)),
            ("loosened by --references", lambda r: r["options"].update(references="mine")),
            ("cut short", lambda r: r.update(cut_short="SIGTERM")),
            ("longer than it lasted", in_runs(0, lambda _: {"wall_seconds": 0.01})),
            ("another problem", lambda r: r.update(problem="rack")),
            ("optimised class", lambda r: r["rows"][0]["build"].update(commit="abc-dirty")),
        ]:
            with self.subTest(cause):
                standing = Standing.of(sample(change))
                self.assertIn(cause, "\n".join(standing.faults + standing.broken_rules))

    def test_a_false_claim_or_any_other_edit_fails(self):
        other_host = sample(lambda r: r["host"].update(name="faster"))
        optimised = sample(lambda r: r.update(diff="+"))
        for cause, result in [
            ("edited after", other_host),
            ("another standing", optimised | {"seal": seal_of(optimised)}),
        ]:
            (self.here / "r.json").write_text(json.dumps(result))
            self.assertIn(cause, self.script("benchmark", "--validate=r.json", status=1))
        old = ROOT / "tests/scripts/data/results_v1.json"
        self.assertIn("earlier release", self.script("benchmark", "--validate", old, status=1))

    def test_the_release_is_that_of_the_programs(self):
        programs = self.run_command(PROGRAMS / "tercet-roof", "--version")
        self.assertEqual(
            self.script("benchmark", "--version"), programs.replace("roof", "benchmark")
        )

    def test_a_dry_run_accepts_each_problem_on_its_machine(self):
        for name, ranks in ("node", 1), ("rack", 32), ("cluster", 1000), ("leadership", 10000):
            words = [f"--problem={name}", f"--ranks={ranks}", "--dry-run", "--device-memory=64"]
            self.assertIn("4 of 4 jobs", self.script("benchmark", *words))

    def test_a_login_node_sizes_ranks_by_the_compute_node(self):
        words = [
            "--dry-run",
            "--backend=cpu",
            "--burn-in=9",
            "--fill=0.8",
            "--ranks=256",
            "--workload=hydro-fused",
        ]
        self.script("benchmark", *words, "--device-memory=64", status=2)
        for share in "--ranks-per-node=32", "--node-cores=32":
            output = self.script("benchmark", *words, "--node-memory=64", share)
            self.assertAlmostEqual(
                float(re.search(r"([\d.]+) GiB on its host", output)[1]), 1.7, delta=0.2
            )


class Gate(WorkspaceTest):
    def objections_to(self, *changes, allowed=()):
        return "\n".join(objections([sample(), sample(*changes)], allowed))

    def test_it_names_each_ground(self):
        self.assertEqual(self.objections_to(in_runs(0, slowed(1.02))), "")
        other_bits = in_runs(1, lambda _: {"checksum": "0" * 16})
        one_fast_repeat = in_row(0, most=1e9, runs=[])
        for cause, *changes in [
            ("OTHER CHECKSUM", other_bits),
            ("bdf-multigrid, laptop on 1 rank: MISSING", lambda r: r["rows"].pop(1)),
            ("inconsistent", in_runs(2, lambda run: {"score": 10 * run["score"]})),
            ("SLOWER", in_runs(0, slowed(1.5)), one_fast_repeat),
            ("SLOWER TO SOLUTION", in_runs(1, lambda _: {"setup_seconds": 9, "wall_seconds": 11})),
            ("SMALLER PROBLEM, other size", in_row(0, work=1000, is_timed_apart=True)),
            ("cut short", lambda r: r.update(cut_short="SIGTERM")),
            ("--slow-limit 97.5", lambda r: r["options"].update(slow_limit=97.5)),
        ]:
            self.assertIn(cause, self.objections_to(*changes))
        on_a_gpu = in_row(1, traits=sample()["rows"][1]["traits"] | {"teams": "gpu"})
        for excuse in on_a_gpu, lambda r: r.update(release="9.0"):
            self.assertEqual(self.objections_to(other_bits, excuse), "")

    def test_a_slow_rank_fails_unless_it_is_allowed(self):
        for found in {"slow_ranks": [1]}, {"sinking_ranks": [0]}:
            slow = in_row(0, burn_in=found | {"mismatches": []})
            self.assertIn("a rank is slow", self.objections_to(slow))
            self.assertEqual(self.objections_to(slow, allowed=["slow-rank"]), "")

    def test_other_options_are_marked(self):
        other = sample(
            in_row(0, threads=64), lambda r: r["devices"][0]["build"].update(flags="-O2")
        )
        (self.here / "r.json").write_text(json.dumps(other))
        output = self.script("benchmark", SAMPLE, "r.json", "--fail-on-slowdown")
        self.assertIn("1.00x, other threads, other flags", output)
        self.assertIn("r.json was edited", output)
        self.assertIn("tercet-benchmark compares", self.script("compare", SAMPLE, SAMPLE, status=2))

    def test_efficiency_is_against_the_first_run_of_a_study(self):
        rows = [
            {"study": "strong", "verdict": "passed", "ranks": ranks, "score": score}
            for ranks, score in [(2, 10), (8, 30)]
        ]
        self.assertEqual([efficiency_of(row, rows) for row in rows], [1, 0.75])


class Culprits(StandInTest):
    BURN = ("benchmark", "--workload=vms", "--burn-in=2", "--output-dir=out")

    def findings(self, **changes):
        ranks = [
            {"rank": n, "host": f"<b>$^{n}^$", "speed": 1, "times": [1, 2], "speeds": [1, 1]}
            for n in range(3)
        ]
        lists = dict.fromkeys(("mismatches", "slow_ranks", "sinking_ranks", "drain"), ())
        return {"seconds": 2, "rounds": 9, "cut_short": False, "ranks": ranks} | lists | changes

    def test_the_hosts_of_both_stages_are_listed_for_a_scheduler(self):
        healthy = {"burn_in": self.findings()}
        self.arrange("vms", healthy, healthy)
        self.script(*self.BURN)
        self.assertEqual((self.here / "out/drain.txt").read_text(), "")
        faulty = [
            {"burn_in": self.findings(drain=[host]), "verdict": "failed"} for host in ("n7", "<b>")
        ]
        for reports, hosts in ([faulty[0], healthy], "n7\n"), (faulty, "<b>\nn7\n"):
            self.arrange("vms", *reports)
            self.assertIn("Hosts to drain: ", self.script(*self.BURN, status=1))
            self.assertEqual((self.here / "out/drain.txt").read_text(), hosts)
        page = (self.here / "out/results.html").read_text()
        for part in (
            "Tercet burn-in",
            "Hosts to drain: &lt;b&gt;, n7",
            "Speed by host and over time",
        ):
            self.assertIn(part, page)
        self.assertNotIn("<b>", page)

    def test_a_rank_that_ends_a_job_is_named(self):
        for text in [
            "error: rank 3 (n7) hangs: it has taken no step for 600 s",
            "error on rank 3 (n7): out of memory",
            "process rank 3 with PID 0 on node n7 exited on signal 7 (Bus error).",
            "srun: error: n7: task 3: Bus error\nsrun: error: n1: task 0: Terminated",
            "n7: rank 3 died from signal 11\nn1: rank 0 died from signal 15",
        ]:
            error = error_of("exit status 135", f"-----\n{text}\n-----")
            self.assertEqual(error.hosts, ["n7"])
            self.assertRegex(str(error), "^rank 3 on n7: .+$")
        told = "suspect: rank 2 (n5, CPU (R)) has had wrong bits\nerror: rank 3 (n7) hangs: it has"
        self.assertEqual(error_of("exit status 3", told).hosts, ["n7", "n5"])


def running(pattern):
    """Whether a process has such a command line."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if re.search(pattern, path.read_text(errors="replace")):
                return True
    return False


class Stopping(WorkspaceTest):
    def test_a_signal_keeps_the_finished_rows_and_leaves_nothing_running(self):
        launcher = f"--launcher={shlex.join(MPIRUN[:-2])}"
        for number, words in [
            (
                signal.SIGTERM,
                ["--burn-in=4", "--allow=slow-rank", "--allow=slow-link", "--ranks=2", launcher],
            ),
            (signal.SIGINT, ["--workload=hydro-fused", "--workload=bdf-solver", "--workload=vms"]),
        ]:
            out = self.here / number.name
            command = [
                ROOT / "scripts/benchmark",
                "--backend=cpu",
                "--fill=1e-9",
                f"--output-dir={out}",
            ]
            with subprocess.Popen(
                command + words,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                env=os.environ | {"TERCET_BIN": str(PROGRAMS)},
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as tool:
                next(line for line in tool.stdout if "passed" in line)
                while number == signal.SIGTERM and not (
                    running(f"tercet-bdf.*burn-in=4.*{out}") and list(out.glob("*/tercet-*/1"))
                ):
                    time.sleep(0.05)
                tool.send_signal(number)
                self.assertIn("CUT SHORT", tool.stdout.read())
            self.assertEqual(tool.returncode, 3)
            result = json.loads((out / "results.json").read_text())
            self.assertEqual((result["cut_short"], result["valid"]), (number.name, False))
            verdicts = ["passed", "stopped"] if number == signal.SIGTERM else ["passed"]
            self.assertEqual([row["verdict"] for row in result["rows"]], verdicts)
            self.assertIn("Cut short", (out / "results.html").read_text())
            self.assertFalse(any(path.is_dir() for path in out.iterdir()))
            self.assertFalse(running(str(out)))
