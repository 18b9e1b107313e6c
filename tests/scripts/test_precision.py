"""What the shared driver does with --precision single, shown on hydro and the example app."""

import json
import shutil

import h5py
import numpy as np
from workspace import PROGRAMS, ROOT, WorkspaceTest

DECK = ROOT / "inputs/hydro/sod_x.in"
SINGLE = "--precision=single"


class Precision(WorkspaceTest):
    def hydro(self, *words, program=PROGRAMS / "tercet-hydro", status=0):
        command = [program, DECK, "--backend=cpu", "--json=report.json", *words]
        return self.run_command(*command, status=status)

    def precision_of(self, path):
        with h5py.File(self.here / path) as file:
            self.assertEqual({file[name].dtype for name in file}, {np.dtype(float)})
            return file.attrs["precision"].decode(), "mixed_precision" in file.attrs

    def install_with(self, reference):
        """A copy of the program whose only shipped deck has this reference."""
        for folder in ("bin", "share/tercet/inputs/hydro", "share/tercet/reference_outputs/hydro"):
            (self.here / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(DECK, self.here / "share/tercet/inputs/hydro")
        (self.here / folder / "sod_x.json").write_text(json.dumps(reference))
        return shutil.copy(PROGRAMS / "tercet-hydro", self.here / "bin")

    def test_files_say_it_and_a_restart_may_change_it(self):
        files = ["--checkpoint-every=0", "--fields-every=1"]
        self.hydro(*files, "--set=end_step=1", SINGLE)
        for step, flags, stated, changes in [
            (2, [SINGLE], ("single", False), 0),
            (3, [], ("double", True), 1),
            (4, [], ("double", True), 0),
            (5, [SINGLE], ("single", True), 1),
        ]:
            output = self.hydro(*files, f"--set=end_step={step}", "--restart=checkpoint.h5", *flags)
            self.assertEqual(output.count(f"and this run continues in {stated[0]}\n"), changes)
            self.assertEqual(self.precision_of("checkpoint.h5"), stated)
            self.assertEqual(self.precision_of(f"fields/step_{step:08}.h5"), stated)
            report = self.read_report()
            self.assertEqual((report["precision"], "mixed_precision" in report), stated)
        self.assertEqual(self.precision_of("fields/step_00000000.h5"), ("single", False))

    def test_a_run_agrees_with_its_report_in_double(self):
        self.hydro()
        shutil.copy(self.here / "report.json", self.here / "double.json")
        self.hydro(SINGLE, "--reference=double.json")
        self.script("compare", "report.json", "double.json")

    def test_compare_knows_the_precision_of_fields(self):
        for folder, flags in [("a", []), ("b", [SINGLE])]:
            self.hydro("--fields-every=0", "--set=end_step=2", f"--output-dir={folder}", *flags)
        output = self.script("compare", "a/fields", "b/fields", "--abs-tol=1e-6")
        self.assertRegex(output, "is of double precision, and .* of single")
        output = self.script("compare", "a/fields", "b/fields", "--same-bits", status=2)
        self.assertIn("the bits cannot be the same", output)

    def test_doubles_tolerances_never_judge_what_floats_have_touched(self):
        self.hydro()
        off = {"mass": self.read_report()["results"]["mass"] * 1.001}
        self.hydro("--set=end_step=1", "--checkpoint-every=0", SINGLE)
        shutil.copy(self.here / "checkpoint.h5", self.here / "single.h5")
        for reference, verdict in [
            (off, "unchecked (sod_x.json has no tolerances for single precision)"),
            (off | {"single": {"rel_tol": 2e-3, "reason": "floats"}}, "passed"),
        ]:
            program = self.install_with(reference)
            self.hydro(program=program, status=1)
            for flag in (SINGLE, "--restart=single.h5"):
                self.assertIn(f"verdict:  {verdict}", self.hydro(flag, program=program))

    def test_an_ensemble_records_the_precision_of_each_sample(self):
        """A folder in place of a sample's log stops the run there."""
        run = ["--vary=state.2.density=1,1,1", "--set=end_step=2", "--checkpoint-every=1"]
        (self.here / "samples/00002/clover.out").mkdir(parents=True)
        self.hydro(*run, SINGLE, status=3)
        shutil.rmtree(self.here / "samples")
        for _ in range(2):
            self.hydro(*run, "--restart=checkpoint.h5")
            precisions = [sample["precision"] for sample in self.read_report()["samples"]]
            self.assertEqual(precisions, ["single", "single", "double"])
            for path in ("checkpoint.h5", "ensemble/step_00000002.h5"):
                self.assertEqual(self.precision_of(path), ("double", True))

    def test_a_burn_in_and_a_check_take_it(self):
        single = self.report_of("heat", SINGLE, "--backend=cpu")
        burnt = self.report_of("heat", SINGLE, "--backend=cpu", "--burn-in=0.01")
        for key in ("precision", "checksum", "verdict"):
            self.assertEqual(burnt[key], single[key])
        for flag, unit in [
            ("--backend=cpu", " MiB of memory"),
            ("--for-ranks=4", " GiB on its host"),
        ]:
            heat = [PROGRAMS / "tercet-heat", "--set=nodes=2000", "--check", flag]
            texts = [self.run_command(*heat, *words).split(unit)[0] for words in ([], [SINGLE])]
            self.assertGreater(*(float(text.split()[-1]) for text in texts))
